"""Where a guard's words go, so that the sentence stays well formed, and in which language."""

import re
from collections.abc import Sequence
from itertools import pairwise

from token_budget.document.document import Document
from token_budget.document.text import Edit, Span, line_around
from token_budget.reading.cues import Cues, cues_for, language_of
from token_budget.reading.prose import PARENTHESES

_CLOSERS = re.compile(r"(?:#[\w-]+)?(?:[`*\"\]}]|'(?!s\b))*")  # what follows the path in **`a.md#part`**
_LINK_END = re.compile(r"(?:#[\w-]+)?\)\**")  # and in [text](a.md#part)
_REST_OF_PHRASE = re.compile(  # "'s principles", " file in full"
    r"(?:['’]s| (?:file|document|doc|guide|template)s?| \w+ly| in full| first| (?:at|in|from) the (?:\w+ )?root)\b"
    r"(?:[^,.;:()—]|\.(?=\w))*?"
    r"(?=\s*(?:[,;:(—]|\.(?!\w)|$| (?:and|to|for|then|before) ))"
)
_SHORT_ASIDE = re.compile(r" \([^()`]{1,80}\)")  # " (if it exists)", which the guard joins
_JOINT = re.compile(r"[`*]*,? (?:and )?[`*@]*")  # "`, `" or " and @", between two paths
_END_OF_SENTENCE = re.compile(r"[。；：]|\**[.;:](?=\W*(?:\s|$))|\s*$")
_LONG_LIST = 3  # repeats in a list, from which on its lead-in gets one guard for all


def words_for(document: Document, path: Span, repeats: Sequence[Span]) -> Edit:
    """The guard for one path. `repeats` are all the paths of the file that need one, and may share it."""
    line = line_around(document.body, path.start)
    cues = _language(document, line)
    if not cues.is_english:
        return document.insert(_end_of_sentence(document, path, line), cues.phrase("guard_text"))
    if at := _end_of_lead_in(document, path, repeats) or _end_of_repeats(document, path, repeats):
        return document.insert(at, cues.phrase("guard_text_for_several"))
    words, at = cues.phrase("guard_text"), _end_of_order(document, path, line)
    if aside := _aside_around(document, path, line) or _SHORT_ASIDE.match(document.body, at, line.end):
        return document.insert(aside.end() - 1, f"; {words.strip(' ()')}")
    return document.insert(at, words)


def _language(document: Document, line: Span) -> Cues:
    """A line that only lists a path is in the language of its section."""
    if document.encoding.is_legacy:
        return cues_for("")
    text, section = document.slice(line), document.section_at(line.start)
    if cues_for(text).verb.search(text):
        return language_of(text)
    return language_of(document.slice(section.span) if section else document.body)


def _end_of_sentence(document: Document, path: Span, line: Span) -> int:
    """In another language the phrase around a path is unknown, so the guard waits, unless a second path follows."""
    at = _after_markup(document, path, line)
    end = _END_OF_SENTENCE.search(document.body, at, line.end)
    return end.start() if end and not _names_a_file(document, at, end.start()) else at


def _end_of_order(document: Document, path: Span, line: Span) -> int:
    at = _after_markup(document, path, line)
    return _end_of_later_order(document, path, line) or _end_of_phrase(document, at, line)


def _end_of_repeats(document: Document, path: Span, repeats: Sequence[Span]) -> int | None:
    """After "read A and B", if these are all that the line names and all are repeats."""
    line = line_around(document.body, path.start)
    spans = list(filter(line.covers, repeats))
    is_all = len(spans) == sum(map(line.covers, document.paths)) and path in spans
    is_list = all(_JOINT.fullmatch(document.body, one.end, other.start) for one, other in pairwise(spans))
    return _end_of_order(document, spans[-1], line) if len(spans) > 1 and is_all and is_list else None


def _end_of_lead_in(document: Document, path: Span, repeats: Sequence[Span]) -> int | None:
    """Before the colon of "Read these:", if its list is long and names nothing but repeats."""
    blocks = (inner for block in document.blocks if block.span.covers(path) for inner in block.walk())
    items = next((one.span for one in reversed(list(blocks)) if one.kind == "List" and one.span.covers(path)), None)
    if items is None or path not in repeats:
        return None
    spans, above = list(filter(items.covers, repeats)), document.body[: items.start].rstrip()
    lead = line_around(document.body, len(above))
    is_all = len(spans) >= _LONG_LIST and len(spans) == sum(map(items.covers, document.paths))
    is_order = above.endswith(":") and cues_for("").read.search(document.slice(lead))
    return len(above) - 1 if is_all and is_order and not _names_a_file(document, *lead) else None


def _end_of_later_order(document: Document, path: Span, line: Span) -> int | None:
    """In "The rules are in X. Read that file first.", the order comes after the path, and is what to guard."""
    body, cues = document.body, cues_for("")
    order = cues.read_after.search(body, path.end, line.end)
    if not order or cues.read.search(body, line.start, path.start):
        return None
    end = _END_OF_SENTENCE.search(body, order.end(), line.end)
    return end.start() if end and not _names_a_file(document, path.end, end.start()) else None


def _aside_around(document: Document, path: Span, line: Span) -> re.Match[str] | None:
    """The brackets in "the rules (X or the like)", which a guard joins."""
    asides = PARENTHESES.finditer(document.body, line.start, line.end)
    aside = next((one for one in asides if one.start() < path.start < one.end()), None)
    if aside is None or document.body.endswith("]", 0, aside.start()):
        return None
    is_alone = not _names_a_file(document, aside.start(), path.start) and not _names_a_file(
        document, path.end, aside.end()
    )
    return aside if is_alone else None


def _names_a_file(document: Document, start: int, end: int) -> bool:
    return any(start <= path.start < end for path in document.paths)


def _end_of_phrase(document: Document, at: int, line: Span) -> int:
    """After "X's principles" or "the X file in full", unless another file is named before the clause ends."""
    rest = _REST_OF_PHRASE.match(document.body, at, line.end)
    return rest.end() if rest and not _names_a_file(document, at, rest.end()) else at


def _after_markup(document: Document, span: Span, line: Span) -> int:
    body = document.body
    if body.count("`", line.start, span.start) % 2 and (close := body.find("`", span.end, line.end)) >= 0:
        span = Span(span.start, close)
    closers = (body.endswith("](", 0, span.start) and _LINK_END.match(body, span.end)) or _CLOSERS.match(body, span.end)
    return closers.end() if closers else span.end
