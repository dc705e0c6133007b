"""What git knows of a project. No question takes a process for each file.

Only commands that run no hook and no filter are used, and they are kept from fetching.
"""

import os
import posixpath
import re
import shutil
import subprocess
import sys
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from token_budget.errors import Unreadable
from token_budget.files.disk import Disk, check_size, read_file
from token_budget.files.interface import Entries
from token_budget.files.paths import Location, is_outside

_LINK_MODE = b"120000"
_OPTIONS = ("-c", "protocol.allow=never", "-c", "core.fsmonitor=false")


def _command(*arguments: str) -> list[str]:
    """With git's full path: by its bare name, Windows would start a `git.exe` in the current folder."""
    name = "git.exe" if sys.platform == "win32" else "git"
    for folder in filter(os.path.isabs, os.get_exec_path()):
        if program := shutil.which(os.path.join(folder, name)):
            return [program, *_OPTIONS, *arguments]
    raise FileNotFoundError(name)


def _environment() -> dict[str, str]:
    return {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


def _git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Git's output; nothing if it is not installed, or fails."""
    try:
        done = subprocess.run(
            _command(*arguments), cwd=root, env=_environment(), input=given, capture_output=True, timeout=60
        )
    except (OSError, subprocess.TimeoutExpired):
        return b""
    return b"" if done.returncode else done.stdout


def repository_root(root: Path) -> Path | None:
    return next((folder for folder in (root, *root.parents) if os.path.exists(folder / ".git")), None)


def git_folder(root: Path) -> str:
    """Every commit, checkout and reset takes a lock in this folder, and so changes its stamp."""
    folder = (repository_root(root) or root) / ".git"
    with suppress(Unreadable):
        if pointer := read_file(folder):  # in a worktree or a submodule, the file says "gitdir: PATH"
            folder = folder.parent / os.fsdecode(pointer).removeprefix("gitdir:").strip()
    return str(folder)


def commit_of(root: Path, revision: str) -> str:
    """Empty if there is no such commit."""
    return _git(root, "rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}").decode().strip()


def merge_base(root: Path, one: str, other: str) -> str:
    """Of two commits; empty if they have none."""
    return _git(root, "merge-base", one, other).decode().strip()


def is_shallow(root: Path) -> bool:
    return _git(root, "rev-parse", "--is-shallow-repository").strip() == b"true"


def changed_files(root: Path, count: int) -> list[list[str]]:
    """For each of the last commits that is no merge, the files below `root` that it changed.

    The commit at which a shallow clone ends is left out, since it seems to add every file. Git marks it as grafted.
    """
    which = (f"--max-count={count}", "--no-merges", "HEAD", "--", *(["."] if repository_root(root) != root else []))
    form = ("-z", "--format=%x00%D", "--decorate-refs=none", "--name-only", "--relative", "--no-renames", "--root")
    log = os.fsdecode(_git(root, "log", "--no-show-signature", *form, *which))
    commits = re.findall(r"\0([^\0]*)\0\n?((?:[^\0]+\0)*)", log)
    return [names.split("\0")[:-1] for mark, names in commits if "grafted" not in mark]


def work_trees(root: Path) -> list[str]:
    """A folder, and the same folder in each other work tree of its repository."""
    below = root.relative_to(repository_root(root) or root)
    lines = os.fsdecode(_git(root, "worktree", "list", "--porcelain")).split("\n")
    others = (Path(line.removeprefix("worktree "), below) for line in lines if line.startswith("worktree "))
    return list(dict.fromkeys(map(str, (root, *others))))


def ignored(root: Path, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that the next commit would leave out. A tracked file is never among them."""
    answer = _git(root, "check-ignore", "-z", "--stdin", given=b"\0".join(map(os.fsencode, paths)))
    return set(map(os.fsdecode, filter(None, answer.split(b"\0"))))


def is_blob(object_id: bytes, data: bytes) -> bool:
    """Whether an object of git's has this content."""
    import hashlib  # slow to import

    digest = hashlib.new("sha1" if len(object_id) == 40 else "sha256", b"blob %d\0%b" % (len(data), data))
    return digest.hexdigest().encode() == object_id


class Revision:
    """The project's files as a commit has them, and what lies outside it as it is now. Close it after use."""

    ignores_case = False

    def __init__(self, location: Location, commit: str) -> None:
        self.location = location
        self._commit = commit
        self._disk = Disk(location.root)
        self.missing: list[str] = []  # files whose content a partial clone has not fetched

    @cached_property
    def _blobs(self) -> dict[str, tuple[bytes, bytes]]:
        """The mode and object id of each file."""
        lines = _git(self.location.root, "ls-tree", "-r", "-z", self._commit).split(b"\0")[:-1]
        rows = (line.split(b"\t", 1) for line in lines)
        return {os.fsdecode(path): (head[:6], head[12:]) for head, path in rows if head[7:11] == b"blob"}

    @cached_property
    def _folders(self) -> dict[str, Entries]:
        links = self.read_many(path for path, (mode, _) in self._blobs.items() if mode == _LINK_MODE)
        names: dict[str, tuple[set[str], set[str], dict[str, str]]] = {}
        for path in self._blobs:
            folder, name = posixpath.split(path)
            files, _, own_links = names.setdefault(folder, (set(), set(), {}))
            if path in links:
                own_links[name] = os.fsdecode(links[path])
            else:
                files.add(name)
            while folder:
                folder, name = posixpath.split(folder)
                names.setdefault(folder, (set(), set(), {}))[1].add(name)
        return {folder: Entries(frozenset(one[0]), frozenset(one[1]), one[2]) for folder, one in names.items()}

    @cached_property
    def _reader(self) -> "subprocess.Popen[bytes]":
        command, pipe = _command("cat-file", "--batch"), subprocess.PIPE
        root = self.location.root
        return subprocess.Popen(
            command, cwd=root, env=_environment(), stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )

    def close(self) -> None:
        if reader := self.__dict__.pop("_reader", None):
            reader.communicate()

    def _content(self, path: str) -> bytes | None:
        """Git answers with a line "ID blob SIZE" and the content, or with "ID missing"."""
        if path not in self._blobs or not (self._reader.stdin and self._reader.stdout):
            return None
        with suppress(OSError):
            self._reader.stdin.write(self._blobs[path][1] + b"\n")
            self._reader.stdin.flush()
        answer = self._reader.stdout.readline().split()
        if len(answer) != 3:
            self.missing.append(path)
            return None
        return self._reader.stdout.read(int(answer[2]) + 1)[:-1]

    def object_ids(self, paths: Iterable[str]) -> dict[str, bytes]:
        return {path: self._blobs[path][1] for path in paths if path in self._blobs}

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of those files that exist."""
        return {path: data for path in paths if (data := self._content(path)) is not None}

    def read(self, path: str) -> bytes | None:
        data = self._disk.read(path) if is_outside(path) else self._content(path)
        check_size(len(data or b""))
        return data

    def entries(self, folder: str) -> Entries | None:
        return self._disk.entries(folder) if is_outside(folder) else self._folders.get(folder)

    def stamp(self, path: str) -> Hashable:
        """A file has the same one in every commit that has its content."""
        return self._blobs.get(path, self._commit)
