"""What the two rules on size share: naming the heaviest sections, and the offer to move them."""

from collections.abc import Iterator

from token_budget.document.document import Document, Section
from token_budget.edits import Action
from token_budget.rules.finding import Finding
from token_budget.wording import sentence_list, shorten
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


def size_fixes(project: Project, finding: Finding) -> Iterator[Action]:
    from token_budget.edits.shrink import shrink_actions  # slow to import, and a plain check needs none of it

    heaviest = heaviest_sections(project.require(finding.place.path))[:_NAMED]
    return shrink_actions(project, finding.place.path, [section for _, section in heaviest])
