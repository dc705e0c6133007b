"""An instruction file cannot be analysed: it is binary, not valid TOML, not readable, or past one of the hard limits.

The file is left out of all counts, and the rest of the project is checked as usual.
"""

from collections.abc import Iterator

from token_budget.document.text import Place
from token_budget.rules.finding import Finding, Rule
from token_budget.workspace.project import Project


def check(project: Project, path: str) -> Iterator[Finding]:
    if problem := project.problem(path):
        yield Finding(
            Place(path), f"{path} was not checked or counted: {problem}. Mend the file, or list it under `exclude`."
        )


RULE = Rule("unreadable-file", "warning", __doc__, check_file=check)
