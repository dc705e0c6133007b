"""The server's commands. Each takes one object, in which `uri` picks the project."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.api.context import context, context_text
from token_budget.api.diff import diff
from token_budget.api.requests import (
    ContextRequest,
    DiffRequest,
    SearchRequest,
    SectionRequest,
    TimelineRequest,
    UsageRequest,
    VerifyRequest,
    parse,
)
from token_budget.api.search import search
from token_budget.api.section_name import split_section
from token_budget.api.show import show
from token_budget.api.tasks import tasks
from token_budget.api.timeline import list_runs, timeline
from token_budget.api.verify import capped, verify
from token_budget.errors import UserError
from token_budget.lsp.call import Call, Options
from token_budget.lsp.concise_command import run_concise
from token_budget.lsp.edit_commands import run_apply, run_extract, run_optimize, run_slim
from token_budget.lsp.history import history_of
from token_budget.lsp.report_command import run_report
from token_budget.lsp.restore import run_restore, run_since_head
from token_budget.lsp.undo import run_undo
from token_budget.lsp.usage import read_usage
from token_budget.lsp.workspace import Workspace
from token_budget.model.history import History
from token_budget.report import history
from token_budget.report import text as render
from token_budget.report.verify import as_text


async def execute(workspace: Workspace, name: str, arguments: Sequence[object]) -> object:
    values = arguments[0] if arguments and arguments[0] not in (None, []) else {}
    if not isinstance(values, dict):
        raise JsonRpcException(f"tokenBudget.{name} takes one object.", types.ErrorCodes.InvalidParams.value)
    try:
        workspace.refresh()
        options = parse(Options, values)
        folder = workspace.folder_for(options.uri)
        shows_averages = name in ("optimize", "extract", "report") or (name == "apply" and options.preview)
        commits = await history_of(workspace, folder) if shows_averages else History(folder.project, 0)
        return await _COMMANDS[name](Call(workspace, folder, options, values, commits))
    except UserError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
    finally:
        workspace.server.transport.when_idle()


async def _context(call: Call) -> object:
    request = parse(ContextRequest, call.values | {"cwd": call.path_of(call.options.cwd), "files": call.paths("for")})
    if request.history:
        sampled = tasks(call.project, request, await asyncio.to_thread(History(call.project, request.history).read))
        return call.answer(sampled, render.tasks(sampled))
    if request.text:
        return {"text": context_text(call.project, request)}
    answer = context(call.project, request)
    return call.answer(answer, render.context(answer))


async def _timeline(call: Call) -> object:
    request = parse(TimelineRequest, call.values)
    if not request.name:
        runs = list_runs(call.project, request)
        return call.answer(runs, render.run_list(runs))
    answer = timeline(call.project, request)
    return call.answer(answer, render.timeline(answer, request.detail))


async def _search(call: Call) -> object:
    request = parse(SearchRequest, call.values)
    answer = search(call.project, request)
    return call.answer(answer, render.search(answer, request.detail))


async def _show(call: Call) -> object:
    request = parse(SectionRequest, call.values | {"file": call.file().path or "."})
    if not call.project.real(request.file):
        file, section = split_section(request.file, call.project.location.root)
        request = request._replace(file=file, section=section or request.section)
    answer = show(call.project, request)
    return call.answer(answer, render.show(answer))


async def _usage(call: Call) -> object:
    answer = await read_usage(call.folder, parse(UsageRequest, call.values))
    return call.answer(answer, history.usage(answer))


async def _diff(call: Call) -> object:
    answer = diff(call.project, parse(DiffRequest, call.values))
    return call.answer(answer, history.diff(answer))


async def _verify(call: Call) -> object:
    request = parse(VerifyRequest, call.values | {"file": call.options.file and call.path_of(call.options.file)})
    answer = verify(call.project, request)
    return call.answer(capped(answer, request.limit), as_text(answer, request.limit, request.detail))


_COMMANDS: dict[str, Callable[[Call], Awaitable[object]]] = {
    "concise": run_concise,
    "context": _context,
    "timeline": _timeline,
    "search": _search,
    "show": _show,
    "report": run_report,
    "optimize": run_optimize,
    "extract": run_extract,
    "slim": run_slim,
    "apply": run_apply,
    "undo": run_undo,
    "usage": _usage,
    "diff": _diff,
    "verify": _verify,
    "sinceHead": run_since_head,
    "restore": run_restore,
}
