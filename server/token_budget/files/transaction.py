"""Making a change on disk, in the order that loses nothing at any moment: new files, then edits, then removals."""

from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from token_budget.errors import Refusal
from token_budget.files import safe_write
from token_budget.files.change import Checked
from token_budget.files.paths import Location


class _Write(NamedTuple):
    path: str
    target: Path
    before: bytes | None  # None for a new file
    after: bytes
    new_folders: int = 0


class Transaction:
    def __init__(self, location: Location, change: Checked, in_editor: Container[str] = ()) -> None:
        """Checks all that can be checked beforehand. The files `in_editor` are left to the editor."""
        self._location = location
        self._removals = change.removals
        self._writes: list[_Write] = []
        self._done: list[_Write] = []
        for new in change.new_files:
            self._writes.append(_Write(new.path, safe_write.writable(location, new.path), None, new.data))
        for document in change.edits:
            target, after = safe_write.writable(location, document.path), change.after(document)
            if document.path not in in_editor:
                safe_write.refuse_hard_link(document.path, target)
                self._writes.append(_Write(document.path, target, document.data, after.data))
        for removal in change.removals:
            safe_write.writable(location, removal.document.path)

    def write(self) -> None:
        """Create and edit. On failure, take back what was done and raise `Refusal`."""
        try:
            with safe_write.exclusive(self._location):
                for write in self._writes:
                    self._done.append(_make(write))
        except OSError as error:
            path = self._writes[len(self._done)].path if len(self._done) < len(self._writes) else "the project"
            outcome = "Nothing was changed." if self.undo() else "Some files were changed; no text was lost."
            raise Refusal(f"Could not write {path}: {error.strerror or error}. {outcome}") from None

    def undo(self) -> bool:
        """Restore edited files, and only if all are restored remove the new ones. Returns whether all went back."""
        if self._done:
            with suppress(OSError), safe_write.exclusive(self._location):
                while self._done:
                    _take_back(self._done[-1])
                    self._done.pop()
        return not self._done

    def finish(self) -> None:
        for document, folders in self._removals:
            remove_if_unchanged(self._location, document.path, document.data, folders)


def _make(write: _Write) -> _Write:
    if write.before is not None:
        safe_write.replace(write.target, write.before, write.after)
        return write
    folders = safe_write.missing_folders(write.target)
    safe_write.create(write.target, write.after)
    return write._replace(new_folders=folders)


def _take_back(write: _Write) -> None:
    if write.before is not None:
        safe_write.replace(write.target, write.after, write.before)
    elif write.target.read_bytes() == write.after:
        safe_write.remove(write.target, write.new_folders)


def remove_if_unchanged(location: Location, path: str, expected: bytes, folders: int) -> None:
    with suppress(OSError, Refusal), safe_write.exclusive(location):
        target = safe_write.writable(location, path)
        if target == Path(location.absolute(path)) and target.read_bytes() == expected:  # never through a link
            safe_write.remove(target, min(folders, path.count("/")))


def apply(location: Location, change: Checked) -> None:
    transaction = Transaction(location, change)
    transaction.write()
    transaction.finish()
