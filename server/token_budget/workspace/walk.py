"""Listing a project's files.

Git-ignored folders are skipped, but not an agent's own, and ignored files are listed: agents load `CLAUDE.local.md`
and an ignored `.claude/` all the same. Git itself is not run, since a repository's configuration can name programs.
"""

import os
import re
from functools import cache
from typing import NamedTuple

from token_budget.agents import profiles
from token_budget.workspace.globs import gitignore_style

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


@cache
def agent_folders() -> frozenset[str]:
    """`.claude`, `.agents` and the like."""
    signs = (sign for profile in profiles().values() for sign in profile.signs)
    return frozenset({".specify"} | {sign.partition("/")[0] for sign in signs if "/" in sign})


def walk(root: str) -> Listing:
    listing = Listing([], [])
    _visit(root, "", (), listing, in_agent_folder=False, links=(os.path.realpath(root),))
    listing.files.sort()
    listing.folders.sort()
    return listing


def _visit(
    folder: str, prefix: str, ignores: _IgnoreRules, listing: Listing, *, in_agent_folder: bool, links: tuple[str, ...]
) -> None:
    try:
        with os.scandir(folder) as scan:
            entries = {entry.name: entry for entry in scan}
    except OSError:
        return
    if prefix and _is_another_project(entries, in_agent_folder):
        return
    listing.folders.append(prefix.rstrip("/"))
    if ".gitignore" in entries:
        ignores = (*ignores, (len(prefix), *_ignore_patterns(entries[".gitignore"].path)))
    for name, entry in entries.items():
        try:
            is_folder = entry.is_dir()
        except OSError:
            is_folder = False
        if not is_folder:
            listing.files.append(prefix + name)
            continue
        own = in_agent_folder or name in agent_folders()
        if name in _VENDORED or (in_agent_folder and name == "worktrees") or prefix.count("/") >= _DEEPEST:
            continue
        if not own and _is_ignored(prefix + name, ignores):
            continue
        followed = links
        if entry.is_symlink():
            target = os.path.realpath(entry.path)
            above = os.path.join(os.path.realpath(folder), "").startswith(os.path.join(target, ""))
            if not (own or name in ("skills", "commands", "agents")) or above or target in links or len(links) > 3:
                continue
            followed = (*links, target)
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
