"""A project as it is now: the disk, with open buffers over it. Everything else is a query on this."""

import os
import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from token_budget import bounds
from token_budget.document.document import Document
from token_budget.document.encoding import Encoding, decode
from token_budget.errors import Unreadable, UserError
from token_budget.files import disk
from token_budget.files.change import Change
from token_budget.project import settings_layers
from token_budget.project.globs import selects
from token_budget.project.memo import Memo, query
from token_budget.project.settings import Settings
from token_budget.project.settings_layers import Entry, Problem
from token_budget.project.walk import Index, Listing, walk


class Project(Memo):
    """Paths are relative to `root`, with `/`. One outside it starts with `../` or `~/`, or is absolute."""

    def __init__(self, root: Path, overrides: Sequence[Entry] = (), *, single_files: bool = False) -> None:
        """With `single_files` the root is not searched: the project is its open buffers and what they refer to."""
        super().__init__()
        self.root = Path(os.path.realpath(root))
        self._prefix = os.path.join(self.root, "")
        self.single_files = single_files
        self._overrides = list(overrides)
        self._last_good_settings = Settings()
        self._buffers: dict[str, str] = {}
        self._latest: dict[str, Document] = {}
        self._file_stamps: dict[str, disk.Stamp] = {}
        self._folder_stamps: dict[str, disk.Stamp] = {}

    # Paths

    def absolute(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._prefix, os.path.expanduser(path) if path.startswith("~/") else path))

    def relative(self, absolute: str | Path) -> str:
        """The project's name for a path, links unresolved."""
        text = os.path.abspath(absolute)
        if os.path.normcase(text + os.sep).startswith(os.path.normcase(self._prefix)):
            return text[len(self._prefix) :].replace(os.sep, "/") or "."
        home = os.path.join(os.path.realpath(os.path.expanduser("~")), "")
        return ("~/" + text[len(home) :] if text.startswith(home) else text).replace(os.sep, "/")

    def locate(self, absolute: str | Path) -> str:
        """The one identity of a path, whether the file exists or not."""
        text = os.path.abspath(absolute)
        real = self.relative(os.path.realpath(text))
        if not is_outside(real):
            return real
        # A link out of the project keeps its name inside it, however the root itself is spelled.
        for parent in Path(text).parents:
            if os.path.realpath(parent) == str(self.root):
                return Path(text).relative_to(parent).as_posix()
        return real

    @query
    def real(self, path: str) -> str | None:
        """The identity of the file at `path`; None if there is none."""
        if self._is_open(path):
            return path
        if path in self.index().plain_files:
            return path
        absolute = self.absolute(path)
        folder = os.path.dirname(absolute)
        if folder not in self._folder_stamps:
            self._folder_stamps[folder] = disk.stamp(folder)
        if not os.path.isfile(absolute):
            return None
        found = self.locate(absolute)
        listed = self._spellings().get(found.lower(), found)
        return listed if listed != found and disk.stamp(self.absolute(listed)) == disk.stamp(absolute) else found

    @query
    def _is_open(self, path: str) -> bool:
        return path in self._buffers

    @query
    def _spellings(self) -> dict[str, str]:
        """Where letter case does not matter to the file system, how each listed file is really spelled."""
        ignores_case = os.path.exists(str(self.root).swapcase()) and str(self.root).swapcase() != str(self.root)
        return {path.lower(): path for path in self.listing().files} if ignores_case else {}

    @query
    def index(self) -> Index:
        return Index.of(self.listing())

    def is_folder(self, path: str) -> bool:
        self.listing()
        return os.path.isdir(self.absolute(path))

    @query
    def listing(self) -> Listing:
        listing = Listing([], [""], [], set()) if self.single_files else walk(str(self.root))
        for folder in listing.folders:
            self._folder_stamps[self._prefix + folder] = disk.stamp(self._prefix + folder)
        unsaved = sorted(self._buffers.keys() - listing.files) if self._buffers else ()
        listing.files.extend(path for path in unsaved if self.single_files or not os.path.lexists(self.absolute(path)))
        return listing

    # Text

    @query
    def on_disk(self, path: str) -> tuple[str, Encoding] | str | None:
        """A file's text and encoding, or why it cannot be read, or None if it does not exist."""
        absolute = self.absolute(path)
        self._file_stamps[path] = disk.stamp(absolute)
        try:
            data = disk.read(absolute, bounds.SETTINGS_BYTES if path in settings_layers.FILES else bounds.FILE_BYTES)
            return None if data is None else decode(data)
        except Unreadable as error:
            return str(error)

    @query
    def _source(self, path: str) -> tuple[str, Encoding] | str | None:
        stored = self.on_disk(path)
        if path not in self._buffers:
            return stored
        if len(self._buffers[path]) > bounds.FILE_BYTES or "\0" in self._buffers[path]:
            return stored if isinstance(stored, str) else "it is too large, or holds binary data"
        return self._buffers[path], stored[1] if isinstance(stored, tuple) else Encoding()

    def text(self, path: str) -> str | None:
        """The text of a file that is not to be parsed as instructions; None if it is missing or unreadable."""
        source = self._source(path)
        return source[0] if isinstance(source, tuple) else None

    @query
    def _parsed(self, path: str) -> Document | str | None:
        source = self._source(path)
        if not isinstance(source, tuple):
            return source
        try:
            document = Document(path, *source, previous=self._latest.get(path))
        except Unreadable as error:
            return str(error)
        if path in self._buffers:
            self._latest[path] = document
        return document

    def document(self, path: str) -> Document | None:
        """None if the file is missing or unreadable."""
        parsed = self._parsed(path)
        return parsed if isinstance(parsed, Document) else None

    def problem(self, path: str) -> str | None:
        """Why a file that exists cannot be analysed."""
        parsed = self._parsed(path)
        return parsed if isinstance(parsed, str) else None

    def require(self, path: str) -> Document:
        if document := self.document(path):
            return document
        raise UserError(f"{path}: {self.problem(path) or 'no such file'}.")

    @query
    def committed(self, path: str) -> bytes | None:
        return disk.committed(self.root, path)

    # Settings

    @query
    def _layered_settings(self) -> tuple[Settings, list[Problem]]:
        environment = settings_layers.from_environment(os.environ)
        settings, problems = settings_layers.merge([*self._settings_entries(), *environment, *self._overrides])
        if not problems:
            self._last_good_settings = settings
        return self._last_good_settings, problems

    def _settings_entries(self) -> Iterator[Entry | Problem]:
        in_extension = self._source(settings_layers.EXTENSION_FILE) is not None
        main = settings_layers.EXTENSION_FILE if in_extension else settings_layers.ROOT_FILE
        for path in (main, settings_layers.LOCAL_FILE):
            source = self._source(path)
            if isinstance(source, str):
                yield Problem(path, 1, f"cannot be read: {source}")
            elif source:
                yield from settings_layers.from_file(path, source[0])

    @query
    def settings(self) -> Settings:
        """The last settings that had no problem."""
        return self._layered_settings()[0]

    def settings_problems(self) -> list[Problem]:
        return self._layered_settings()[1]

    def is_excluded(self, path: str) -> bool:
        return selects(self.settings().exclude, path)

    # Changes

    def set_overrides(self, overrides: Sequence[Entry]) -> None:
        self._overrides = list(overrides)
        self.forget(Project._layered_settings)

    def set_buffer(self, path: str, text: str | None) -> None:
        """Lay an editor's text over a file, or with None take it off."""
        was_open = path in self._buffers
        if text is None:
            self._buffers.pop(path, None)
            self._latest.pop(path, None)
        else:
            self._buffers[path] = text
        if was_open != (text is not None):
            self.forget(Project._is_open, path)
            self.forget(Project.on_disk, path)
            if self.single_files or not os.path.lexists(self.absolute(path)):
                self.forget(Project.listing)
        self.forget(Project._source, path)

    def preview(self, change: Change) -> "Project":
        """The project as a change would leave it."""
        after = Project(self.root, self._overrides, single_files=self.single_files)
        after._last_good_settings = self._last_good_settings
        after._buffers = self._buffers | {new.path: new.text for new in change.new_files}
        after._buffers |= {document.path: change.result(document) for document in change.edits}
        return after

    def refresh(self, *, thoroughly: bool = False) -> bool:
        """Notice what changed on disk, by comparing time stamps. Returns whether anything may have.

        A folder's stamp can miss a change within one tick of the clock, so after our own writes look `thoroughly`.
        """
        before = self.revision
        for path, seen in list(self._file_stamps.items()):
            if disk.stamp(self.absolute(path)) != seen:
                del self._file_stamps[path]
                self.forget(Project.on_disk, path)
        if thoroughly or any(disk.stamp(folder) != seen for folder, seen in self._folder_stamps.items()):
            self._folder_stamps.clear()
            self.forget(Project.listing)
            for remembered in (Project.real, Project.committed):
                for arguments in self.asked(remembered):
                    self.forget(remembered, *arguments)
        return self.revision != before


def is_outside(path: str) -> bool:
    return path.startswith(("../", "~/", "/")) or path[1:3] == ":/" or path == ".."


def join(*parts: str) -> str:
    """A normalised project path; the root itself is ""."""
    joined = posixpath.normpath(posixpath.join(*parts))
    return "" if joined == "." else joined
