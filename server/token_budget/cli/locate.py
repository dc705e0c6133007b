"""From the command line's arguments to a project and its files."""

import os
from argparse import Namespace
from functools import partial
from pathlib import Path

from token_budget.api.projects import open_project, path_in
from token_budget.api.requests import R, parse_with_paths
from token_budget.api.section_name import split_section
from token_budget.errors import UserError
from token_budget.files.root import find_root
from token_budget.project.project import Project
from token_budget.project.settings_layers import from_text


def root_of(path: str) -> Path:
    if not os.path.lexists(path):
        raise UserError(f"{path}: no such file or folder.")
    return find_root(Path(path), Path.cwd())


def project_around(arguments: Namespace, path: str = ".") -> Project:
    pairs = [setting.partition("=") for setting in arguments.set]
    project = open_project(root_of(path), [from_text(key, value, "--set") for key, _, value in pairs])
    if problems := project.layered_settings().problems:
        raise UserError(*map(str, problems))
    return project


def project_and_request(arguments: Namespace, request: type[R]) -> tuple[Project, R]:
    """The project is the one around the request's `file` or `cwd`, or else around the current folder."""
    values = dict(vars(arguments))
    if values.get("file") and hasattr(request, "section"):
        values |= split_section(arguments.file, Path())
    place = next((values[key] for key in ("file", "cwd") if values.get(key) is not None), ".")
    project = project_around(arguments, place)
    return project, parse_with_paths(request, values, partial(path_in, project))
