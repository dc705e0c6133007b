"""Making a change from inside an editor: on disk for closed and new files, through the editor for open ones."""

import asyncio
from collections.abc import Iterable
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.document.document import Document
from token_budget.document.encoding import Encoding
from token_budget.document.text import Edit
from token_budget.errors import Refusal
from token_budget.files.change import Change, Checked, Removal
from token_budget.files.transaction import Transaction, receivers, remove_if_unchanged
from token_budget.lsp.folder import Folder
from token_budget.lsp.made import Made
from token_budget.lsp.positions import Json, Positions
from token_budget.lsp.workspace import Workspace

_ECHO_SECONDS = 0.3
_VERSIONED = "workspace.workspace_edit.document_changes"
_ALL_OR_NOTHING = ("transactional", "textOnlyTransactional")


def _open_documents(folder: Folder, change: Change) -> list[Document]:
    return [document for document in change.edits if folder.buffer(document.path)]


def _before_final_line_end(document: Document, edits: list[Edit]) -> list[Edit]:
    """The same edits, with none at the position after the last line. Neovim would add a blank line for that."""
    raw, newline = document.raw, "\r\n" if document.raw.endswith("\r\n") else "\n"
    if not edits or edits[-1].end < len(raw) or not raw.endswith(newline):
        return edits
    *others, last = edits
    start = last.start - len(newline) if raw.endswith(newline, 0, last.start) else last.start
    text = raw[start : last.start] + last.text
    splits_crlf = newline == "\n" and raw.endswith("\r", 0, start)
    if not text.endswith(newline) or splits_crlf or (others and others[-1].end > start):
        return edits
    return [*others, Edit(start, last.end - len(newline), text.removesuffix(newline))]


def _for_the_editor(workspace: Workspace, folder: Folder, change: Change) -> list[Document]:
    """The open files, but for those to which text moves. Closed ones join them where one undo takes all back."""
    gaining = receivers(change)
    opened = [document for document in _open_documents(folder, change) if document.path not in gaining]
    handling = workspace.supports("workspace.workspace_edit.failure_handling")
    is_one_step = getattr(handling, "value", handling) in _ALL_OR_NOTHING and workspace.supports(_VERSIONED)
    is_plain = not change.destinations and all(document.encoding == Encoding() for document in change.edits)
    if not opened or not is_one_step or not is_plain or change.removals:
        return opened
    return [document for document in change.edits if document in opened or document.path not in folder.buffers]


def workspace_edit(workspace: Workspace, folder: Folder, change: Checked) -> Json:
    """The edits that the editor makes, with their files' versions if it takes those."""
    edits, documents = [], _for_the_editor(workspace, folder, change)
    for document in documents:
        buffer = folder.buffer(document.path)
        positions = Positions(workspace.units, document, buffer)
        ranges = [
            {"range": {"start": positions.raw_position(start), "end": positions.raw_position(end)}, "newText": text}
            for start, end, text in _before_final_line_end(document, sorted(change.edits[document]))
        ]
        identifier = {"uri": folder.uri_of(document.path), "version": buffer and buffer.version}
        edits.append({"textDocument": identifier, "edits": ranges})
    if workspace.supports(_VERSIONED):
        return {"documentChanges": edits}
    return {"changes": {folder.uri_of(one.path): edit["edits"] for one, edit in zip(documents, edits, strict=True)}}


def refuse_garbling(folder: Folder, change: Change) -> None:
    """An editor has guessed the code page of a file that is not UTF-8, and its text may not be the file's."""
    for document in _open_documents(folder, change):
        if document.encoding.is_legacy and (change.destinations or "\ufffd" in document.raw):
            raise Refusal(
                f"{document.path} is not UTF-8, and the editor may show it garbled. Save it as UTF-8, or use the"
                " command line. Nothing was changed."
            )


def refuse_unsaved_destination(folder: Folder, change: Change) -> None:
    if path := _first_unsaved(folder, sorted(receivers(change))):
        raise Refusal(f"Save {path} first: the text that moves there has to reach the disk. Nothing was changed.")


def _first_unsaved(folder: Folder, paths: Iterable[str]) -> str | None:
    """Even other line ends count, since an edit of the buffer's text would not fit the disk's."""
    documents = (folder.project.document(path) for path in paths if folder.buffer(path))
    return next((one.path for one in documents if one and folder.project.saved_text(one.path) != one.raw), None)


async def make(workspace: Workspace, folder: Folder, change: Checked, label: str) -> Made:
    """Text reaches its destination on disk first, so none depends on the user saving."""
    refuse_garbling(folder, change)
    refuse_unsaved_destination(folder, change)
    opened = [document.path for document in _for_the_editor(workspace, folder, change)]
    if opened and not workspace.supports("workspace.apply_edit"):
        if path := _first_unsaved(folder, opened):
            raise Refusal(f"Save {path} first: this editor takes no edits from a server. Nothing was changed.")
        opened = []
    transaction = Transaction(folder.project.location, change, in_editor=opened)
    made = Made(label, change, transaction, {path: folder.project.saved_text(path) for path in opened})
    transaction.write()
    try:
        if opened:
            await _through_editor(workspace, folder, made)
        else:
            transaction.finish()
        workspace.pending += [partial(_remove_once_saved, folder, removal) for removal in change.removals]
    finally:
        workspace.refresh()
    return made


async def _through_editor(workspace: Workspace, folder: Folder, made: Made) -> None:
    change, label = made.change, made.label
    versions = [(buffer, buffer.version) for path in made.in_editor if (buffer := folder.buffer(path))]
    edit = workspace.server.converter.structure(workspace_edit(workspace, folder, change), types.WorkspaceEdit)
    # With no answer, as when the request is cancelled, the new files stay: the edit may have been made.
    try:
        answer = await workspace.server.workspace_apply_edit_async(
            types.ApplyWorkspaceEditParams(edit=edit, label=label)
        )
        reason = None if answer.applied else answer.failure_reason or "it gave no reason"
    except JsonRpcException as error:
        reason = error.message
    if reason:
        folder.refresh()  # the editor may have edited some files before it failed, and others may have written too
        undone = made.is_back(folder.project) and not made.take_back_on_disk(folder.project)
        raise Refusal(
            f"The editor declined the edit ({reason}). {'Nothing was changed.' if undone else 'No text was lost.'}"
        )
    for _ in range(30):  # some editors report the new text only after their answer
        if all(buffer.version != version for buffer, version in versions):
            break
        await asyncio.sleep(_ECHO_SECONDS / 30)


def _remove_once_saved(folder: Folder, removal: Removal) -> bool:
    """Remove a file that an edit has emptied, once it is saved like that. Returns whether the matter is settled."""
    project, path = folder.project, removal.document.path
    saved = project.saved(path)
    if saved and saved.raw.split() == (project.text(path) or "").split() == removal.document.raw.split():
        remove_if_unchanged(project.location, path, saved.encoding.encode(saved.raw), removal.folders)
        folder.refresh()
        return True
    return not saved or not folder.buffer(path)
