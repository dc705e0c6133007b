"""What a rule is, and what it reports."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from token_budget.document.text import Place
from token_budget.edits import Action
from token_budget.project.project import Project

SEVERITIES = ("info", "warning", "error")


class Finding(NamedTuple):
    place: Place
    message: str
    related: tuple[tuple[Place, str], ...] = ()
    subject: str = ""  # what it is about, in words that survive moved lines
    size: int = 0  # the figure that is too large, if there is one
    data: Any = None  # for the rule's fixes
    severity: str = ""  # the rule's own unless set
    rule: str = ""


def _nothing(*_: object) -> tuple[()]:
    return ()


class Rule(NamedTuple):
    """A rule checks each file, or the project as a whole, or both."""

    id: str
    severity: str
    explanation: str
    check_file: Callable[[Project, str], Iterable[Finding]] = _nothing
    check_project: Callable[[Project], Iterable[Finding]] = _nothing
    fixes: Callable[[Project, Finding], Iterable[Action]] = _nothing
