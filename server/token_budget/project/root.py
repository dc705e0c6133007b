"""Finding the project that a path belongs to."""

import os
from pathlib import Path

from token_budget.project.walk import SETTINGS_NAME, agent_folders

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
    for folder in folders:
        if folder.parent.name != "extensions" and any(os.path.exists(folder / name) for name in _MARKERS):
            return folder
    signed = [folder for folder in folders if _has_agent_files(folder)]
    if cwd in signed:
        return cwd
    if cwd and cwd in folders and (path == cwd or not signed):
        inside = [folder for folder in signed if agent_folders() & set(cwd.relative_to(folder).parts)]
        return inside[0] if inside else cwd
    if start == path and start in signed:
        return start
    return next(
        (folder for folder in reversed(signed) if not cwd or folder not in cwd.parents),
        cwd if cwd in folders else start,
    )
