"""A change to several files, and its safe application on disk."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from token_budget.document.document import Document
from token_budget.document.encoding import Encoding, normalise
from token_budget.document.text import Edit, apply_edits
from token_budget.errors import Refusal, Unreadable
from token_budget.files import disk


class NewFile(NamedTuple):
    path: str
    text: str
    encoding: Encoding = Encoding()


class Removal(NamedTuple):
    """A file to delete, once the edits are on disk."""

    document: Document
    folders: int = 0  # how many folders above it go too, if empty


@dataclass
class Change:
    edits: dict[Document, list[Edit]] = field(default_factory=dict)
    new_files: list[NewFile] = field(default_factory=list)
    removals: list[Removal] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the user, once it is made

    def __bool__(self) -> bool:
        return bool(self.edits or self.new_files or self.removals)

    def edit(self, document: Document, *edits: Edit) -> "Change":
        known = self.edits.setdefault(document, [])
        known += [edit for edit in edits if edit not in known]
        return self

    def merge(self, other: "Change") -> "Change":
        for document, edits in other.edits.items():
            self.edit(document, *edits)
        self.new_files += [new for new in other.new_files if new not in self.new_files]
        self.removals += other.removals
        self.notes += other.notes
        return self

    def result(self, document: Document) -> str:
        return apply_edits(document.raw, self.edits.get(document, ()))

    def after(self, document: Document) -> Document:
        """A document as this change leaves it."""
        try:
            return Document(document.path, self.result(document), document.encoding, previous=document)
        except Unreadable as error:
            raise Refusal(
                f"{document.path} would be unreadable after this edit: {error}. Nothing was changed."
            ) from None

    def diff(self) -> str:
        from difflib import unified_diff

        def lines(text: str) -> list[str]:
            *whole, rest = normalise(text).split("\n")
            return [line + "\n" for line in whole] + ([rest + "\n\\ No newline at end of file\n"] if rest else [])

        pairs = [(f"a/{old.path}", old.raw, f"b/{old.path}", self.result(old)) for old in self.edits]
        pairs += [("/dev/null", "", f"b/{new.path}", new.text) for new in self.new_files]
        pairs += [(f"a/{gone.document.path}", gone.document.raw, "/dev/null", "") for gone in self.removals]
        return "".join("".join(unified_diff(lines(old), lines(new), a, b)) for a, old, b, new in pairs)


def _encode(path: str, text: str, encoding: Encoding) -> bytes:
    try:
        return encoding.encode(text)
    except UnicodeEncodeError as error:
        character = text[error.start]
        raise Refusal(f"{path} is in {encoding.codec}, which cannot hold '{character}'. Nothing was changed.") from None


class Transaction:
    """Writes in the order that loses nothing at any moment: new files, then edits, then removals."""

    def __init__(self, root: Path, change: Change, elsewhere: Iterable[Document] = ()) -> None:
        """Checks all that can be checked beforehand. The documents in `elsewhere` are edited by an editor."""
        self._root = root
        self._change = change
        self._new = [
            (new.path, disk.writable(root, new.path), _encode(new.path, new.text, new.encoding))
            for new in change.new_files
        ]
        self._edited = []
        for document in change.edits:
            target = disk.writable(root, document.path)
            data = _encode(document.path, change.after(document).raw, document.encoding)
            if document not in elsewhere:
                self._edited.append((document, target, data))
        for removal in change.removals:
            disk.writable(root, removal.document.path)
        self._created: list[tuple[Path, bytes, int]] = []
        self._replaced: list[tuple[Path, bytes, bytes]] = []

    def write(self) -> None:
        """Create and edit. On failure, take back what was done and raise `Refusal`."""
        path = ""
        try:
            with disk.exclusive(self._root):
                for name, target, data in self._new:
                    path = name
                    folders = disk.missing_folders(target)
                    disk.create(target, data)
                    self._created.append((target, data, folders))
                for document, target, data in self._edited:
                    path = document.path
                    disk.replace(target, document.data, data)
                    self._replaced.append((target, data, document.data))
        except OSError as error:
            outcome = "Nothing was changed." if self.undo() else "Some files were changed; no text was lost."
            raise Refusal(f"Could not write {path}: {error.strerror or error}. {outcome}") from None

    def undo(self) -> bool:
        """Restore edited files, and only if all are restored remove the new ones. Returns whether all went back."""
        try:
            with disk.exclusive(self._root):
                while self._replaced:
                    disk.replace(*self._replaced[-1])
                    self._replaced.pop()
                for target, data, folders in reversed(self._created):
                    if target.read_bytes() == data:
                        disk.remove(target, folders)
        except OSError:
            return False
        return True

    def finish(self) -> None:
        for removal in self._change.removals:
            remove_if_unchanged(self._root, removal.document.path, removal.document.data, removal.folders)


def remove_if_unchanged(root: Path, path: str, expected: bytes, folders: int) -> None:
    with suppress(OSError, Refusal), disk.exclusive(root):
        target = disk.writable(root, path)
        if target.read_bytes() == expected:
            disk.remove(target, min(folders, path.count("/")))


def apply(root: Path, change: Change) -> None:
    transaction = Transaction(root, change)
    transaction.write()
    transaction.finish()
