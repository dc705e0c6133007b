"""Listing a project's files.

Git-ignored folders are skipped, but not an agent's own, and ignored files are listed: agents load `CLAUDE.local.md`
and an ignored `.claude/` all the same. Git itself is not run, since a repository's configuration can name programs.
"""

import os
import re
from functools import cache
from typing import NamedTuple

from token_budget.agents import profiles
from token_budget.project.globs import gitignore_style

SETTINGS_NAME = "token-budget-config.yml"

_VENDORED = frozenset(
    {".git", ".hg", ".svn", "node_modules", "vendor", "vendored", "third_party", "third-party", "site-packages"}
    | {".venv", "venv", ".tox", "__pycache__", ".worktrees", "bower_components"}
)
_DEEPEST = 64

_IgnoreRules = tuple[tuple[int, re.Pattern[str], re.Pattern[str] | None], ...]


class Listing(NamedTuple):
    files: list[str]
    folders: list[str]
    unlisted: list[str]  # folders that were not entered
    links: set[str]  # to a file or a folder


class Index(NamedTuple):
    """Answers from a listing what would otherwise take a call to the file system."""

    plain_files: frozenset[str]  # with no link on the way to them
    names: frozenset[str]  # of the files, in lower case
    unlisted_names: frozenset[str]

    @staticmethod
    def of(listing: Listing) -> "Index":
        linked = tuple(link + "/" for link in listing.links)
        plain = [path for path in listing.files if not (path + "/").startswith(linked)] if linked else listing.files
        names, unlisted = (
            frozenset([path.rpartition("/")[2].lower() for path in paths])
            for paths in (listing.files, listing.unlisted)
        )
        return Index(frozenset(plain), names, unlisted)

    def may_hold(self, written: str) -> bool:
        """False only if a path, written in a listed file, leads to no file from any folder."""
        *folders, name = written.lower().replace("\\", "/").split("/")
        return name in self.names or not self.unlisted_names.isdisjoint(folders)


@cache
def agent_folders() -> frozenset[str]:
    """`.claude`, `.agents` and the like."""
    signs = (sign for profile in profiles().values() for sign in profile.signs)
    return frozenset({".specify"} | {sign.partition("/")[0] for sign in signs if "/" in sign})


def walk(root: str) -> Listing:
    listing = Listing([], [], [], set())
    _visit(root, "", (), listing, in_agent_folder=False, links=(os.path.realpath(root),))
    listing.files.sort()
    listing.folders.sort()
    listing.unlisted.sort()
    return listing


def _visit(
    folder: str, prefix: str, ignores: _IgnoreRules, listing: Listing, *, in_agent_folder: bool, links: tuple[str, ...]
) -> None:
    try:
        with os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
    except OSError:
        entries = None
    if entries is None or (prefix and _is_another_project(entries, in_agent_folder)):
        listing.unlisted.append(prefix.rstrip("/"))
        return
    listing.folders.append(prefix.rstrip("/"))
    if ".gitignore" in entries:
        ignores = (*ignores, (len(prefix), *_ignore_patterns(entries[".gitignore"].path)))
    for name, entry in entries.items():
        try:
            is_folder = entry.is_dir()
        except OSError:
            is_folder = False
        if is_link := entry.is_symlink():
            listing.links.add(prefix + name)
        if not is_folder:
            listing.files.append(prefix + name)
            continue
        own = in_agent_folder or name in agent_folders()
        skipped = name in _VENDORED or (in_agent_folder and name == "worktrees") or prefix.count("/") >= _DEEPEST
        skipped = skipped or (not own and _is_ignored(prefix + name, ignores))
        followed = links
        if is_link and not skipped:
            target = os.path.realpath(entry.path)
            above = os.path.join(os.path.realpath(folder), "").startswith(os.path.join(target, ""))
            skipped = (
                not (own or name in ("skills", "commands", "agents")) or above or target in links or len(links) > 3
            )
            followed = (*links, target)
        if skipped:
            listing.unlisted.append(prefix + name)
        else:
            _visit(entry.path, f"{prefix}{name}/", ignores, listing, in_agent_folder=own, links=followed)


def _is_another_project(entries: dict[str, os.DirEntry[str]], in_agent_folder: bool) -> bool:
    """A worktree, a submodule, a virtual environment or a folder with its own settings. A cloned skill is not."""
    if in_agent_folder:
        return ".git" in entries and "SKILL.md" not in entries and not agent_folders().isdisjoint(entries)
    return ".git" in entries or "pyvenv.cfg" in entries or SETTINGS_NAME in entries


def _ignore_patterns(path: str) -> tuple[re.Pattern[str], re.Pattern[str] | None]:
    """What a `.gitignore` ignores, and what it takes back."""
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            lines = [line.strip() for line in file.read(1 << 18).splitlines()]
    except OSError:
        lines = []
    ignored = [gitignore_style(line) for line in lines if line and line[0] not in "#!"]
    kept = [gitignore_style(line[1:]) for line in lines if line.startswith("!")]
    return re.compile("|".join(ignored) or "(?!)"), re.compile("|".join(kept)) if kept else None


def _is_ignored(folder: str, ignores: _IgnoreRules) -> bool:
    for depth, ignored, kept in reversed(ignores):
        if kept and kept.fullmatch(folder, depth):
            return False
        if ignored.fullmatch(folder, depth):
            return True
    return False
