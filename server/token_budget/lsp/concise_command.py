"""The command `tokenBudget.concise`."""

from lsprotocol import types

from token_budget.api.concise import make_it_reach, switch
from token_budget.api.requests import ConciseRequest, parse
from token_budget.edits.gate import checked
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.lsp.call import Call
from token_budget.lsp.editing import make
from token_budget.lsp.folder import Folder
from token_budget.lsp.positions import Json
from token_budget.lsp.publisher import status_of

_WAY_OUT = "The code action “Make concise mode reach …” does that."


async def run_concise(call: Call) -> Json:
    workspace, folder, options, values, _ = call
    request = parse(ConciseRequest, values | {"file": options.file and call.path_of(options.file)})
    async with workspace.writing:
        if request.state == "status" and not options.reach:
            return status_of(folder, request.file)
        with call.on_disk():
            change = checked(call.project, _change(call, request))
            await make(workspace, folder, change, "Concise mode")
        result = _status_after(folder, change, request)
    if not options.quiet:
        workspace.tell(" ".join(change.notes))
        if result["unreachable"]:
            workspace.tell(" ".join([*result["unreachable"], _WAY_OUT]), types.MessageType.Warning)
    return result | {"messages": change.notes, "changed": [folder.uri_of(document.path) for document in change.edits]}


def _change(call: Call, request: ConciseRequest) -> Change:
    project, options = call.project, call.options
    change = make_it_reach(project, request.file, options.action) if options.reach else switch(project, request)
    if change.new_files and project.single_files and not request.file:
        raise Refusal(
            f"{call.folder.path} is not a project, so concise mode will not create {change.new_files[0].path} there."
            " Open the project's folder, or one of its files. Nothing was changed."
        )
    return change


def _status_after(folder: Folder, change: Change, request: ConciseRequest) -> Json:
    """Until an editor has reported the new text, the answer rests on what it was asked to do."""
    if not any(folder.project.text(document.path) == document.text for document in change.edits):
        return status_of(folder, request.file)
    with folder.project.trying(change):
        return status_of(folder, request.file)
