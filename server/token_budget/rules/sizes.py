"""What the two rules on size share: naming the heaviest sections, and the offer to move them."""

import re
from collections.abc import Iterator
from functools import lru_cache

from token_budget.document.document import Document
from token_budget.document.text import Place, Span
from token_budget.edits.action import Action
from token_budget.edits.extract.occasions import is_everyday, occasion_in
from token_budget.project.project import Project
from token_budget.reading.conditions import in_title
from token_budget.reading.cues import cues_for
from token_budget.rules.finding import Finding
from token_budget.wording import shorten

_NAMED = 3
_WORTH_NAMING = 150  # tokens
_CLOSING_TAG = re.compile(r"\n</([A-Za-z][\w-]*)>")  # "</rules>", at the margin


def heaviest_sections(document: Document) -> list[tuple[int, int, Span]]:
    """The tokens, number and span of sections that do not overlap, heaviest first.

    One that is most of the body gives way to its subsections.
    """
    headings, found, covered, most = document.outline.headings, [], 0, len(document.body) / 2
    has_tags = "\n</" in document.body
    for number, end in enumerate(document.section_ends):
        if (start := headings[number].start) >= covered:
            covered = end if end - start <= most or number + 1 == len(headings) else headings[number + 1].start
            span = Span(start, _before_closing_tag(document, start, covered) if has_tags else covered)
            found.append((document.tokens_in(span), number, span))
    return sorted(found, key=lambda section: -section[0])


def _before_closing_tag(document: Document, start: int, end: int) -> int:
    """A section inside a pair of tags ends with them."""
    closers = _CLOSING_TAG.finditer(document.body, start, end)
    outer = (tag for tag in closers if document.body.find(f"<{tag[1]}", start, tag.start()) < 0)
    return next((tag.start() + 1 for tag in outer if not document.in_fence(tag.end() - 1)), end)


def heaviest_places(document: Document) -> tuple[tuple[Place, str], ...]:
    headings = document.outline.headings
    return tuple(
        (
            document.line_place(document.line_of(span.start)),
            f"“{shorten(headings[number].title, 50)}”: {tokens:,} tokens",
        )
        for tokens, number, span in heaviest_sections(document)[:_NAMED]
    )


def advice_on_size(document: Document, *, is_memory: bool) -> str:
    """It names only sections whose own titles say that few runs need them. Moving any other saves nothing."""
    rare = (one for one in document.sections if _is_for_few(one.heading.title, is_memory=is_memory))
    spans = ((heading.title, Span(span.start, _before_closing_tag(document, *span))) for heading, span in rare)
    sized = sorted(((document.tokens_in(span), title) for title, span in spans), reverse=True)
    names = [f"“{shorten(title, 40)}” ({tokens:,})" for tokens, title in sized[:2] if tokens >= _WORTH_NAMING]
    trim = f"give `token-budget brief{'' if is_memory else ' ' + document.path}` to your agent"
    return f"Extract {' or '.join(names)}, or {trim}." if names else f"To trim it, {trim}."


@lru_cache(maxsize=4096)
def _is_for_few(title: str, *, is_memory: bool) -> bool:
    when = in_title(title) or (occasion_in(title) if is_memory else "")
    return bool(when) and not is_everyday(when) and not cues_for(when).always_true.match(when)


def size_fixes(project: Project, finding: Finding) -> Iterator[Action]:
    """Slim, and Extract for each of the heaviest sections that can move."""
    # Imported here, since a check needs no edit.
    from token_budget.edits.extract.actions import extract_action
    from token_budget.edits.extract.parts import section_unit
    from token_budget.edits.slim.actions import slim_action

    document = project.require(finding.place.path)
    yield from slim_action(project, document.path)
    for _, number, span in heaviest_sections(document)[:_NAMED]:
        section = document.sections[number]
        part = section_unit(document, section, own_text=span == document.own_text(section))
        yield from extract_action(project, document.path, part)
