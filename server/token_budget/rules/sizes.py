"""What the two rules on size share: naming the heaviest sections, and the offer to move them."""

from collections.abc import Iterator
from functools import partial

from token_budget.document.document import Document, Section
from token_budget.edits import Action
from token_budget.edits.extract import MOVABLE, extract, why_not
from token_budget.edits.slim import Plan, slim
from token_budget.edits.slim_figures import figures, summary
from token_budget.edits.units import section_unit
from token_budget.rules.finding import Finding
from token_budget.wording import counted, sentence_list, shorten
from token_budget.workspace.change import Change
from token_budget.workspace.discovery import kind_of
from token_budget.workspace.project import Project

_NAMED = 3


def heaviest_sections(document: Document) -> list[tuple[int, Section]]:
    """Sections that do not overlap, heaviest first. One that is most of the body gives way to its subsections."""
    found, covered, most = [], 0, len(document.body) / 2
    for section in document.sections:
        if section.span.start >= covered:
            if section.span.end - section.span.start > most:
                section = section._replace(span=document.own_text(section))
            found.append((document.tokens_in(section.span), section))
            covered = section.span.end
    return sorted(found, key=lambda pair: -pair[0])


def name_heaviest(document: Document) -> str:
    sections = heaviest_sections(document)
    names = [f"“{shorten(section.heading.title, 50)}” ({tokens:,})" for tokens, section in sections[:_NAMED]]
    names += [""] * (len(sections) - len(names))
    return (
        f" Heaviest sections: {sentence_list(names, _NAMED, '`token-budget show` lists all.')}"
        if len(names) > 1
        else ""
    )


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


def size_fixes(project: Project, finding: Finding) -> Iterator[Action]:
    path = finding.place.path
    document = project.require(path)
    yield from slim_action(project, path)
    for _, section in heaviest_sections(document)[:_NAMED] if kind_of(project, path) in MOVABLE else ():
        unit = section_unit(document, section, own_text=section.span == document.own_text(section))
        if not why_not(project, path, unit):
            yield Action(f"Extract “{shorten(unit.title, 50)}” to a reference", partial(extract, project, path, [unit]))
