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
from typing import NamedTuple

from token_budget.errors import Unreadable
from token_budget.files.disk import Disk, check_size, read_file
from token_budget.files.interface import Entries
from token_budget.files.paths import Location, folders_down_to, is_outside, join

_LINK_MODE, _SUBMODULE_MODE = b"120000", b"160000"
_TREE_ROW = re.compile(rb"(\d+) \w+ (\w+)\t([^\0]+)\0")  # "MODE TYPE ID\tPATH"
_INDEX_ROW = re.compile(rb"(\S) \d+ (\w+) \d\t([^\0]+)\0[^\0]*?size: (\d+)")  # "TAG MODE ID STAGE\tPATH", then figures
_MOST_LINKS = 40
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


def _run(root: Path, *arguments: str, given: bytes = b"") -> "subprocess.CompletedProcess[bytes]":
    try:
        command = _command(*arguments)
        return subprocess.run(command, cwd=root, env=_environment(), input=given, capture_output=True, timeout=60)
    except (OSError, subprocess.TimeoutExpired):
        return subprocess.CompletedProcess(arguments, 1, b"", b"it is not installed, or does not answer.")


def _git(root: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Git's output; nothing if it is not installed, or fails."""
    done = _run(root, *arguments, given=given)
    return b"" if done.returncode else done.stdout


def objection(root: Path) -> str:
    """Why git does not open this repository, in its own words; empty if it does."""
    done = _run(root, "rev-parse", "--git-dir")
    return " ".join(done.stderr.decode(errors="replace").removeprefix("fatal:").split()) if done.returncode else ""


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


def files_holding(root: Path, texts: Iterable[str]) -> list[str]:
    """The tracked files in which any of these texts stands."""
    answer = _git(root, "grep", "-z", "-l", "-I", "-F", *(word for text in texts for word in ("-e", text)))
    return list(map(os.fsdecode, answer.split(b"\0")[:-1]))


def all_ignored(root: Path) -> set[str]:
    """A folder stands for all that it holds."""
    answer = _git(root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    return {join(os.fsdecode(path)) for path in answer.split(b"\0")[:-1]}


def converted(root: Path, paths: Iterable[str]) -> set[str]:
    """Those of `paths` that git changes on their way to the work tree, by more than their line ends."""
    given, attributes = b"\0".join(map(os.fsencode, paths)), ("filter", "ident", "working-tree-encoding")
    fields = _git(root, "check-attr", "-z", "--stdin", *attributes, given=given).split(b"\0")
    values = zip(fields[::3], fields[2::3], strict=False)
    return {os.fsdecode(path) for path, value in values if value not in (b"unspecified", b"unset")}


def is_blob(object_id: bytes, data: bytes) -> bool:
    """Whether an object of git's has this content."""
    import hashlib  # slow to import

    digest = hashlib.new("sha1" if len(object_id) == 40 else "sha256", b"blob %d\0%b" % (len(data), data))
    return digest.hexdigest().encode() == object_id


class Stored(NamedTuple):
    """A file, a link or a submodule, as a commit or the index has it."""

    mode: bytes
    object_id: bytes


class Noted(NamedTuple):
    """What the index says of a file."""

    object_id: bytes
    is_skipped: bool  # git does not look at it in the work tree, as outside a sparse checkout
    size: int  # in the work tree, when git last wrote or read it


def index(root: Path) -> dict[str, Noted]:
    rows = _INDEX_ROW.findall(_git(root, "ls-files", "-z", "-v", "--stage", "--debug"))
    return {os.fsdecode(path): Noted(object_id, tag not in b"HM", int(size)) for tag, object_id, path, size in rows}


class Revision:
    """The project's files as a commit has them, and what lies outside it as it is now. Close it after use."""

    def __init__(self, location: Location, commit: str) -> None:
        self.location = location
        self._commit = commit
        self._disk = Disk(location.root)
        self._opened: dict[str, Revision | Disk] = {}  # the submodules
        self.missing: list[str] = []  # files whose content a partial clone has not fetched

    @property
    def ignores_case(self) -> bool:
        return self._disk.ignores_case

    @cached_property
    def _stored(self) -> dict[str, Stored]:
        rows = _TREE_ROW.findall(_git(self.location.root, "ls-tree", "-r", "-z", self._commit))
        return {os.fsdecode(path): Stored(mode, object_id) for mode, object_id, path in rows}

    @cached_property
    def _submodules(self) -> list[str]:
        return [path for path, stored in self._stored.items() if stored.mode == _SUBMODULE_MODE]

    @cached_property
    def _folders(self) -> dict[str, Entries]:
        names: dict[str, tuple[set[str], set[str], dict[str, str]]] = {}
        for path, stored in self._stored.items():
            folder, _, name = path.rpartition("/")
            is_new = folder not in names
            files, folders, links = names.setdefault(folder, (set(), set(), {}))
            if stored.mode == _LINK_MODE and (target := self._target(path)):
                links[name] = target
            else:
                (folders if stored.mode == _SUBMODULE_MODE else files).add(name)
            while folder and is_new:
                folder, _, name = folder.rpartition("/")
                is_new = folder not in names
                names.setdefault(folder, (set(), set(), {}))[1].add(name)
        return {folder: Entries(frozenset(one[0]), frozenset(one[1]), one[2]) for folder, one in names.items()}

    def _target(self, path: str) -> str:
        """Empty for all but a link."""
        is_link = path in self._stored and self._stored[path].mode == _LINK_MODE
        return os.fsdecode(self._blob(path) or b"") if is_link else ""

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
        for inner in self._opened.values():
            if isinstance(inner, Revision):
                inner.close()

    def _blob(self, path: str) -> bytes | None:
        """Git answers with a line "ID blob SIZE" and the content, or with "ID missing"."""
        if not self.has(path) or not (self._reader.stdin and self._reader.stdout):
            return None
        with suppress(OSError):
            self._reader.stdin.write(self._stored[path].object_id + b"\n")
            self._reader.stdin.flush()
        answer = self._reader.stdout.readline().split()
        if len(answer) != 3:
            self.missing.append(path)
            return None
        return self._reader.stdout.read(int(answer[2]) + 1)[:-1]

    def has(self, path: str) -> bool:
        """Whether the commit itself holds this file."""
        return path in self._stored and self._stored[path].mode != _SUBMODULE_MODE

    def object_ids(self, paths: Iterable[str]) -> dict[str, bytes]:
        return {path: self._stored[path].object_id for path in paths if self.has(path)}

    def read_many(self, paths: Iterable[str]) -> dict[str, bytes]:
        """The content of those files that exist."""
        return {path: data for path in paths if (data := self._blob(path)) is not None}

    def _holder(self, path: str) -> "tuple[Revision | Disk, str] | None":
        """Who knows a path that this commit does not, and its name there."""
        if is_outside(path):
            return self._disk, path
        folder = next((one for one in self._submodules if f"{path}/".startswith(f"{one}/")), None)
        if folder is None:
            return None
        if folder not in self._opened:
            self._opened[folder] = self._submodule(folder)
        return self._opened[folder], path[len(folder) + 1 :]

    def _submodule(self, folder: str) -> "Revision | Disk":
        """It counts as it is now, unless its commit has been fetched."""
        root, commit = self.location.root / folder, self._stored[folder].object_id.decode()
        if not (os.path.exists(root / ".git") and commit_of(root, commit)):
            return Disk(root)
        inner = type(self)(self.location._replace(root=root), commit)
        inner.missing = self.missing
        return inner

    def read(self, path: str) -> bytes | None:
        holder = self._holder(path := self._past_links(path))
        data = holder[0].read(holder[1]) if holder else self._own_content(path)
        check_size(len(data or b""))
        return data

    def _past_links(self, path: str) -> str:
        for _ in range(_MOST_LINKS):
            link = next(filter(self._target, folders_down_to(path)), None)
            if link is None:
                break
            folder = self.location.absolute(posixpath.dirname(link))
            path = self.location.name_of(os.path.join(folder, self._target(link) + path[len(link) :]))
        return path

    def _own_content(self, path: str) -> bytes | None:
        return self._blob(path)

    def entries(self, folder: str) -> Entries | None:
        holder = self._holder(folder)
        return holder[0].entries(holder[1]) if holder else self._own_entries(folder)

    def _own_entries(self, folder: str) -> Entries | None:
        """`.git` is among them, since it tells a submodule from a plain folder."""
        found = self._folders.get(folder)
        if found and not folder and os.path.exists(self.location.root / ".git"):
            return found._replace(files=found.files | {".git"})
        return found

    def stamp(self, path: str) -> Hashable:
        """A file has the same one in every commit that has its content."""
        holder = self._holder(path)
        return holder[0].stamp(holder[1]) if holder else self._stored.get(path, self._commit)
