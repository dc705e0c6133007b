"""Reading files, and writing them so that a kill, a full disk or a second writer loses nothing."""

import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from token_budget import bounds
from token_budget.errors import Refusal, Unreadable

Stamp = tuple[int, int, int, int] | None


def stamp(path: str | Path) -> Stamp:
    """Changes whenever the file does."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def read(path: str | Path, limit: int = bounds.FILE_BYTES) -> bytes | None:
    """A file's bytes; None if there is no such file."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            return None
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable("it is not a regular file")
        if status.st_size > limit:
            raise Unreadable(f"it has {status.st_size:,} bytes, and the limit is {limit:,}")
        with open(path, "rb") as file:
            return file.read()
    except (FileNotFoundError, NotADirectoryError, ValueError):
        if os.path.islink(path):
            raise Unreadable("it is a link to a file that does not exist") from None
        return None
    except OSError as error:
        raise Unreadable((error.strerror or str(error)).lower()) from None


def writable(root: Path, path: str) -> Path:
    """The real file behind `path`, if it may be written."""
    real = Path(os.path.realpath(root / path))
    if not real.is_relative_to(root):
        raise Refusal(f"{path} lies outside the workspace ({real}). Nothing was changed.")
    if real.is_dir():
        raise Refusal(f"{path} is a folder. Nothing was changed.")
    # The mode bits count even for root, who may write anything.
    if real.exists() and not (real.stat().st_mode & 0o222 and os.access(real, os.W_OK)):
        raise Refusal(f"{path} is read-only. Nothing was changed.")
    return real


@contextmanager
def exclusive(root: Path) -> Iterator[None]:
    """Keep other Token Budget processes from writing in this project meanwhile. It leaves no file in the project."""
    if sys.platform == "win32":
        import msvcrt
        import tempfile
        import zlib

        name = f"token-budget-{zlib.crc32(os.fsencode(root).lower()):x}.lock"
        with open(Path(tempfile.gettempdir(), name), "ab") as lock:
            msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK, 1)
            yield
    else:
        import fcntl

        descriptor = os.open(root, os.O_RDONLY)
        try:
            with suppress(OSError):  # some network file systems have no locks; the check before each write remains
                fcntl.flock(descriptor, fcntl.LOCK_EX)
            yield
        finally:
            os.close(descriptor)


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


def create(target: Path, data: bytes) -> None:
    """Write a new file, whole or not at all. Raises `FileExistsError` if the name is taken."""
    folders = missing_folders(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with _staged(target, data) as temporary:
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
        if target.read_bytes() != expected:
            raise OSError(0, "it changed meanwhile")
        os.replace(temporary, target)


def remove(target: Path, folders: int = 0) -> None:
    """Remove a file, and up to `folders` folders above it that this leaves empty."""
    target.unlink(missing_ok=True)
    _remove_empty_folders(target, folders)


def _remove_empty_folders(target: Path, folders: int) -> None:
    with suppress(OSError):
        for folder in target.parents[:folders]:
            folder.rmdir()


def missing_folders(target: Path) -> int:
    return sum(not folder.exists() for folder in target.parents)


def committed(root: Path, path: str) -> bytes | None:
    """A file as git's HEAD has it. `cat-file` runs no hook or filter, and is kept from fetching."""
    import subprocess

    command = ["git", "-c", "protocol.allow=never", "-c", "core.fsmonitor=false", "cat-file", "blob", f"HEAD:./{path}"]
    environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, capture_output=True, timeout=10
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    return None if done.returncode else done.stdout
