"""What git knows of a project. No question takes a process for each file.

Only commands that run no hook and no filter are used, and they are kept from fetching.
"""

import os
import posixpath
import subprocess
from collections.abc import Hashable, Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from token_budget.errors import Unreadable
from token_budget.files.disk import check_size, read_file
from token_budget.files.interface import Entries
from token_budget.files.paths import Location

_LINK_MODE = b"120000"


def _git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Git's output; nothing if it is not installed, or fails."""
    command = ["git", "-c", "protocol.allow=never", "-c", "core.fsmonitor=false", *arguments]
    environment = {**os.environ, "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
    try:
        done = subprocess.run(command, cwd=root, env=environment, input=given, capture_output=True, timeout=60)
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


def ignored(root: Path, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that the next commit would leave out. A tracked file is never among them."""
    answer = _git(root, "check-ignore", "-z", "--stdin", given=b"\0".join(map(os.fsencode, paths)))
    return set(map(os.fsdecode, filter(None, answer.split(b"\0"))))


class Revision:
    """The project's files as a commit has them."""

    ignores_case = False

    def __init__(self, location: Location, commit: str) -> None:
        self.location = location
        self._commit = commit
        self._contents: dict[bytes, bytes] = {}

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

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of those files that exist, by one process. `read` then has them at hand."""
        ids = {path: self._blobs[path][1] for path in paths if path in self._blobs}
        if missing := {*ids.values()} - self._contents.keys():
            self._contents |= _split_batch(_git(self.location.root, "cat-file", "--batch", given=b"\n".join(missing)))
        return {path: self._contents[id_] for path, id_ in ids.items() if id_ in self._contents}

    def read(self, path: str) -> bytes | None:
        data = self.read_many([path]).get(path)
        check_size(len(data or b""))
        return data

    def entries(self, folder: str) -> Entries | None:
        return self._folders.get(folder)

    def stamp(self, path: str) -> Hashable:
        return self._commit


def _split_batch(output: bytes) -> dict[bytes, bytes]:
    """Each object is a line "ID blob SIZE" and its content, or a line "ID missing"."""
    contents, at = {}, 0
    while (line_end := output.find(b"\n", at)) >= 0:
        id_, *description = output[at:line_end].split()
        at = line_end + 1
        if len(description) == 2:
            end = at + int(description[1])
            contents[id_], at = output[at:end], end + 1
    return contents
