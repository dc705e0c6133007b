"""Opening a project on disk."""

import os
from collections.abc import Sequence
from pathlib import Path

from token_budget.files.change import Checked
from token_budget.files.disk import Disk, locate
from token_budget.files.transaction import apply
from token_budget.project.project import Project
from token_budget.project.settings_layers import Setting, from_environment
from token_budget.rules import RULE_IDS


def open_project(root: Path, overrides: Sequence[Setting] = (), *, single_files: bool = False) -> Project:
    return Project(Disk(root), RULE_IDS, with_environment(overrides), single_files=single_files)


def with_environment(overrides: Sequence[Setting]) -> list[Setting]:
    """The settings that lie over those of the project's files."""
    return [*from_environment(os.environ), *overrides]


def path_in(project: Project, typed: str | Path) -> str:
    """The project's one name for a path from a command line or an editor, whether the file exists or not."""
    path = locate(project.location, typed)
    return project.real(path) or path


def write(project: Project, change: Checked) -> None:
    """Make a change on disk, and look at the result."""
    try:
        apply(project.location, change)
    finally:
        project.refresh()
