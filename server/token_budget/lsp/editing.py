"""Making a change from inside an editor: on disk for closed and new files, through the editor for open ones."""

import asyncio
from functools import partial

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.document.document import Document
from token_budget.document.text import Edit
from token_budget.errors import Refusal
from token_budget.files.change import Change, Removal, Transaction, remove_if_unchanged
from token_budget.lsp.positions import Json, Positions
from token_budget.lsp.session import Folder, Session

_ECHO_SECONDS = 0.3


def _open_documents(folder: Folder, change: Change) -> list[Document]:
    return [document for document in change.edits if document.path in folder.buffers]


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


def workspace_edit(session: Session, folder: Folder, change: Change) -> Json:
    """The edits of open files, with their versions if the client takes those."""
    edits = []
    for document in _open_documents(folder, change):
        buffer = folder.buffers[document.path][-1]
        positions = Positions(session.units, document, buffer)
        ranges = [
            {"range": {"start": positions.raw_position(start), "end": positions.raw_position(end)}, "newText": text}
            for start, end, text in _before_final_line_end(document, sorted(change.edits[document]))
        ]
        edits.append({"textDocument": {"uri": buffer.uri, "version": buffer.version}, "edits": ranges})
    if session.supports("workspace.workspace_edit.document_changes"):
        return {"documentChanges": edits}
    return {
        "changes": {
            folder.uri_of(document.path): edit["edits"]
            for document, edit in zip(_open_documents(folder, change), edits, strict=True)
        }
    }


async def make(session: Session, folder: Folder, change: Change, label: str) -> None:
    """New files reach the disk first, so no text depends on the user saving. They go again if the editor declines."""
    project, opened = folder.project, _open_documents(folder, change)
    if opened and not session.supports("workspace.apply_edit"):
        for document in opened:
            if project.on_disk(document.path) != (document.raw, document.encoding):
                raise Refusal(
                    f"Save {document.path} first: this editor takes no edits from a server. Nothing was changed."
                )
        opened = []
    transaction = Transaction(project.root, change, elsewhere=opened)
    transaction.write()
    try:
        if opened:
            await _through_editor(session, folder, change, label, transaction)
        session.after_refresh += [partial(_remove_once_saved, folder, change, removal) for removal in change.removals]
    finally:
        session.refresh(thoroughly=True)


async def _through_editor(
    session: Session, folder: Folder, change: Change, label: str, transaction: Transaction
) -> None:
    versions = [(buffer, buffer.version) for document in change.edits if (buffer := folder.buffer(document.path))]
    edit = session.server.protocol._converter.structure(workspace_edit(session, folder, change), types.WorkspaceEdit)
    # With no answer, as when the request is cancelled, the new files stay: the edit may have been made.
    try:
        answer = await session.server.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(edit=edit, label=label))
        reason = None if answer.applied else answer.failure_reason or "it gave no reason"
    except JsonRpcException as error:
        reason = error.message
    if reason:
        # An editor may have applied the edits of some files before it failed at another.
        partly = len(versions) > 1 and any(buffer.version != version for buffer, version in versions)
        undone = not partly and transaction.undo()
        raise Refusal(
            f"The editor declined the edit ({reason}). {'Nothing was changed.' if undone else 'No text was lost.'}"
        )
    for _ in range(30):  # some editors report the new text only after their answer
        if all(buffer.version != version for buffer, version in versions):
            break
        await asyncio.sleep(_ECHO_SECONDS / 30)


def _remove_once_saved(folder: Folder, change: Change, removal: Removal) -> bool:
    """Remove a file once neither the disk nor a buffer needs it. Returns whether the matter is settled."""
    project, path = folder.project, removal.document.path
    stored = project.on_disk(path)
    if not isinstance(stored, tuple):
        return True
    name = path.rpartition("/")[2]
    others = [document.path for document in change.edits if document.path != path]
    texts = [text for other in others for text in (project.text(other), (project.on_disk(other) or [None])[0])]
    unchanged = stored[0].split() == (project.text(path) or "").split() == removal.document.raw.split()
    if unchanged and all(text is not None and name not in text for text in texts):
        remove_if_unchanged(project.root, path, stored[1].encode(stored[0]), removal.folders)
        project.refresh(thoroughly=True)
        return True
    return not _open_documents(folder, change)
