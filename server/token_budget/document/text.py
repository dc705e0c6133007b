"""Offsets, lines and edits. Only CR, LF and CRLF end a line, as in every editor."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

_LINE_END = re.compile(r"\r\n|\r|\n")  # CRLF, CR or LF
# A list marker: "- ", "  2.1) ", "> * [x] "
ITEM = re.compile(r"[ \t>]*+(?:[-*+•]|(?P<number>\d{1,9}(?:\.\d+)*[a-z]?[.)]))[ \t]+(?:\[[ xX]\] )?")
_OTHER_SPACES = "\x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
# A byte table that turns "to be" into "xx xx".
_SHAPE = bytes(ord(" " if byte < 128 and chr(byte).isspace() else "x") for byte in range(256))


class Span(NamedTuple):
    start: int
    end: int

    def holds(self, offset: int) -> bool:
        return self.start <= offset < self.end

    def covers(self, other: "Span") -> bool:
        return self.start <= other.start and other.end <= self.end

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def shifted(self, by: int) -> "Span":
        return tuple.__new__(Span, (self.start + by, self.end + by))  # half the time of Span(...)


class Place(NamedTuple):
    """A range in a file. Lines start at 1; columns count code points from 0."""

    path: str
    line: int = 1
    column: int = 0
    end_line: int = 1
    end_column: int = 0

    def __str__(self) -> str:
        return f"{self.path}:{self.line}"


class Edit(NamedTuple):
    """A replacement in a file's text as stored: its own line ends, without the BOM."""

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in sorted(edits):
        if edit.start < done:
            raise ValueError("overlapping edits")
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*parts, text[done:]])


class Lines:
    """Converts between offsets and zero-based (line, column) pairs."""

    def __init__(self, text: str) -> None:
        self._text = text
        if "\r" in text:
            self._starts = [0, *(match.end() for match in _LINE_END.finditer(text))]
        else:
            self._starts = [0, *accumulate([len(line) + 1 for line in text.split("\n")[:-1]])]

    def __len__(self) -> int:
        return len(self._starts)

    def position(self, offset: int) -> tuple[int, int]:
        line = bisect_right(self._starts, offset) - 1
        return line, offset - self._starts[line]

    def offset(self, line: int, column: int = 0) -> int:
        """A position past the end of a line or of the text is clamped."""
        if line >= len(self._starts):
            return len(self._text)
        return self._starts[line] + min(column, len(self.line(line)))

    def line(self, line: int) -> str:
        if line >= len(self._starts):
            return ""
        end = self._starts[line + 1] if line + 1 < len(self._starts) else len(self._text)
        return self._text[self._starts[line] : end].rstrip("\r\n")


def line_around(text: str, offset: int) -> Span:
    """The line at `offset` in LF text, without its line end."""
    end = text.find("\n", offset)
    return Span(text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end)


def whole_lines(text: str, span: Span) -> Span:
    """The non-blank lines that `span` touches in LF text, without the last line end."""
    part = text[span.start : span.end]
    if not part.strip():
        return Span(span.start, span.start)
    first, last = span.end - len(part.lstrip()), span.start + len(part.rstrip())
    return Span(line_around(text, first).start, line_around(text, last).end)


def count_words(text: str) -> int:
    """`len(text.split())`. It saves making a string of each word in the file after every edit."""
    if not text.isascii() and any(map(text.__contains__, _OTHER_SPACES)):
        return len(text.split())
    shape = text.encode().translate(_SHAPE)
    return shape.count(b" x") + shape.startswith(b"x")


def occurrences(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at


def indent_of(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))
