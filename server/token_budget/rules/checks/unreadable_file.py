"""An instruction file cannot be analysed: it is binary, not valid TOML, not readable, or past one of the hard limits.

The file is left out of all counts, and the rest of the project is checked as usual. In a file with
5,000 file names or command names, only the reads and calls after those are left out.
"""

from collections.abc import Iterator

from token_budget import bounds
from token_budget.document.text import Place
from token_budget.model.instruction_files import gives_orders
from token_budget.model.steps import named_commands
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule


def _names_in(project: Project, path: str) -> int:
    return max(len(project.require(path).paths), len(named_commands(project, path)))


def check(project: Project, path: str) -> Iterator[Finding]:
    if problem := project.problem(path):
        yield Finding(
            Place(path), f"{path} was not checked or counted: {problem}. Mend the file, or list it under `exclude`."
        )
    elif gives_orders(project, path) and _names_in(project, path) >= bounds.NAMES:
        message = f"Only the first {bounds.NAMES:,} file names and command names here are analysed. Split the file."
        yield Finding(Place(path), message, subject="names")


RULE = Rule(__doc__, "warning", check_file=check, checks_state=True)
