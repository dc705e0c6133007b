"""The edits on offer at a place in a file."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from token_budget.document.text import Place, Span
from token_budget.edits import Action
from token_budget.edits.extract.move import MOVABLE, extract, why_not
from token_budget.edits.extract.parts import section_unit, selection_unit
from token_budget.edits.inline.restore import Pointer, inline, pointer_at
from token_budget.edits.isolate.wrap import isolate, pipeline_steps
from token_budget.edits.slim.actions import slim_action
from token_budget.edits.slim.plan import is_over, size_limit, size_of
from token_budget.model.resolve import display_name
from token_budget.project.discovery import kind_of
from token_budget.project.project import Project
from token_budget.rules.engine import findings_in, fixes_for
from token_budget.rules.finding import Finding
from token_budget.wording import shorten


class Offer(NamedTuple):
    kind: str  # fix, extract, inline or rewrite
    action: Action
    finding: Finding | None = None


def offers(project: Project, at: Place, *, asked: bool = True) -> list[Offer]:
    """Unless the user `asked`, the costly offers are made only on a heading or a selection."""
    found: dict[str, Offer] = {}
    for finding in findings_in(project, at.path):
        if finding.place.line <= at.end_line and at.line <= finding.place.end_line:
            for action in fixes_for(project, finding):
                title = action.title if action.title not in found else f"{action.title} (line {finding.place.line})"
                found.setdefault(title, Offer("fix", action._replace(title=title), finding))
    if project.document(at.path) and kind_of(project, at.path) in MOVABLE:
        for offer in _refactorings(project, at, asked):
            found.setdefault(offer.action.title, offer)
    return list(found.values())


def _refactorings(project: Project, at: Place, asked: bool) -> Iterator[Offer]:
    path, document = at.path, project.require(at.path)
    span = Span(document.offset_at(at.line, at.column), document.offset_at(at.end_line, at.end_column))
    selected = span.start >= 0 and len(document.slice(span).strip()) > 1  # Helix's cursor is a selection of one
    section = document.section_at(span.start)
    if span.start >= 0 and (
        found := pointer_at(project, path, span.start) or _pointer_under_heading(project, path, span.start)
    ):
        yield Offer(
            "inline", Action(f"Inline {found.reference.path.rpartition('/')[2]}", partial(inline, project, path, found))
        )
    on_heading = section is not None and span.end <= section.heading.end + 1
    if not (asked or selected or on_heading):
        return
    units = [selection_unit(document, span)] if selected and not on_heading else []
    if section and (not units or at.line == at.end_line):
        units.append(section_unit(document, section))
    for unit in units:
        if not why_not(project, path, unit):
            what = f"“{shorten(unit.title, 50)}”" if unit.head else "the selected lines"
            yield Offer("extract", Action(f"Extract {what} to a reference", partial(extract, project, path, [unit])))
    calls = pipeline_steps(project, path) if selected else []
    chosen = [call for call in calls if span.overlaps(call.span)]
    if chosen and len(calls) > 1 and not any(call.step.subagent for call in chosen):
        names = [display_name(project, call.step.target) for call in chosen]
        yield Offer(
            "rewrite", Action(f"Isolate {' and '.join(names)} in a subagent", partial(isolate, project, path, names))
        )
    if asked and is_over(size_of(project, path), size_limit(project, path)):
        yield from (Offer("rewrite", action) for action in slim_action(project, path))


def _pointer_under_heading(project: Project, path: str, offset: int) -> Pointer | None:
    document = project.require(path)
    section = document.section_at(offset)
    on_heading = section and offset <= section.heading.end
    return (
        pointer_at(project, path, min(section.heading.end + 2, len(document.body))) if section and on_heading else None
    )
