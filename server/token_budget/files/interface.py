"""The one interface through which a project sees files."""

from collections.abc import Hashable
from typing import NamedTuple, Protocol

from token_budget.files.paths import Location

NO_NAMES = frozenset[str]()  # one for all, since most folders hold no folder


class Entries(NamedTuple):
    """The names in a folder."""

    files: frozenset[str]
    folders: frozenset[str]
    links: dict[str, str]  # each with its target, as the link spells it

    def has(self, name: str) -> bool:
        return name in self.files or name in self.folders or name in self.links


class Files(Protocol):
    @property
    def location(self) -> Location: ...

    @property
    def ignores_case(self) -> bool:
        """Whether `claude.md` and `CLAUDE.md` are one file."""

    def read(self, path: str) -> bytes | None:
        """None if there is no such file. Raises `Unreadable` if there is one that cannot be read."""

    def entries(self, folder: str) -> Entries | None:
        """None if there is no such folder, or it cannot be listed."""

    def stamp(self, path: str) -> Hashable:
        """Differs from an earlier stamp if the file, or the folder's entries, may have changed since."""
