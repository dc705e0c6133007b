"""What the words around a path say about whether its file has to exist."""

import posixpath

from token_budget.document.document import Document
from token_budget.document.text import ITEM, Span, line_around
from token_budget.reading.cues import cues_for

LINK_OPENERS = ("](", "](mdc:", "#file:")  # markdown's, Cursor's and Copilot's


def is_link(document: Document, span: Span) -> bool:
    return document.body.endswith(LINK_OPENERS, 0, span.start)


def is_an_example(document: Document, span: Span, *, is_read: bool) -> bool:
    """A read has been told from a sample and from a prohibition already."""
    (before, _), section = _around(document, span), document.section_at(span.start)
    title = section.heading.title if section else ""
    cues = cues_for(before + title)
    is_quoted = is_link(document, span) and before.count("`") % 2 == 1
    is_shown = not is_read and (cues.sample.search(before) or cues.negation.search(before))
    return bool(is_quoted or is_shown or cues.for_example.search(before) or cues.example_title.search(title))


def may_be_absent(document: Document, written: str) -> bool:
    """Whether any place that names the file allows for its absence."""
    name = posixpath.basename(written)
    return any(_has_a_proviso(document, span) for span in document.paths if document.slice(span).endswith(name))


def follows_a_command(document: Document, span: Span) -> bool:
    """Whether its section runs something first, which may leave the file behind."""
    start = document.starts[document.segment_index(span.start)]
    earlier = document.body[start : line_around(document.body, span.start).start]
    return "```" in earlier or bool(cues_for(earlier).invoke.search(earlier))


def _has_a_proviso(document: Document, span: Span) -> bool:
    (before, after), passage = _around(document, span), _with_its_lead(document.body, span)
    cues = cues_for(passage)
    if any(cue.search(passage) for cue in (cues.if_it_exists, cues.is_absent, cues.checks_for)):
        return True
    is_the_condition = cues.condition.search(before) and not cues.read.search(before) and cues.read.search(after)
    return bool(
        is_the_condition or cues.condition.match(after.partition("(")[2])
    )  # "If there is X, read it", "(optional)"


def _around(document: Document, span: Span) -> tuple[str, str]:
    line = line_around(document.body, span.start)
    return document.body[line.start : span.start], document.body[span.end : line.end]


def _with_its_lead(body: str, span: Span) -> str:
    """A line with the next one, the rest of its paragraph before it, and what introduces its list."""
    start = body.rfind("\n\n", 0, span.start) + 1
    if start and ITEM.match(body[start + 1 : span.start]):
        start = body.rfind("\n\n", 0, start - 1) + 1
    end = line_around(body, span.end).end
    return body[start : line_around(body, min(end + 1, len(body))).end]
