"""The files as they are on disk."""

import os
import stat
import time
from collections.abc import Hashable
from functools import cached_property
from pathlib import Path

from token_budget import bounds
from token_budget.errors import Unreadable
from token_budget.files.interface import NO_NAMES, Entries
from token_budget.files.paths import Location, is_outside, join

_CLOCK_TICK = 2.0  # seconds; the coarsest time stamps in use are FAT's
_HAS_JUNCTIONS = os.name == "nt"
_JUNCTION_TAG = 0xA0000003


class Disk:
    def __init__(self, root: str | Path) -> None:
        self.location = Location(Path(os.path.realpath(root)), Path(os.path.realpath(os.path.expanduser("~"))))

    @cached_property
    def ignores_case(self) -> bool:
        root = str(self.location.root)
        return root.swapcase() != root and os.path.exists(root.swapcase())

    def read(self, path: str) -> bytes | None:
        try:
            return read_file(self.location.local(path))
        except ValueError:
            return None

    def entries(self, folder: str) -> Entries | None:
        files, folders, links = [], [], {}
        try:
            for entry in os.scandir(self.location.local(folder)):
                if entry.is_symlink() or (_HAS_JUNCTIONS and _is_junction(entry)):
                    links[entry.name] = _target_of(entry.path)
                elif entry.is_dir():
                    folders.append(entry.name)
                else:
                    files.append(entry.name)
        except (OSError, ValueError):
            return None
        return Entries(frozenset(files), frozenset(folders) or NO_NAMES, links)

    def stamp(self, path: str) -> Hashable:
        try:
            status = os.stat(self.location.local(path))
        except (OSError, ValueError):
            return None
        if abs(time.time() - max(status.st_mtime, status.st_ctime)) < _CLOCK_TICK:
            return object()  # a second change within this tick would leave the times as they are
        return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _is_junction(entry: "os.DirEntry[str]") -> bool:
    """Windows's link to a folder, which passes for a plain one."""
    return getattr(entry.stat(follow_symlinks=False), "st_reparse_tag", 0) == _JUNCTION_TAG


def _target_of(link: str) -> str:
    r"""Windows gives `C:\a` as `\\?\C:\a`, and `\\host\a` as `\\?\UNC\host\a`."""
    return os.readlink(link).replace("\\\\?\\UNC\\", "\\\\").removeprefix("\\\\?\\")


def locate(location: Location, typed: str | Path) -> str:
    """The project's name for a path from a command line or an editor, whether the file exists or not."""
    real = location.name_of(os.path.realpath(typed))
    if not is_outside(real):
        return real
    # A link out of the project keeps its name inside it, however the root itself is spelled.
    path = Path(os.path.abspath(typed))
    roots = (parent for parent in path.parents if os.path.realpath(parent) == str(location.root))
    return next((join(path.relative_to(root).as_posix()) for root in roots), real)


def read_file(path: str | Path) -> bytes | None:
    """A file's bytes; None if there is no such file."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file")
        check_size(status.st_size)
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        if os.path.islink(path):
            raise Unreadable("it is a link to a file that does not exist") from None
        return None
    except OSError as error:
        raise Unreadable((error.strerror or str(error)).lower()) from None


def check_size(size: int) -> None:
    if size > bounds.FILE_BYTES:
        raise Unreadable(f"it has {size:,} bytes, and the limit is {bounds.FILE_BYTES:,}")
