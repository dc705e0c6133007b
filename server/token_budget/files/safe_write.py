"""Writing one file so that a kill, a full disk or a second writer loses nothing."""

import os
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from token_budget.errors import Refusal
from token_budget.files.paths import Location

_PATIENCE = 30  # seconds to wait for another Token Budget process
# Windows replaces no file that is open, and virus scanners and indexers open each for a moment.
_PAUSES = (0.01, 0.03, 0.1, 0.3, 0.6, 1, 1)


def writable(location: Location, path: str) -> Path:
    """The real file behind `path`, if it may be written."""
    real = Path(os.path.realpath(location.absolute(path)))
    if not real.is_relative_to(location.root):
        raise Refusal(f"{path} lies outside the workspace ({real}). Nothing was changed.")
    if real.is_dir():
        raise Refusal(f"{path} is a folder. Nothing was changed.")
    # The mode bits count even for root, who may write anything.
    if real.exists() and not (real.stat().st_mode & 0o222 and os.access(real, os.W_OK)):
        raise Refusal(f"{path} is read-only. Nothing was changed.")
    return real


def refuse_hard_link(path: str, target: Path) -> None:
    """An atomic write makes a new file, which the other names would not share."""
    if target.exists() and target.stat().st_nlink > 1:
        raise Refusal(
            f"{path} is a hard link, and writing it would part it from its other name. Make one of the two a symbolic"
            " link. Nothing was changed."
        )


@contextmanager
def exclusive(location: Location) -> Iterator[None]:
    """Keep this user's other Token Budget processes from writing in the project. It leaves no file there."""
    import tempfile  # both are slow to import

    from filelock import FileLock

    name = f"token-budget-{zlib.crc32(os.fsencode(f'{location.home} {location.root}')):x}.lock"
    with FileLock(Path(tempfile.gettempdir(), name), timeout=_PATIENCE):
        yield


@contextmanager
def _staged(target: Path, data: bytes) -> Iterator[Path]:
    """A complete copy of `data` on disk, beside `target`."""
    temporary = target.with_name(f".token-budget-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if temporary.read_bytes() != data:
            raise OSError(0, "what was read back differs from what was written")
        yield temporary
        _sync_folder(target.parent)
    finally:
        temporary.unlink(missing_ok=True)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # not possible on Windows
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def create(target: Path, data: bytes, *, is_private: bool = False) -> None:
    """Write a new file, whole or not at all. Raises `FileExistsError` if the name is taken."""
    folders = missing_folders(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _staged(target, data) as temporary:
            if is_private:
                os.chmod(temporary, 0o600)
            try:
                os.link(temporary, target)
            except OSError:  # the name is taken, or the file system has no hard links
                open(target, "xb").close()
                os.replace(temporary, target)
    except OSError:
        _remove_empty_folders(target, folders)
        raise


def replace(target: Path, expected: bytes, data: bytes) -> None:
    """Swap in new content atomically, keeping mode and owner, unless the file no longer holds `expected`."""
    status = target.stat()
    with _staged(target, data) as temporary:
        if sys.platform != "win32":
            with suppress(OSError):
                os.chown(temporary, status.st_uid, status.st_gid)
        os.chmod(temporary, stat.S_IMODE(status.st_mode))
        for pause in _PAUSES if sys.platform == "win32" else ():
            with suppress(PermissionError):
                _swap(temporary, target, expected)
                return
            time.sleep(pause)
        _swap(temporary, target, expected)


def _swap(temporary: Path, target: Path, expected: bytes) -> None:
    try:
        if target.read_bytes() != expected:
            raise OSError(0, "it changed meanwhile")
        os.replace(temporary, target)
    except PermissionError as error:
        cause = "another program has it open, or you may not change it"
        raise PermissionError(error.errno, cause) if sys.platform == "win32" else error from None


def remove(target: Path, folders: int = 0) -> None:
    """Remove a file, and up to `folders` folders above it that this leaves empty."""
    target.unlink(missing_ok=True)
    _remove_empty_folders(target, folders)


def _remove_empty_folders(target: Path, folders: int) -> None:
    with suppress(OSError):
        for folder in target.parents[:folders]:
            folder.rmdir()


def is_private(file: Path) -> bool:
    """Whether only its owner may read a file."""
    return file.exists() and not file.stat().st_mode & 0o044


def missing_folders(target: Path) -> int:
    return sum(not folder.exists() for folder in target.parents)
