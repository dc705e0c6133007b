"""Paragraph fingerprints, for finding text that stands twice."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from zlib import crc32

from token_budget.document.outline import scan
from token_budget.document.text import Span

SIMILAR = 0.7

_BLANK = re.compile(r"\n(?:[ \t]*\n)+")  # one or more blank lines
# The first 28 characters of a line, the last 28 of a long line, and the first 28 after ". " or "。".
_LANDMARKS = [re.compile(start + "(.{28})") for start in (r"\n[ \t]*+", r"\n.{172,}", r"\. ++", "。")]
_NAME = re.compile(r"`[^`\n]+`|\*\*[^*\n]+\*\*|\b\w+[./_]\w+")  # "`make`", "**Plan**", "docs/a", "after_plan"
# What each place has to carry: a shell block that sets its variables, or a block that a tool keeps in step.
_NEEDED_IN_PLACE = re.compile(r"\s*<!--|\s*```\w*sh\n(?:\s*#.*\n)*\s*(?:export |source |cd |\w+=)")
_SHORTEST, _SKETCHED, _SKETCH = 24, 200, 6


class Paragraph(NamedTuple):
    span: Span
    keys: tuple[int, ...]  # equal paragraphs share the first; nearly equal ones very likely share another


def landmarks(text: str) -> list[str]:
    """How lines and sentences start, and long lines end. Nearly equal passages share some; they are quick to get."""
    text = "\n" + text
    return list(chain.from_iterable(pattern.findall(text) for pattern in _LANDMARKS))


def find_paragraphs(text: str) -> list[Paragraph]:
    found = []
    for span in _spans(text):
        if span.end - span.start >= _SHORTEST and not _NEEDED_IN_PLACE.match(text, *span):
            part = text[span.start : span.end]
            words = _words(part)
            sketch = sorted(_shingles(words))[:_SKETCH] if len(part) >= _SKETCHED else ()
            found.append(Paragraph(span, (hash(tuple(words)), *sketch)))
    return found


def _spans(text: str) -> Iterator[Span]:
    """Runs of lines between blank ones. A fence stays in one piece, and the heading is left out."""
    fences = iter(scan(text).fences if "```" in text or "~~~" in text else ())
    fence = next(fences, None)
    start = text.find("\n") + 1 if text.startswith("#") else 0
    start = len(text) - len(text[start:].lstrip("\n"))
    for blank in _BLANK.finditer(text, start):
        while fence and fence.end <= blank.start():
            fence = next(fences, None)
        if not fence or blank.start() < fence.start:
            yield Span(start, blank.start())
            start = blank.end()
    yield Span(start, len(text.rstrip()))


def _words(text: str) -> list[int]:
    """Words as numbers that are the same in every process, so that findings are too."""
    words = text.encode().lower().split()
    if len(text) > 20 * len(words) and not text.isascii():  # written without spaces
        return list(map(ord, "".join(text.split())))
    return list(map(crc32, words))


def _shingles(words: list[int]) -> set[int]:
    return set(map(hash, zip(words, words[1:], words[2:], strict=False)))


def are_similar(one: str, other: str) -> bool:
    """Whether the Jaccard similarity of the texts' three-word shingles reaches `SIMILAR`, and only wording differs.

    Texts that differ in a name, a path or code are parallel cases, of which each is needed.
    """
    if "```" in one:  # code counts only if it holds the other's, line for line
        shorter, longer = sorted(
            (text.partition("```")[2].partition("\n")[2].rpartition("```")[0] for text in (one, other)), key=len
        )
        return bool(shorter.strip()) and shorter in longer
    if set(_NAME.findall(one)) != set(_NAME.findall(other)):
        return False
    first, second = _shingles(_words(one)), _shingles(_words(other))
    shared = len(first & second)
    return shared > 0 and shared >= SIMILAR * (len(first) + len(second) - shared)
