"""The server's commands. Each takes one object, in which `uri` picks the project."""

import asyncio
from collections.abc import Sequence

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.api.command import PLAIN, Command, load
from token_budget.api.context import context, context_text
from token_budget.api.phrasing import phrased_for
from token_budget.api.registry import COMMANDS
from token_budget.api.requests import ContextRequest, UsageRequest, VerifyRequest, is_required, parse, parse_with_paths
from token_budget.api.section_name import split_section
from token_budget.api.tasks import tasks
from token_budget.api.verify import capped, verify
from token_budget.errors import Objection, UserError
from token_budget.lsp.call import Call, Options
from token_budget.lsp.history import history_of
from token_budget.lsp.usage import read_usage
from token_budget.lsp.workspace import Workspace
from token_budget.model.history import History
from token_budget.report import history
from token_budget.report import text as render
from token_budget.report.verify import as_text
from token_budget.wording import visible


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
        call, command = Call(workspace, folder, options, values, commits), COMMANDS[name]
        return _run_plain(call, command) if command.lsp == PLAIN else await load("lsp", command.lsp, name)(call)
    except UserError as error:
        raise _refusal(error) from None
    finally:
        workspace.server.transport.when_idle()


def _refusal(error: UserError) -> JsonRpcException:
    data = None
    if isinstance(error, Objection) and error.reason:
        data = {"objection": {"reason": visible(error.reason), "rules": list(map(visible, error.rules))}}
    return JsonRpcException(phrased_for("editor", str(error)), types.LSPErrorCodes.RequestFailed.value, data)


def _run_plain(call: Call, command: Command) -> object:
    values = dict(call.values)
    if hasattr(command.request, "file") and (call.options.file or is_required(command.request, "file")):
        values["file"] = call.file().path or "."
        if hasattr(command.request, "section"):
            values |= split_section(values["file"], call.project.location.root, call.project.real)
    return call.answer(*command.answer(call.project, parse_with_paths(command.request, values, call.path_of)))


async def run_context(call: Call) -> object:
    request = parse(ContextRequest, call.values | {"cwd": call.path_of(call.options.cwd), "files": call.paths("for")})
    if request.history:
        sampled = tasks(call.project, request, await asyncio.to_thread(History(call.project, request.history).read))
        return call.answer(sampled, render.tasks(sampled))
    if request.text:
        return {"text": context_text(call.project, request)}
    answer = context(call.project, request)
    return call.answer(answer, render.context(answer))


async def run_usage(call: Call) -> object:
    answer = await read_usage(call.folder, parse(UsageRequest, call.values))
    return call.answer(answer, history.usage(answer))


async def run_verify(call: Call) -> object:
    request = parse(VerifyRequest, call.values | {"file": call.options.file and call.path_of(call.options.file)})
    answer = verify(call.project, request)
    return call.answer(capped(answer, request.limit), as_text(answer, request.limit, request.detail))
