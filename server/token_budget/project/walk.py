"""Finding a project's folders.

Git-ignored folders are skipped, but not an agent's own, and ignored files are listed: agents load `CLAUDE.local.md`
and an ignored `.claude/` all the same.
"""

import posixpath
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from token_budget.agents import agent_folders
from token_budget.document.encoding import normalise
from token_budget.files.interface import NO_NAMES, Entries
from token_budget.files.paths import folders_down_to, join
from token_budget.files.root import SETTINGS_NAME
from token_budget.project import gitignore
from token_budget.project.globs import exact
from token_budget.project.memo import query, stable_query
from token_budget.project.project import Project

_VENDORED = frozenset(
    {".git", ".hg", ".svn", "node_modules", "vendor", "vendored", "third_party", "third-party", "site-packages"}
    | {".venv", "venv", ".tox", "__pycache__", ".worktrees", "bower_components"}
)
_SIGNS_OF_A_PROJECT = (".git", "pyvenv.cfg", SETTINGS_NAME)
_OFTEN_LINKED = ("skills", "commands", "agents")
_DEEPEST = 64
_MOST_LINKS = 3  # on the way to one file


class Tree(NamedTuple):
    """Paths as they were found, which may lead through links. It holds no plain file, so a new one leaves it alone."""

    folders: list[str]
    skipped: list[str]  # folders that were not entered
    links: list[str]
    real: dict[str, str]  # for each folder, where it really is


class _Folder(NamedTuple):
    path: str
    real: str
    ignore_files: tuple[gitignore.IgnoreFile, ...] = ()
    is_agents: bool = False  # an agent's own folder, or below one
    links: tuple[str, ...] = ()  # the targets of those on the way here


@query
def tree(project: Project) -> Tree:
    if project.single_files:
        return Tree([""], [], [], {"": ""})
    found, pending = Tree([], [], [], {}), [_Folder("", "")]
    while pending:
        folder = pending.pop()
        entries = _layout(project, folder.real)
        if entries is None or (folder.path and _is_another_project(entries, folder)):
            found.skipped.append(folder.path)
        else:
            found.real[folder.path] = folder.real
            pending += _enter(project, folder, entries, found) if entries.folders or entries.links else ()
    return Tree(sorted(found.real), sorted(found.skipped), sorted(found.links), found.real)


@stable_query
def _layout(project: Project, folder: str) -> Entries | None:
    """A folder's entries, without the files that have no say in the search."""
    entries = project.entries(folder)
    return entries and Entries(entries.files & _deciding_names() or NO_NAMES, entries.folders, entries.links)


@cache
def _deciding_names() -> frozenset[str]:
    return agent_folders() | {".gitignore", "SKILL.md", *_SIGNS_OF_A_PROJECT}


def _enter(project: Project, folder: _Folder, entries: Entries, found: Tree) -> list[_Folder]:
    """Note a folder's links, and return the subfolders to enter."""
    prefix = folder.path + "/" if folder.path else ""
    linked = {name: project.real_folder(join(folder.real, name)) for name in entries.links}
    found.links.extend(prefix + name for name in linked)
    subfolders = {name: f"{folder.real}/{name}" if folder.real else name for name in entries.folders}
    subfolders |= {name: target for name, target in linked.items() if target is not None}
    ignore_files = folder.ignore_files
    if subfolders and ".gitignore" in entries.files:
        ignore_files += (gitignore.IgnoreFile(prefix, _ignore_lines(project, join(folder.real, ".gitignore"))),)
    entered = []
    for name, real in subfolders.items():
        links = (*folder.links, real) if name in linked else folder.links
        child = _Folder(prefix + name, real, ignore_files, folder.is_agents or name in agent_folders(), links)
        if _is_searched(child, name) and (name not in linked or _is_followed(folder, child, name)):
            entered.append(child)
        else:
            found.skipped.append(child.path)
    return entered


@query
def _ignore_lines(project: Project, path: str) -> list[gitignore.Line]:
    return gitignore.parse(normalise(project.saved_text(path) or ""))


def _is_searched(folder: _Folder, name: str) -> bool:
    if name in _VENDORED or folder.path.count("/") >= _DEEPEST:
        return False
    return name != "worktrees" if folder.is_agents else not gitignore.is_ignored(folder.path, folder.ignore_files)


def _is_followed(parent: _Folder, link: _Folder, name: str) -> bool:
    """Links to folders are followed where people keep instructions behind them, and never in a circle."""
    leads_up = not link.real or (parent.real + "/").startswith(link.real + "/")
    is_circle = leads_up or link.real in parent.links or len(link.links) > _MOST_LINKS
    return (link.is_agents or name in _OFTEN_LINKED) and not is_circle


def _is_another_project(entries: Entries, folder: _Folder) -> bool:
    """A worktree, a submodule, a virtual environment or a folder with its own settings. A cloned skill is not."""
    if folder.is_agents:
        return entries.has(".git") and not entries.has("SKILL.md") and any(map(entries.has, agent_folders()))
    return any(map(entries.has, _SIGNS_OF_A_PROJECT))


def may_be_elsewhere(project: Project, path: str) -> bool:
    """Whether other machines may have what is missing here: ignored files, a submodule, a dependency."""
    ignore_files: tuple[gitignore.IgnoreFile, ...] = ()
    for folder, below in pairwise(folders_down_to(path)):
        prefix = folder + "/" if folder else ""
        if project.real(prefix + ".gitignore"):
            ignore_files += (gitignore.IgnoreFile(prefix, _ignore_lines(project, prefix + ".gitignore")),)
        is_skipped = below in _skipped(project) or posixpath.basename(below) in _VENDORED
        if is_skipped or gitignore.is_ignored(below, ignore_files) or _is_empty(project, below):
            return True
    return not project.is_folder(path) and gitignore.names_something_in(path, ignore_files)


@stable_query
def _skipped(project: Project) -> frozenset[str]:
    return frozenset(tree(project).skipped)


@stable_query
def _is_empty(project: Project, folder: str) -> bool:
    """As a submodule is before it is fetched."""
    real = project.real_folder(folder)
    return real is not None and not any(project.entries(real) or ())


def files_below(project: Project, folder: str, depth: int = 8) -> list[str]:
    """For a folder that `tree` does not hold, such as one of the user's own."""
    real = project.real_folder(folder) if depth else None
    entries = None if real is None else project.entries(real)
    if entries is None:
        return []
    found = [join(folder, name) for name in entries.files]
    for name in {*entries.folders, *entries.links} - _VENDORED:
        path = join(folder, name)
        found += [path] if project.real(path) else files_below(project, path, depth - 1)
    return sorted(found)


def glob_outside(project: Project, folder: str, glob: str) -> list[str]:
    """The files that match a glob below a folder that is not part of the project."""
    fixed = posixpath.dirname(glob.partition("*")[0].partition("{")[0])
    found = files_below(project, join(folder, fixed)) if fixed else []
    return [path for path in found if exact((glob,)).fullmatch(path, len(folder) + 1)]
