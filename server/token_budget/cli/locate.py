"""From the command line's arguments to a project and its files."""

import os
from argparse import Namespace
from pathlib import Path

from token_budget.api.projects import open_project, path_in
from token_budget.api.requests import SectionRequest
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


def section_request(arguments: Namespace) -> tuple[Project, SectionRequest]:
    file, section = split_section(arguments.file, Path())
    project = project_around(arguments, file)
    return project, SectionRequest(path_in(project, file), section)
