"""One project in the editor: its open buffers, and what the client was last told about it."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import quote

from token_budget.document.encoding import normalise
from token_budget.files.paths import is_outside
from token_budget.lsp.positions import BOM, Buffer, Json
from token_budget.project.project import Project
from token_budget.rules.finding import Finding

if TYPE_CHECKING:
    from token_budget.api.usage import Usage
    from token_budget.lsp.made import Made

_MOST_MISSED = 3


@dataclass(eq=False)
class Folder:
    uri: str  # as the client spells it
    path: str
    project: Project
    implicit: bool = False  # no workspace folder, but found from an open file
    buffers: dict[str, list[Buffer]] = field(default_factory=dict)  # several if a link is open too; the last one counts
    published: dict[str, tuple[int | None, list[Finding]]] = field(default_factory=dict)
    status: Json | None = None
    reported: set[str] = field(default_factory=set)
    indexed: bool = False
    revision: int = -1  # of the project, when all was last published
    basis_of_lenses: object = None  # what they show that no edit to their own file changes
    usage: "Usage | None" = None  # once the user has switched that on
    last_edit: "Made | None" = None  # of several files, until it is undone

    def buffer(self, path: str) -> Buffer | None:
        """The buffer that speaks for a file. Edits go through it, and without one to the disk."""
        last = self.buffers[path][-1] if path in self.buffers else None
        return last if last and not last.is_behind else None

    def has_unsaved(self, path: str) -> bool:
        return any(buffer.has_unsaved for buffer in self.buffers.get(path, ()))

    def uri_of(self, path: str) -> str:
        if path in self.buffers:
            return self.buffers[path][-1].uri
        if is_outside(path):
            return Path(self.project.location.absolute(path)).as_uri()
        return f"{self.uri.removesuffix('/')}/{quote(os.fsencode(path))}" if path else self.uri

    def sync(self, path: str) -> None:
        """Lay a file's buffer over the disk. Unsaved changes come first; an unchanged buffer never beats the disk."""
        buffers, saved = self.buffers.get(path, []), self.project.saved_text(path)
        for buffer in buffers:
            _compare(buffer, saved)
        buffers.sort(key=lambda buffer: (buffer.has_unsaved, not buffer.is_behind))
        self.revision = -1  # a new version of a buffer gets its diagnostics, even if its text is the same
        live = self.buffer(path)
        self.project.set_unsaved(path, live.text.removeprefix(BOM) if live else None)

    def refresh(self, only: Iterable[str] | None = None) -> None:
        revision = self.project.revision
        self.project.refresh(only)
        for path in self.buffers if self.project.revision != revision else ():
            self.sync(path)

    @contextmanager
    def on_disk(self, uris: Container[str]) -> Iterator[None]:
        """Pass over the buffers that the client calls saved and will load again, unless another tab has changes."""
        saved = [(path, buffer) for path, buffers in self.buffers.items() for buffer in buffers if buffer.uri in uris]
        for path, buffer in saved:
            buffer.saved_version = buffer.text
            self.sync(path)
        passed = {path for path, _ in saved if not self.has_unsaved(path)}
        for path in passed:
            self.buffers[path][-1].is_behind = True
            self.project.set_unsaved(path, None)
        try:
            yield
        finally:
            for path in passed:
                self.sync(path)


def _compare(buffer: Buffer, saved: str | None) -> None:
    """An editor may report that it has loaded a text only after the disk has moved on from that."""
    is_as_saved = saved is not None and same_text(saved, buffer.text)
    others = [text for text in buffer.missed if not same_text(text, buffer.text)]
    if is_as_saved or others != buffer.missed:
        buffer.saved_version, buffer.heard_of = buffer.text, None
    buffer.is_behind = not is_as_saved and not buffer.has_unsaved
    if buffer.is_behind and saved is not None and saved not in others:
        others.append(saved)
    buffer.missed = [] if buffer.has_unsaved else others[-_MOST_MISSED:]


def same_text(one: str, other: str) -> bool:
    """Editors unify line ends, and some add the last one."""
    return normalise(one.removeprefix(BOM)).rstrip("\n") == normalise(other.removeprefix(BOM)).rstrip("\n")


class File(NamedTuple):
    folder: Folder
    path: str

    @property
    def project(self) -> Project:
        return self.folder.project
