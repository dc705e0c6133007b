"""Finding the project that a path belongs to."""

import os
from pathlib import Path

from token_budget.agents import agent_folders

SETTINGS_NAME = "token-budget-config.yml"

_MARKERS = (SETTINGS_NAME, ".git", ".specify")
_MEMORY = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


def _has_agent_files(folder: Path) -> bool:
    return any(os.path.exists(folder / name) for name in (*_MEMORY, *agent_folders()))


def is_project(folder: Path) -> bool:
    """Whether a folder is worth searching, unlike the home folder or wherever a stray file lies."""
    marked = _has_agent_files(folder) or any(os.path.exists(folder / name) for name in _MARKERS)
    return marked and folder not in (folder.parent, Path(os.path.expanduser("~")))


def find_root(path: Path, cwd: Path | None = None) -> Path:
    """The nearest folder with settings, `.git` or `.specify`; failing that, the one that holds the agents' files."""
    path = Path(os.path.abspath(path))
    start = path if path.is_dir() else path.parent
    home = Path(os.path.expanduser("~"))
    folders = [folder for folder in (start, *start.parents) if folder not in (home, folder.parent) or folder == cwd]
    if marked := next(filter(_is_marked, folders), None):
        return marked
    signed = list(filter(_has_agent_files, folders))
    if cwd and cwd in folders and (cwd in signed or path == cwd or not signed):
        return _around_agent_folder(cwd, signed)
    if path in signed:
        return path
    outermost = (folder for folder in reversed(signed) if not cwd or folder not in cwd.parents)
    return next(outermost, cwd if cwd and cwd in folders else start)


def _is_marked(folder: Path) -> bool:
    """Spec Kit's `extensions/token-budget/` has settings, and is no project."""
    return folder.parent.name != "extensions" and any(os.path.exists(folder / name) for name in _MARKERS)


def _around_agent_folder(cwd: Path, signed: list[Path]) -> Path:
    """From inside `.claude/commands/`, the folder that holds `.claude/`; from anywhere else, the folder itself."""
    holders = (folder for folder in signed if folder in cwd.parents)
    inside = (folder for folder in holders if agent_folders() & set(cwd.relative_to(folder).parts))
    return cwd if cwd in signed else next(inside, cwd)
