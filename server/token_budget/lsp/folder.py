"""One project in the editor: its open buffers, and what the client was last told about it."""

import os
from collections.abc import Iterable, Iterator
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

    def buffer(self, path: str) -> Buffer | None:
        """The buffer that speaks for a file. Edits go through it, and without one to the disk."""
        last = self.buffers[path][-1] if path in self.buffers else None
        return last if last and last.counts else None

    def uri_of(self, path: str) -> str:
        if path in self.buffers:
            return self.buffers[path][-1].uri
        if is_outside(path):
            return Path(self.project.location.absolute(path)).as_uri()
        return f"{self.uri.removesuffix('/')}/{quote(os.fsencode(path))}" if path else self.uri

    def sync(self, path: str) -> None:
        """Lay a file's buffer over the disk, unless it is unchanged and the disk has left it behind."""
        if path in self.buffers:
            buffer, saved = self.buffers[path][-1], self.project.saved_text(path)
            if saved is not None and _same_text(saved, buffer.text):
                buffer.saved_version, buffer.is_behind = buffer.text, False
            is_deleted = saved is None and buffer.text == buffer.saved_version
            buffer.counts = not is_deleted and not buffer.is_behind
        self.revision = -1  # a new version of a buffer gets its diagnostics, even if its text is the same
        live = self.buffer(path)
        self.project.set_unsaved(path, live.text.removeprefix(BOM) if live else None)

    def refresh(self, only: Iterable[str] | None = None) -> None:
        revision = self.project.revision
        self.project.refresh(only)
        for path in self.buffers if self.project.revision != revision else ():
            self.sync(path)

    @contextmanager
    def on_disk(self, paths: Iterable[str]) -> Iterator[None]:
        """Pass over the buffers of files that have no unsaved changes, and that the editor will load again."""
        passed = [path for path in paths if path in self.buffers]
        for path in passed:
            self.buffers[path][-1].is_behind, self.buffers[path][-1].counts = True, False
            self.project.set_unsaved(path, None)
        try:
            yield
        finally:
            for path in passed:
                self.sync(path)


def _same_text(saved: str, buffer: str) -> bool:
    """Editors unify line ends, and some add the last one."""
    return normalise(saved).rstrip("\n") == normalise(buffer.removeprefix(BOM)).rstrip("\n")


class File(NamedTuple):
    folder: Folder
    path: str

    @property
    def project(self) -> Project:
        return self.folder.project
