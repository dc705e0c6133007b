"""Files with some of them replaced, added or deleted: an editor's unsaved text, or a change that is being tried."""

from collections.abc import Hashable

from token_budget.files.disk import check_size
from token_budget.files.interface import Entries, Files

_EMPTY = Entries(frozenset(), frozenset(), {})


class Overlay:
    def __init__(self, base: Files) -> None:
        self.base = base
        self.location = base.location
        self.changed: dict[str, bytes | None] = {}  # None for a deleted file

    @property
    def ignores_case(self) -> bool:
        return self.base.ignores_case

    def read(self, path: str) -> bytes | None:
        if path not in self.changed:
            return self.base.read(path)
        check_size(len(self.changed[path] or b""))
        return self.changed[path]

    def entries(self, folder: str) -> Entries | None:
        found, prefix = self.base.entries(folder), folder + "/" if folder else ""
        for path, data in self.changed.items():
            if path.startswith(prefix):
                found = _with_change(found, path[len(prefix) :], exists=data is not None)
        return found

    def stamp(self, path: str) -> Hashable:
        return self.base.stamp(path)


def _with_change(entries: Entries | None, below: str, *, exists: bool) -> Entries | None:
    """A folder's entries, with the file at the path `below` it added or deleted."""
    name, in_subfolder, _ = below.partition("/")
    if not exists:
        return entries._replace(files=entries.files - {name}) if entries and not in_subfolder else entries
    entries = entries or _EMPTY
    if entries.has(name):
        return entries
    if in_subfolder:
        return entries._replace(folders=entries.folders | {name})
    return entries._replace(files=entries.files | {name})
