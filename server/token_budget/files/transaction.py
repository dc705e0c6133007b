"""Making a change on disk, in the order that loses nothing at any moment: what gains text, edits, then removals."""

from collections.abc import Callable, Container
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from token_budget.document.text import Edit
from token_budget.errors import Refusal
from token_budget.files import safe_write
from token_budget.files.change import Change, Checked
from token_budget.files.paths import Location


class _Write(NamedTuple):
    path: str
    target: Path
    before: bytes | None  # None for a new file
    after: bytes
    gains: bool = True  # whether text moves to it, or it is new
    new_folders: int = 0

    def is_on_disk(self) -> bool:
        try:
            return self.target.read_bytes() == self.after
        except OSError:
            return False


def receivers(change: Change) -> set[str]:
    """The files to which a change moves text, and those that only gain the import of such a file."""
    grown = (document.path for document, edits in change.edits.items() if _only_adds(edits))
    return {*change.destinations, *grown} if change.destinations else set()


def _only_adds(edits: list[Edit]) -> bool:
    return all(edit.start == edit.end for edit in edits)


class Transaction:
    def __init__(self, location: Location, change: Checked, in_editor: Container[str] = ()) -> None:
        """Checks all that can be checked beforehand. The files `in_editor` are left to the editor."""
        self._location = location
        self._removals = change.removals
        self._relied_on = sorted(change.destinations - {new.path for new in change.new_files})
        self._writes: list[_Write] = []
        self._done: list[_Write] = []
        sources = (Path(location.absolute(one.path)) for one in change.edits if change.destinations)
        self._is_private = any(map(safe_write.is_private, sources))  # then so are the files that its text moves to
        for new in change.new_files:
            self._writes.append(_Write(new.path, safe_write.writable(location, new.path), None, new.data))
        gaining = receivers(change)
        for document in sorted(
            change.edits, key=lambda one: (one.path not in gaining, not _only_adds(change.edits[one]))
        ):
            target, after = safe_write.writable(location, document.path), change.after(document)
            if document.path not in in_editor:
                safe_write.refuse_hard_link(document.path, target)
                self._writes.append(_Write(document.path, target, document.data, after.data, document.path in gaining))
        for removal in change.removals:
            safe_write.writable(location, removal.document.path)

    def write(self) -> None:
        """Create and edit. On failure, take back what was done and raise `Refusal`."""
        try:
            with safe_write.exclusive(self._location):
                for path in self._relied_on:
                    if not Path(self._location.absolute(path)).exists():
                        raise Refusal(f"The text would move to {path}, which is not on disk. Nothing was changed.")
                for write in self._writes:
                    self._done.append(_make(write, is_private=self._is_private))
        except OSError as error:
            path = self._writes[len(self._done)].path if len(self._done) < len(self._writes) else "the project"
            outcome = "Some files were changed; no text was lost." if self.undo() else "Nothing was changed."
            raise Refusal(f"Could not write {path}: {error.strerror or error}. {outcome}") from None

    def changed_since(self) -> list[str]:
        """The files that are no longer as they were written."""
        return [write.path for write in self._done if not write.is_on_disk()]

    def undo(self, is_needed: Callable[[str], bool] = lambda _: False) -> list[str]:
        """Restore edited files, and only if all are restored remove the new ones. Returns the files that stay."""
        kept = []
        if self._done:
            with suppress(OSError), safe_write.exclusive(self._location):
                while self._done:
                    write = self._done[-1]
                    if write.before is not None:
                        safe_write.replace(write.target, write.after, write.before)
                    elif write.is_on_disk() and not is_needed(write.path):
                        safe_write.remove(write.target, write.new_folders)
                    elif write.target.exists():
                        kept.append(write.path)
                    self._done.pop()
        return [*(write.path for write in self._done), *kept]

    def redo(self) -> None:
        """After `undo`, give the moved text to its destinations again. Raises `Refusal`."""
        self._writes = [write for write in self._writes if write.gains and not write.is_on_disk()]
        self._done = []
        self.write()

    def finish(self) -> None:
        for document, folders in self._removals:
            remove_if_unchanged(self._location, document.path, document.data, folders)


def _make(write: _Write, *, is_private: bool) -> _Write:
    if write.before is not None:
        safe_write.replace(write.target, write.before, write.after)
        return write
    folders = safe_write.missing_folders(write.target)
    safe_write.create(write.target, write.after, is_private=is_private)
    return write._replace(new_folders=folders)


def remove_if_unchanged(location: Location, path: str, expected: bytes, folders: int) -> None:
    with suppress(OSError, Refusal), safe_write.exclusive(location):
        target = safe_write.writable(location, path)
        if target == Path(location.absolute(path)) and target.read_bytes() == expected:  # never through a link
            safe_write.remove(target, min(folders, path.count("/")))


def apply(location: Location, change: Checked) -> None:
    transaction = Transaction(location, change)
    transaction.write()
    transaction.finish()
