"""The server's commands. Each takes one object, in which `uri` picks the project."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.api.actions import offers
from token_budget.api.concise import switch
from token_budget.api.context import context, context_text
from token_budget.api.projects import path_in
from token_budget.api.refactor import plan_slim
from token_budget.api.requests import (
    ConciseRequest,
    ContextRequest,
    Count,
    ReportRequest,
    SearchRequest,
    SectionRequest,
    SlimRequest,
    TimelineRequest,
    parse,
)
from token_budget.api.search import search
from token_budget.api.show import show
from token_budget.api.timeline import list_runs, timeline
from token_budget.document.text import Place
from token_budget.edits.slim.figures import summary
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change
from token_budget.lsp.editing import make
from token_budget.lsp.folder import File, Folder
from token_budget.lsp.positions import Json
from token_budget.lsp.publisher import status_of
from token_budget.lsp.workspace import Workspace, path_of
from token_budget.project.project import Project
from token_budget.report import text as render
from token_budget.report.page import report_page

if TYPE_CHECKING:
    from token_budget.lsp.server import Command


class _Options(NamedTuple):
    """The keys that concern the editor. The others make up a request of `api`."""

    uri: str | None = None
    file: str | None = None
    path: str | None = None  # another name for `file`
    cwd: str = "."
    format: Literal["json", "text"] = "json"  # text: the lines that the command line prints
    quiet: bool = False
    saved: tuple[str, ...] = ()  # the URIs of open files without unsaved changes, which the client will load again
    write: bool = False
    version: int | None = None
    action: str | None = None
    at: tuple[Count, ...] = ()


class _Call(NamedTuple):
    workspace: Workspace
    folder: Folder
    options: _Options
    values: Json

    @property
    def project(self) -> Project:
        return self.folder.project

    def path_of(self, name: str) -> str:
        """From a URI, or a path from the project's root."""
        return path_in(self.project, path_of(name) or self.project.location.root / name)

    def file(self) -> File:
        if not (name := self.options.file or self.options.path or self.options.uri):
            raise UserError("Name a file, with `file` or `uri`.")
        file = File(self.folder, self.path_of(name))
        buffer = self.folder.buffer(file.path)
        if buffer and self.options.version not in (None, buffer.version):
            raise Refusal(f"{file.path} has changed meanwhile. Nothing was changed; ask again.")
        return file

    def answer(self, answer: object, lines: list[str]) -> object:
        return {"lines": lines} if self.options.format == "text" else answer


async def execute(workspace: Workspace, name: "Command", arguments: Sequence[object]) -> object:
    values = arguments[0] if arguments and arguments[0] not in (None, []) else {}
    if not isinstance(values, dict):
        raise JsonRpcException(f"tokenBudget.{name} takes one object.", types.ErrorCodes.InvalidParams.value)
    try:
        workspace.refresh()
        options = parse(_Options, values)
        return await _COMMANDS[name](_Call(workspace, workspace.folder_for(options.uri), options, values))
    except UserError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
    finally:
        workspace.server.transport.when_idle()


async def _concise(call: _Call) -> Json:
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


async def _context(call: _Call) -> object:
    request = parse(ContextRequest, call.values | {"cwd": call.path_of(call.options.cwd)})
    if request.text:
        return {"text": context_text(call.project, request)}
    answer = context(call.project, request)
    return call.answer(answer, render.context(answer))


async def _timeline(call: _Call) -> object:
    request = parse(TimelineRequest, call.values)
    if not request.name:
        runs = list_runs(call.project, request)
        return call.answer(runs, render.run_list(runs))
    answer = timeline(call.project, request)
    return call.answer(answer, render.timeline(answer, request.detail))


async def _search(call: _Call) -> object:
    request = parse(SearchRequest, call.values)
    answer = search(call.project, request)
    return call.answer(answer, render.search(answer, request.detail))


async def _show(call: _Call) -> object:
    request = parse(SectionRequest, call.values | {"file": call.file().path or "."})
    if "#" in request.file and not call.project.real(request.file):
        request = SectionRequest(*request.file.split("#", 1))
    answer = show(call.project, request)
    return call.answer(answer, render.show(answer))


async def _report(call: _Call) -> Json:
    request = parse(ReportRequest, call.values | {"cwd": call.path_of(call.options.cwd)})
    return {"html": report_page(call.project, request), "rootUri": call.folder.uri}


async def _slim(call: _Call) -> Json:
    """The figures and the new text of one file. With `write`, the change is made."""
    async with call.workspace.writing:
        document = call.project.require(call.file().path)
        request = parse(SlimRequest, call.values | {"files": [document.path]})
        change, answer = plan_slim(call.project, request, lambda paths, _: paths)
        if call.options.write:
            await make(call.workspace, call.folder, change, "Slim")
    references = [{"path": new.path, "text": new.text} for new in change.new_files]
    return {**answer, "summary": summary(answer["total"]), "text": change.result(document), "references": references}


async def _apply(call: _Call) -> None:
    """Carry out a code action. It is worked out anew, from the text as it is now."""
    async with call.workspace.writing:
        if len(call.options.at) != 4:
            raise UserError("Bad value for at: expected four whole numbers.")
        offered = offers(call.project, Place(call.file().path, *call.options.at))
        action = next((offer.action for offer in offered if offer.action.id == call.options.action), None)
        if action is None:
            raise Refusal("This action no longer applies. Nothing was changed.")
        change = action.make()
        await make(call.workspace, call.folder, change, action.title)
    if change.notes:
        call.workspace.tell(" ".join(change.notes))


_COMMANDS: "dict[Command, Callable[[_Call], Awaitable[object]]]" = {
    "concise": _concise,
    "context": _context,
    "timeline": _timeline,
    "search": _search,
    "show": _show,
    "report": _report,
    "slim": _slim,
    "apply": _apply,
}
