"""How files are named.

A path counts from the project's root, with `/`, and the root itself is "". A path outside the project starts with `~/`
or is absolute; as a user wrote it, it may also start with `../`.
"""

import os
import posixpath
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize


def join(*parts: str) -> str:
    joined = posixpath.normpath(posixpath.join(*parts))
    return "" if joined == "." else joined


def folded(name: str) -> str:
    """One spelling for the names that Windows or macOS take for the same: `Café`, `café` and its decomposed form."""
    return normalize("NFC", name).lower()


def is_outside(path: str) -> bool:
    return path.startswith(("../", "~/", "/")) or path[1:3] == ":/" or path in ("..", "~")


def folders_down_to(folder: str) -> list[str]:
    """For `a/b`: the root, `a` and `a/b`."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


class Location(NamedTuple):
    """Where a project lies. Neither folder has a link on the way to it."""

    root: Path
    home: Path

    def absolute(self, path: str) -> str:
        if not is_outside(path):
            return os.path.normpath(f"{self.root}/{path}" if self.root.name else f"{self.root}{path}")
        base, rest = (self.home, path[2:]) if path[:2] in ("~", "~/") else (self.root, path)
        return os.path.normpath(os.path.join(base, rest))

    def local(self, path: str) -> str:
        """`absolute`, for asking the system. Raises `ValueError` for another computer's share, as in `//host/a.md`.

        Windows would log in there with the user's credentials, and the path may come from a stranger's project.
        """
        absolute = self.absolute(path)
        if absolute.startswith(("//", "\\\\")) and Path(absolute).anchor not in (self.root.anchor, self.home.anchor):
            raise ValueError(f"{path} is on the network")
        return absolute

    def name_of(self, absolute: str | Path) -> str:
        """The inverse of `absolute`."""
        path = Path(os.path.normpath(absolute))
        if path.is_relative_to(self.root):
            return join(path.relative_to(self.root).as_posix())
        if path.is_relative_to(self.home):
            return join("~", path.relative_to(self.home).as_posix())
        return path.as_posix()

    def is_above(self, path: str) -> bool:
        """Whether a folder is the root, the home folder, a drive, or on the way to one of them."""
        folder = Path(self.absolute(path))
        return self.root.is_relative_to(folder) or self.home.is_relative_to(folder) or folder == folder.parent
