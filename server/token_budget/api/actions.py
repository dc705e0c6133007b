"""The edits on offer at a place in a file."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from token_budget.document.text import Place, Span
from token_budget.edits.action import Action, Cursor
from token_budget.edits.extract.places import MOVABLE
from token_budget.edits.menu import MENU
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.rules.engine import automatic_fixes_for, findings_in, fixes_for
from token_budget.rules.finding import Finding


class Offer(NamedTuple):
    action: Action
    finding: Finding | None = None  # that it fixes
    automatic: bool = False


def offers(project: Project, at: Place, *, asked: bool = True) -> list[Offer]:
    """Unless the user `asked`, the costly offers are made only on a heading or a selection."""
    found: dict[str, Offer] = {}
    for offer in chain(_fixes(project, at), _refactorings(project, at, asked=asked)):
        found.setdefault(offer.action.id, offer)
    return list(found.values())


def _fixes(project: Project, at: Place) -> Iterator[Offer]:
    for finding in findings_in(project, at.path):
        if finding.place.line <= at.end_line and at.line <= finding.place.end_line:
            yield from (Offer(action, finding) for action in fixes_for(project, finding))
            yield from (Offer(action, finding, automatic=True) for action in automatic_fixes_for(project, finding))


def _refactorings(project: Project, at: Place, *, asked: bool) -> Iterator[Offer]:
    document = project.document(at.path)
    if document and kind_of(project, at.path) in MOVABLE:
        span = Span(document.offset_at(at.line, at.column), document.offset_at(at.end_line, at.end_column))
        yield from (Offer(action) for actions in MENU for action in actions(project, Cursor(document, span, asked)))
