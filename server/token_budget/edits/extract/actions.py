"""Where Extract is offered."""

from collections.abc import Iterator
from functools import partial

from token_budget.edits.action import Action, Cursor, Group
from token_budget.edits.extract.move import extract, why_not
from token_budget.edits.extract.parts import Unit, section_unit, selection_unit
from token_budget.project.project import Project
from token_budget.wording import shorten


def extract_action(project: Project, path: str, part: Unit) -> Iterator[Action]:
    if not why_not(project, path, part):
        what = f"“{shorten(part.title, 50)}”" if part.head else "the selected lines"
        make = partial(extract, project, path, [part])
        yield Action(
            f"extract:{part.span.start}-{part.span.end}", f"Extract {what} to a reference", make, Group.EXTRACT
        )


def extract_actions(project: Project, cursor: Cursor) -> Iterator[Action]:
    """For a selection, and for the section around the cursor."""
    document = cursor.document
    selected = cursor.has_selection and not cursor.on_heading
    if selected:
        yield from extract_action(project, document.path, selection_unit(document, cursor.span))
    within_a_line = "\n" not in document.slice(cursor.span)
    if cursor.section and (within_a_line if selected else cursor.asked or cursor.on_heading):
        yield from extract_action(project, document.path, section_unit(document, cursor.section))
