"""The command `tokenBudget.undo`: taking back the last edit of several files, in the editor and on disk."""

from functools import partial
from itertools import takewhile

from lsprotocol import types

from token_budget.document.document import Document
from token_budget.document.text import Edit, Span
from token_budget.edits.gate import checked
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.lsp.call import Call
from token_budget.lsp.editing import make
from token_budget.lsp.folder import Folder, same_text
from token_budget.lsp.made import Made
from token_budget.lsp.positions import Json
from token_budget.lsp.workspace import Workspace


async def run_undo(call: Call) -> Json:
    """The files that lost text get it back first. Those that gained it wait until the disk has it in its old place."""
    workspace, folder = call.workspace, call.folder
    async with workspace.writing:
        made = folder.last_edit
        if made is None or call.options.edit not in (None, made.id):
            raise Refusal("Only the last edit of several files can be undone, and only once. Nothing was changed.")
        await make(workspace, folder, checked(call.project, _way_back(folder, made)), f"Undo {made.label}")
        folder.last_edit = None
        if not made.is_back(folder.project):
            workspace.pending.append(partial(_finish_once_saved, workspace, folder, made))
            unsaved = [path for path in made.in_editor if folder.has_unsaved(path)]
            return call.say(f"Save {', '.join(unsaved)}. The other files go back then, so no text is lost.", unsaved)
        return call.say(" ".join([f"Undid “{made.label}”.", *_finish(workspace, folder, made)]))


def _way_back(folder: Folder, made: Made) -> Change:
    """For the files that the editor has changed. Raises `Refusal` if any file has changed since."""
    project, back = folder.project, Change()
    changed = made.transaction.changed_since()
    changed += [path for path in made.paths if path not in made.in_editor and folder.has_unsaved(path)]
    for before in (document for document in made.change.edits if document.path in made.in_editor):
        now = project.document(before.path)
        if now and same_text(now.raw, made.change.result(before)):
            back.edit(now, _edit_towards(now, before.raw))
            back.gives_up.append((now.path, Span(0, len(now.body))))  # it holds nothing new but what the edit added
        elif not now or not same_text(now.raw, before.raw):
            changed.append(before.path)
    if changed:
        raise Refusal(f"{changed[0]} has changed since “{made.label}”, so that cannot be undone. Nothing was changed.")
    return back


def _edit_towards(document: Document, text: str) -> Edit:
    """It leaves the equal lines at both ends alone, so that the cursor stays."""
    old, new = document.raw.splitlines(keepends=True), text.splitlines(keepends=True)
    head = _equal_at_start(old, new)
    old, new, start = old[head:], new[head:], sum(map(len, old[:head]))
    tail = _equal_at_start(old[::-1], new[::-1])
    return Edit(start, start + sum(map(len, old[: len(old) - tail])), "".join(new[: len(new) - tail]))


def _equal_at_start(old: list[str], new: list[str]) -> int:
    return sum(takewhile(bool, map(str.__eq__, old, new)))


def _finish_once_saved(workspace: Workspace, folder: Folder, made: Made) -> bool:
    is_back = made.is_back(folder.project)
    for remark in _finish(workspace, folder, made) if is_back else ():
        workspace.tell(remark)
    return is_back


def _finish(workspace: Workspace, folder: Folder, made: Made) -> list[str]:
    kept = made.take_back_on_disk(folder.project)
    folder.refresh()
    workspace.pending.append(partial(_follow_the_editors_undo, workspace, folder, made))
    return [f"Kept, since the project may need it: {', '.join(kept)}."] if kept else []


def _follow_the_editors_undo(workspace: Workspace, folder: Folder, made: Made) -> bool:
    """The editor's own undo can bring a pointer back, and then the text has to be in its new file again."""
    buffers = ((document, folder.buffer(document.path)) for document in made.change.edits)
    if not any(buffer and same_text(buffer.text, made.change.result(document)) for document, buffer in buffers):
        return False
    try:
        made.transaction.redo()
    except Refusal as refusal:
        workspace.tell(
            f"“{made.label}” is back in one file only. Redo before you save. {refusal}", types.MessageType.Error
        )
    folder.refresh()
    return True
