"""Counting by chunks, so that an edit recounts only the chunk it touched."""

import re
from collections.abc import Callable

# No o200k token spans a line break that is followed by anything but white space or a slash.
LINE_CUT = re.compile(r"(?<=\n)(?=[^\s/])")  # the point before "b" in "a\nb"
PARAGRAPH_CUT = re.compile(r"\n\n(?=[^\s/])")  # the line breaks in "a\n\nb"

_ENTRY_OVERHEAD = 100


def paragraphs(text: str) -> list[str]:
    """Pieces of `text` whose o200k counts add up to the count of the whole."""
    cuts = [0, *(match.end() for match in PARAGRAPH_CUT.finditer(text))]
    return [text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True)]


class ChunkCache:
    """Remembers the counts of recently seen chunks, in two generations of bounded size."""

    def __init__(self, count: Callable[[str], int], capacity: int = 1_000_000) -> None:
        self._count = count
        self._capacity = capacity
        self._size = 0
        self._young: dict[str, int] = {}
        self._old: dict[str, int] = {}

    def __call__(self, chunk: str) -> int:
        tokens = self._young.get(chunk)
        if tokens is None:
            tokens = self._old.get(chunk)
            if tokens is None:
                tokens = self._count(chunk)
            if self._size > self._capacity:
                self._old, self._young, self._size = self._young, {}, 0
            self._young[chunk] = tokens
            self._size += len(chunk) + _ENTRY_OVERHEAD
        return tokens
