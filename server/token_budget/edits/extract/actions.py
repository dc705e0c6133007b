"""Where Extract is offered."""

from collections.abc import Iterator
from functools import partial

from token_budget.edits.action import Action, Cursor, Group
from token_budget.edits.extract.evidence import with_its_occasion
from token_budget.edits.extract.move import extract, leave_pointer, why_not
from token_budget.edits.extract.names import stem_for
from token_budget.edits.extract.parts import Unit, section_unit, selection_unit
from token_budget.edits.extract.places import destination
from token_budget.edits.privacy import why_git_objects
from token_budget.project.project import Project
from token_budget.wording import counted, shorten


def extract_action(project: Project, path: str, part: Unit, *, explains: bool = False) -> Iterator[Action]:
    """With `explains`, a part that must stay gets a disabled action, and if possible one that overrules it."""
    part = with_its_occasion(project.require(path), part)
    what = f"“{shorten(part.title, 50)}”" if part.head else "the selected lines"
    id_, make = f"extract:{part.span.start}-{part.span.end}", partial(extract, project, path, [part])
    [by_git] = why_git_objects(project, [[path]])
    reason = why_not(project, path, part) or by_git
    if explains or not reason:
        yield Action(
            id_,
            f"Extract {what} to a reference{_saving(project, path, part)}",
            make,
            Group.EXTRACT,
            disabled=reason or "",
        )
    if explains and reason and not by_git and not why_not(project, path, part, force=True):
        yield Action(f"force-{id_}", f"Move {what} anyway, though {reason}", partial(make, force=True), Group.EXTRACT)


def _saving(project: Project, path: str, part: Unit) -> str:
    """Only a part with a condition has one. The pointer's own tokens are taken off."""
    if not part.when or not part.content.start < part.content.end:
        return ""
    document, written = project.require(path), f"{destination(project, path).written}/{stem_for(part.title)}.md"
    saved = document.tokens_saved_by([leave_pointer(document, part, written)])
    return f" (saves about {counted(saved, 'token')})" if saved > 0 else ""


def extract_actions(project: Project, cursor: Cursor) -> Iterator[Action]:
    """For a selection, and for the section around the cursor."""
    document, explains = cursor.document, cursor.asked
    selected = cursor.has_selection and not cursor.on_heading
    if selected:
        yield from extract_action(project, document.path, selection_unit(document, cursor.span), explains=explains)
    within_a_line = "\n" not in document.slice(cursor.span)
    if cursor.section and (within_a_line if selected else cursor.asked or cursor.on_heading):
        yield from extract_action(project, document.path, section_unit(document, cursor.section), explains=explains)
