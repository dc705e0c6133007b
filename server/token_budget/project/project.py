"""A project as it is now: some files, with unsaved text over them. Everything else is a query on this.

Only the queries marked `input` look at the outside world, and `refresh` checks every one of them.
"""

import os
import posixpath
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from itertools import product
from typing import NamedTuple

from token_budget import bounds
from token_budget.document.document import Document, check_blank_runs
from token_budget.document.encoding import Encoding, decode, normalise, without_undecoded
from token_budget.errors import Unreadable, UserError
from token_budget.files import git
from token_budget.files.change import Change
from token_budget.files.checkout import Checkout
from token_budget.files.interface import Entries, Files
from token_budget.files.overlay import Overlay
from token_budget.files.paths import folded, folders_down_to, is_outside, join
from token_budget.project import settings_layers
from token_budget.project.fact_cache import FactCache
from token_budget.project.globs import selects
from token_budget.project.memo import Memo, query, stable_query
from token_budget.project.settings import Settings
from token_budget.project.settings_layers import Layered, Setting

_MOST_LINKS = 40  # in a row, as on Linux


class Decoded(NamedTuple):
    raw: str  # with its own line ends
    encoding: Encoding


class _Found(NamedTuple):
    path: str
    is_folder: bool


class Project(Memo):
    def __init__(
        self, files: Files, rule_ids: Sequence[str], overrides: Sequence[Setting] = (), *, single_files: bool = False
    ) -> None:
        """With `single_files` the root is not searched: the project is its open files and what they refer to."""
        super().__init__()
        self.location = files.location
        self.single_files = single_files
        self.twin: Project | None = None  # the same project at another time, whose work on equal files is used again
        self._files = Overlay(files)
        self._rule_ids = rule_ids
        self._overrides = list(overrides)
        self._named_files: tuple[str, ...] = ()
        self._last_good_settings: Settings | None = None
        self.cache: FactCache | None = None
        self._latest: dict[str, Document] = {}
        self._stamps: dict[tuple[Callable[..., object], str], Hashable] = {}

    def with_files(self, files: Files) -> "Project":
        """Another project, with the same settings laid over its own."""
        return Project(files, self._rule_ids, self._overrides)

    # Inputs

    def _watch(self, input_: Callable[..., object], path: str) -> None:
        if not self.is_frozen:
            self._stamps[input_, path] = self._files.stamp(path)

    @query
    def entries(self, folder: str) -> Entries | None:
        """Input: what a folder holds."""
        self._watch(Project.entries, folder)
        return self._files.entries(folder)

    @query
    def _saved(self, path: str) -> Decoded | str | None:
        """Input: a file's text, or why it cannot be read, or None if it does not exist."""
        self._watch(Project._saved, path)
        return _read(self._files.base, path)

    @query
    def _current(self, path: str) -> Decoded | str | None:
        """Input: the same with unsaved changes."""
        saved = self._saved(path)
        if path not in self._files.changed:
            return saved
        current = _read(self._files, path)
        if isinstance(current, Decoded) and isinstance(saved, Decoded):
            return current._replace(encoding=saved.encoding)
        return current

    @query
    def open_files(self) -> list[str]:
        """Input: the files that have text laid over them."""
        return sorted(path for path, data in self._files.changed.items() if data is not None)

    @query
    def named_files(self) -> tuple[str, ...]:
        """Input: files that count as instructions because the user has asked about them."""
        return self._named_files

    def name_files(self, paths: Sequence[str]) -> None:
        self._named_files = tuple(paths)
        self.recheck(Project.named_files)

    @query
    def _commit_at(self, git_folder: str) -> str:
        """Input: the commit that is checked out."""
        self._watch(Project._commit_at, git_folder)
        return git.commit_of(self.location.root, "HEAD")

    def refresh(self, only: Iterable[str] | None = None) -> None:
        """Notice what changed in the outside world, or `only` in some files and folders."""
        inputs = (Project._saved, Project.entries)
        for key in list(self._stamps) if only is None else product(inputs, only):
            if key in self._stamps and self._files.stamp(key[1]) != self._stamps[key]:
                del self._stamps[key]
                self.recheck(*key)

    # Which file a path leads to

    def real(self, path: str) -> str | None:
        """The one identity of the file at `path`, across links and spellings; None if there is no such file."""
        found = self._find(path)
        if found is None or found.is_folder:
            return None
        return path if is_outside(found.path) and not is_outside(path) else found.path  # a link out keeps its name

    def is_own_file(self, path: str) -> bool:
        """Whether a file lies in the project, under this very name."""
        return not is_outside(path) and self._find(path) == _Found(path, is_folder=False)

    def is_beside_its_commit(self, path: str) -> bool:
        """For the project as a commit has it: whether a file is there only because git ignores it."""
        return isinstance(self._files.base, Checkout) and self._files.base.is_ignored(path)

    def real_folder(self, path: str) -> str | None:
        found = self._find(path)
        return found.path if found and found.is_folder else None

    def is_folder(self, path: str) -> bool:
        return self.real_folder(path) is not None

    def is_taken(self, path: str) -> bool:
        """Whether anything has this name, a broken link too."""
        folder, name = posixpath.split(path)
        real = self.real_folder(folder)
        entries = None if real is None else self.entries(real)
        return entries is not None and entries.has(self._spelling(entries, name))

    @stable_query
    def _find(self, path: str) -> _Found | None:
        return self._follow(path, _MOST_LINKS)

    def _follow(self, path: str, links_left: int) -> _Found | None:
        if is_outside(path):
            path = self.location.name_of(self.location.absolute(path))
        if not path or (is_outside(path) and self.location.is_above(path)):
            return _Found(path, is_folder=True)
        folder, name = posixpath.split(path)
        parent = self._find(folder) if links_left == _MOST_LINKS else self._follow(folder, links_left)
        entries = self.entries(parent.path) if parent and parent.is_folder else None
        if parent is None or entries is None:
            return None
        name = self._spelling(entries, name)
        if name in entries.links:
            return self._follow_link(parent.path, entries.links[name], links_left - 1)
        return _Found(self._name(parent.path, name), name in entries.folders) if entries.has(name) else None

    def _follow_link(self, folder: str, target: str, links_left: int) -> _Found | None:
        absolute = os.path.join(self.location.absolute(folder), target)
        return self._follow(self.location.name_of(absolute), links_left) if links_left else None

    def _name(self, folder: str, name: str) -> str:
        path = posixpath.join(folder, name)
        return self.location.name_of(self.location.absolute(path)) if is_outside(path) else path

    def _spelling(self, entries: Entries, name: str) -> str:
        """Where letter case does not matter to the file system, how a name is really spelled."""
        if entries.has(name) or not self._files.ignores_case:
            return name
        wanted, names = folded(name), (*entries.files, *entries.folders, *entries.links)
        return next((other for other in names if folded(other) == wanted), name)

    # Text

    def text(self, path: str) -> str | None:
        """A file's text with LF line ends; None if it is missing or unreadable."""
        current = self._current(path)
        return normalise(current.raw) if isinstance(current, Decoded) else None

    def saved(self, path: str) -> Decoded | None:
        """A file without its unsaved changes, which is what an agent gets."""
        saved = self._saved(path)
        return saved if isinstance(saved, Decoded) else None

    def saved_text(self, path: str) -> str | None:
        saved = self.saved(path)
        return saved.raw if saved else None

    def peek(self, path: str) -> bytes | None:
        """A file's bytes as they are now. Nothing is remembered, so one look at every file costs no memory."""
        try:
            return self._files.read(path)
        except Unreadable:
            return None

    def has_the_same(self, path: str, other: "Project") -> bool:
        """Whether a file is the same in both. Git may check it out with other line ends, which is no change."""
        is_saved = path not in self._files.changed and path not in other._files.changed
        if is_saved and isinstance(stamp := self._files.stamp(path), tuple) and stamp == other._files.stamp(path):
            return True
        ours, theirs = ((one.peek(path) or b"").replace(b"\r\n", b"\n") for one in (self, other))
        return ours == theirs

    def commit(self) -> str:
        """The one that is checked out; empty if there is none."""
        return self._commit_at(git.git_folder(self.location.root))

    def committed(self, paths: Sequence[str]) -> dict[str, bytes]:
        """Files as the commit that is checked out has them."""
        commit = self.commit()
        with closing(git.Revision(self.location, commit)) as revision:
            return revision.read_many(paths) if commit else {}

    def committed_ids(self, paths: Sequence[str]) -> dict[str, bytes]:
        """Git's names for their content, which are far quicker to get."""
        return git.Revision(self.location, commit).object_ids(paths) if (commit := self.commit()) else {}

    @query
    def _parsed(self, path: str) -> Document | str | None:
        current = self._current(path)
        if not isinstance(current, Decoded):
            return current
        if self.twin and self.twin._current(path) == current:
            return self.twin._parsed(path)
        try:
            document = Document(path, *current, previous=self._latest.get(path))
        except Unreadable as error:
            return str(error)
        if self.cache:
            self.cache.restore(document)
        if path in self._files.changed:
            self._latest[path] = document
        return document

    def document(self, path: str) -> Document | None:
        """None if the file is missing or unreadable."""
        parsed = self._parsed(path)
        return parsed if isinstance(parsed, Document) else None

    def require(self, path: str) -> Document:
        if document := self.document(path):
            return document
        raise UserError(f"{path}: {self.problem(path) or 'no such file'}.")

    def problem(self, path: str, *, as_text: bool = False) -> str | None:
        """Why a file that exists cannot be analysed, or with `as_text` not even counted."""
        found = self._current(path) if as_text else self._parsed(path)
        return found if isinstance(found, str) else None

    # Settings

    @query
    def layered_settings(self) -> Layered:
        """Input: the overrides."""
        layers = [layer for path in self._settings_files() for layer in self._settings_in(path)]
        layered = settings_layers.merge([*layers, *self._overrides], self._rule_ids)
        if not layered.problems:
            self._last_good_settings = layered.settings
        elif self._last_good_settings:
            return layered._replace(settings=self._last_good_settings, is_last_good=True)
        return layered

    def _settings_files(self) -> tuple[str, str]:
        in_extension = self._current(settings_layers.EXTENSION_FILE) is not None
        return settings_layers.EXTENSION_FILE if in_extension else settings_layers.ROOT_FILE, settings_layers.LOCAL_FILE

    def _settings_in(self, path: str) -> Iterator[Setting | settings_layers.Problem]:
        if problem := self.problem(path, as_text=True):
            yield settings_layers.Problem(path, 1, f"cannot be read: {problem}")
        elif text := self.text(path):
            yield from settings_layers.from_file(path, text)

    @query
    def settings(self) -> Settings:
        return self.layered_settings().settings

    def is_excluded(self, path: str) -> bool:
        return selects(self.settings().exclude, path)

    def set_overrides(self, overrides: Sequence[Setting]) -> None:
        self._overrides = list(overrides)
        self.recheck(Project.layered_settings)

    # Unsaved changes

    def set_unsaved(self, path: str, text: str | None) -> None:
        """Lay an editor's text over a file, or with None take it off."""
        if text is None:
            self._latest.pop(path, None)
            self._lay_over({}, take_off=[path])
        else:
            saved = self.saved(path)
            self._lay_over({path: (saved.encoding if saved else Encoding()).encode(without_undecoded(text))})

    @contextmanager
    def trying(self, change: Change) -> Iterator[None]:
        """Within this block, the project is as a change would leave it. No query may use it."""
        contents, changed = change.contents(), self._files.changed
        before = {path: changed[path] for path in contents if path in changed}
        self._lay_over(contents)
        try:
            yield
        finally:
            self._lay_over(before, take_off=[path for path in contents if path not in before])

    def _lay_over(self, contents: Mapping[str, bytes | None], take_off: Sequence[str] = ()) -> None:
        changed = self._files.changed
        come_or_go = [path for path, data in contents.items() if data is None or changed.get(path) is None]
        come_or_go += [path for path in take_off if path in changed]
        changed.update(contents)
        for path in take_off:
            changed.pop(path, None)
        for path in (*contents, *take_off):
            self.recheck(Project._current, path)
        for folder in {folder for path in come_or_go for folder in folders_down_to(join(path, ".."))}:
            self.recheck(Project.entries, folder)
        if come_or_go:
            self.recheck(Project.open_files)


def _read(files: Files, path: str) -> Decoded | str | None:
    try:
        data = files.read(path)
        if data is None:
            return None
        if path in settings_layers.FILES and len(data) > bounds.SETTINGS_BYTES:
            return f"it has {len(data):,} bytes, and the limit is {bounds.SETTINGS_BYTES:,}"
        return decode_within_bounds(data)
    except Unreadable as error:
        return str(error)


def decode_within_bounds(data: bytes) -> Decoded:
    """The one way from bytes to text, so that every route meets the same bounds. Raises `Unreadable`."""
    decoded = Decoded(*decode(data))
    check_blank_runs(decoded.raw)
    return decoded
