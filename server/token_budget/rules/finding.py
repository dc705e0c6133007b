"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from token_budget.document.text import Place
from token_budget.edits.action import Action
from token_budget.model.steps import Site
from token_budget.project.project import Project

Severity = Literal["info", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = ("info", "warning", "error")


class Finding(NamedTuple):
    place: Place
    message: str
    related: tuple[tuple[Place, str], ...] = ()
    subject: str = ""  # what it is about, in words that survive moved lines
    size: int = 0  # the figure that is too large, if there is one
    step: int = -1  # the step of its file that it is about, if it is about one
    advice: str = ""  # an edit to make next, which is left out where another tool would overwrite it
    lowered_to: Severity | None = None  # where it matters less than its rule's level says
    severity: Severity = "warning"  # the engine fills in these three
    rule: str = ""
    generator: str = ""  # the tool that will overwrite its file

    @property
    def site(self) -> Site:
        return Site(self.place.path, self.step)


def _nothing(*_: object) -> tuple[()]:
    return ()


class Rule(NamedTuple):
    """A rule checks each file, or the project as a whole, or both."""

    explanation: str
    severity: Severity
    check_file: Callable[[Project, str], Iterable[Finding]] = _nothing
    check_project: Callable[[Project], Iterable[Finding]] = _nothing
    fix: str = ""  # what the fixes do, for the manual
    fixes: Callable[[Project, Finding], Iterable[Action]] = _nothing  # those that need a person's choice
    automatic_fixes: Callable[[Project, Finding], Iterable[Action]] = _nothing  # those that `check --fix` makes
    is_quick: bool = False  # it needs no other file's steps, so an editor can show it before those are known
    checks_state: bool = False  # whether `check_file` has anything to say about a state file

    @property
    def checks_files(self) -> bool:
        return self.check_file is not _nothing

    @property
    def summary(self) -> str:
        return self.explanation.strip().partition("\n")[0]
