"""The offers to shrink a file that is over its limit."""

from collections.abc import Iterable, Iterator
from functools import partial

from token_budget.document.document import Section
from token_budget.edits import Action
from token_budget.edits.extract.move import MOVABLE, extract, why_not
from token_budget.edits.extract.parts import section_unit
from token_budget.edits.slim.figures import figures, summary
from token_budget.edits.slim.plan import Plan, slim
from token_budget.files.change import Change
from token_budget.project.discovery import kind_of
from token_budget.project.project import Project
from token_budget.wording import counted, shorten


def slim_action(project: Project, path: str) -> Iterator[Action]:
    if kind_of(project, path) in MOVABLE and (plan := slim(project, [path])).moves:
        words = counted(sum(move.gain.words for move in plan.moves), "word")
        yield Action(
            f"Slim this file: defer about {words} to {counted(len(plan.moves), 'reference')}",
            partial(_with_figures, project, path, plan),
        )


def _with_figures(project: Project, path: str, plan: Plan) -> Change:
    file = figures(project, [path], plan)["files"][0]
    return Change(notes=[f"{path}: {summary(file)}.", *filter(None, [file["reason"]])]).merge(plan.change)


def shrink_actions(project: Project, path: str, sections: Iterable[Section]) -> Iterator[Action]:
    """Slim, and Extract for each of these sections that can move."""
    document = project.require(path)
    yield from slim_action(project, path)
    for section in sections if kind_of(project, path) in MOVABLE else ():
        unit = section_unit(document, section, own_text=section.span == document.own_text(section))
        if not why_not(project, path, unit):
            yield Action(f"Extract “{shorten(unit.title, 50)}” to a reference", partial(extract, project, path, [unit]))
