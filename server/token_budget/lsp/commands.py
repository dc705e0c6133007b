"""The server's commands. Each takes one object, in which `uri` picks the project."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.api.concise import switch
from token_budget.api.context import context, context_text
from token_budget.api.diff import diff
from token_budget.api.requests import (
    ConciseRequest,
    ContextRequest,
    DiffRequest,
    ReportRequest,
    SearchRequest,
    SectionRequest,
    TimelineRequest,
    UsageRequest,
    parse,
)
from token_budget.api.search import search
from token_budget.api.show import show
from token_budget.api.timeline import list_runs, timeline
from token_budget.errors import UserError
from token_budget.files.change import Change
from token_budget.lsp.call import Call, Options
from token_budget.lsp.edit_commands import run_apply, run_extract, run_optimize, run_slim
from token_budget.lsp.editing import make
from token_budget.lsp.folder import Folder
from token_budget.lsp.positions import Json
from token_budget.lsp.publisher import status_of
from token_budget.lsp.usage import read_usage
from token_budget.lsp.workspace import Workspace
from token_budget.report import history
from token_budget.report import text as render
from token_budget.report.page import report_page

if TYPE_CHECKING:
    from token_budget.lsp.server import Command


async def execute(workspace: Workspace, name: "Command", arguments: Sequence[object]) -> object:
    values = arguments[0] if arguments and arguments[0] not in (None, []) else {}
    if not isinstance(values, dict):
        raise JsonRpcException(f"tokenBudget.{name} takes one object.", types.ErrorCodes.InvalidParams.value)
    try:
        workspace.refresh()
        options = parse(Options, values)
        return await _COMMANDS[name](Call(workspace, workspace.folder_for(options.uri), options, values))
    except UserError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
    finally:
        workspace.server.transport.when_idle()


async def _concise(call: Call) -> Json:
    workspace, folder, options, values = call
    request = parse(ConciseRequest, values | {"file": options.file and call.path_of(options.file)})
    async with workspace.writing:
        if request.state == "status":
            return status_of(folder, request.file)
        with folder.on_disk(map(call.path_of, options.saved)):
            change = switch(call.project, request)
            await make(workspace, folder, change, "Concise mode")
        result = _status_after(folder, change, request)
    if not options.quiet:
        workspace.tell(" ".join(change.notes))
        if result["unreachable"]:
            workspace.tell(" ".join(result["unreachable"]), types.MessageType.Warning)
    return result | {"messages": change.notes, "changed": [folder.uri_of(document.path) for document in change.edits]}


def _status_after(folder: Folder, change: Change, request: ConciseRequest) -> Json:
    """Until an editor has reported the new text, the answer rests on what it was asked to do."""
    if not any(folder.project.text(document.path) == document.text for document in change.edits):
        return status_of(folder, request.file)
    with folder.project.trying(change):
        return status_of(folder, request.file)


async def _context(call: Call) -> object:
    request = parse(ContextRequest, call.values | {"cwd": call.path_of(call.options.cwd)})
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
    if "#" in request.file and not call.project.real(request.file):
        request = SectionRequest(*request.file.split("#", 1))
    answer = show(call.project, request)
    return call.answer(answer, render.show(answer))


async def _report(call: Call) -> Json:
    request = parse(ReportRequest, call.values | {"cwd": call.path_of(call.options.cwd)})
    return {"html": report_page(call.project, request, call.folder.usage), "rootUri": call.folder.uri}


async def _usage(call: Call) -> object:
    answer = await read_usage(call.folder, parse(UsageRequest, call.values))
    return call.answer(answer, history.usage(answer))


async def _diff(call: Call) -> object:
    answer = diff(call.project, parse(DiffRequest, call.values))
    return call.answer(answer, history.diff(answer))


_COMMANDS: "dict[Command, Callable[[Call], Awaitable[object]]]" = {
    "concise": _concise,
    "context": _context,
    "timeline": _timeline,
    "search": _search,
    "show": _show,
    "report": _report,
    "optimize": run_optimize,
    "extract": run_extract,
    "slim": run_slim,
    "apply": run_apply,
    "usage": _usage,
    "diff": _diff,
}
