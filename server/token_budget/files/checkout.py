"""A commit as it would stand in this work tree. What git takes for unchanged, or ignores, is as the disk has it.

`git status` knows that too, but it runs the repository's filters.
"""

from contextlib import suppress
from functools import cached_property

from token_budget.errors import Unreadable
from token_budget.files import git
from token_budget.files.interface import NO_NAMES, Entries
from token_budget.files.paths import folders_down_to, join

_EMPTY = Entries(NO_NAMES, NO_NAMES, {})


class Checkout(git.Revision):
    @cached_property
    def _index(self) -> dict[str, git.Noted]:
        return git.index(self.location.root)

    @cached_property
    def _ignored(self) -> set[str]:
        return {".git", *git.all_ignored(self.location.root)}

    @cached_property
    def _converted(self) -> set[str]:
        return git.converted(self.location.root, self._index)

    def is_ignored(self, path: str) -> bool:
        return not self.has(path) and not self._ignored.isdisjoint(folders_down_to(path))

    def _is_skipped(self, path: str) -> bool:
        return path in self._index and self._index[path].is_skipped

    def _own_content(self, path: str) -> bytes | None:
        if not self.has(path):
            return self._disk.read(path) if self.is_ignored(path) else None
        now = None
        with suppress(Unreadable):
            now = self._disk.read(path)
        if now is None:
            return None if self._is_skipped(path) else self._blob(path)
        blob = now if git.is_blob(self._stored[path].object_id, now) else self._blob(path)
        return now if blob is not None and self._is_unchanged(path, blob, now) else blob

    def _is_unchanged(self, path: str, blob: bytes, now: bytes) -> bool:
        """Of a file that a filter has made, only the size is known."""
        if blob == now or blob.replace(b"\r\n", b"\n") == now.replace(b"\r\n", b"\n"):
            return True
        noted = self._index.get(path)
        if noted is None or noted.object_id != self._stored[path].object_id:
            return False
        return noted.is_skipped or (noted.size == len(now) and path in self._converted)

    def _target(self, path: str) -> str:
        """Where git may make no links, it writes a plain file that holds the target."""
        target = super()._target(path)
        with suppress(Unreadable):
            if target and self._disk.read(path) == self._blob(path):
                return ""
        return target

    def _own_entries(self, folder: str) -> Entries | None:
        stored, now = self._folders.get(folder), self._disk.entries(folder)
        if stored == now or (stored is None and (now == _EMPTY or self.is_ignored(folder))):
            return now
        stored, now = stored or _EMPTY, now or _EMPTY
        gone = {name for name in _names(stored) - _names(now) if self._is_left_out(join(folder, name), stored, name)}
        own = {name for name in _names(now) - _names(stored) if self._is_beside_git(join(folder, name), now, name)}
        kept, added = _only(stored, _names(stored) - gone), _only(now, own)
        found = Entries(kept.files | added.files, kept.folders | added.folders, kept.links | added.links)
        return None if folder and found == _EMPTY else found

    def _is_left_out(self, path: str, entries: Entries, name: str) -> bool:
        """By a sparse checkout."""
        is_folder = name in entries.folders and path not in self._stored
        return self._own_entries(path) is None if is_folder else self._is_skipped(path)

    def _is_beside_git(self, path: str, entries: Entries, name: str) -> bool:
        """Whether no commit would add it: it is ignored, or a folder that is empty or holds such a thing."""
        return self._own_entries(path) is not None if name in entries.folders else self.is_ignored(path)


def _names(entries: Entries) -> set[str]:
    return {*entries.files, *entries.folders, *entries.links}


def _only(entries: Entries, names: set[str]) -> Entries:
    links = {name: target for name, target in entries.links.items() if name in names}
    return Entries(entries.files & names, entries.folders & names, links)
