"""Paragraph fingerprints, for finding text that stands twice."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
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


class Paragraph:
    def __init__(self, whole: str, span: Span) -> None:
        self._whole, self.span, self.length = whole, span, span.end - span.start
        self.key = hash(self.text.encode().lower().translate(None, b" \t\n"))  # equal paragraphs share it

    @property
    def text(self) -> str:
        return self._whole[self.span.start : self.span.end]

    def sketch(self, shared: set[int]) -> list[int]:
        """Nearly equal paragraphs very likely share two of these. It is empty without one of the `shared` landmarks."""
        return self._sketch if self.length >= _SKETCHED and not shared.isdisjoint(landmarks(self.text)) else []

    @cached_property
    def _sketch(self) -> list[int]:
        return sorted(_shingles(_words(self.text)))[:_SKETCH]


def landmarks(text: str) -> list[int]:
    """How lines and sentences start, and long lines end. Nearly equal passages share some; they are quick to get."""
    text = "\n" + text
    return list(map(hash, chain.from_iterable(pattern.findall(text) for pattern in _LANDMARKS)))


def find_paragraphs(text: str) -> list[Paragraph]:
    spans = (span for span in _spans(text) if span.end - span.start >= _SHORTEST)
    return [Paragraph(text, span) for span in spans if not _NEEDED_IN_PLACE.match(text, *span)]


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
