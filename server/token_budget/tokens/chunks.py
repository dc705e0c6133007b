"""Counting by chunks, so that an edit recounts only the chunk it touched."""

import re
from collections.abc import Callable
from itertools import pairwise

# No o200k token spans a line break that is followed by anything but white space or a slash.
LINE_CUT = re.compile(r"(?<=\n)(?=[^\s/])")  # the point before "b" in "a\nb"
_CUTS = [re.compile(cut) for cut in (r"\n#", r"\n\n[^\s/]", r"\n[^\s/]")]  # before the last character; coarsest first

_ENTRY_OVERHEAD = 100


def pieces(text: str) -> list[str]:
    """Sections, or else paragraphs, or else lines, whose o200k counts add up to the count of the whole."""
    for cut in _CUTS:
        if ends := [match.end() - 1 for match in cut.finditer(text)]:
            return [text[start:end] for start, end in pairwise([0, *ends, len(text)])]
    return [text]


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
