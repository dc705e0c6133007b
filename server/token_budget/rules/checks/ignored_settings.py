"""The settings file at the root is ignored, because the Spec Kit extension's folder has one too.

`.specify/extensions/token-budget/token-budget-config.yml` wins as a whole. Move the keys that you want into it, and
delete the other file.
"""

from collections.abc import Iterator

from token_budget.document.text import Place
from token_budget.project.project import Project
from token_budget.project.settings_layers import EXTENSION_FILE, ROOT_FILE
from token_budget.rules.finding import Finding, Rule


def check(project: Project) -> Iterator[Finding]:
    if project.real(ROOT_FILE) and project.real(EXTENSION_FILE) not in (None, project.real(ROOT_FILE)):
        yield Finding(
            Place(ROOT_FILE, end_line=2),
            f"These settings are ignored, because {EXTENSION_FILE} exists. Move them there.",
            ((Place(EXTENSION_FILE), "In use"),),
        )


RULE = Rule(__doc__, "warning", check_project=check)
