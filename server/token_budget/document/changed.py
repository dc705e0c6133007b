"""The lines in which two versions of a text differ. What was found outside them need not be looked for again."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from typing import NamedTuple

from token_budget.document.text import Span


class Changed(NamedTuple):
    """Whole lines, with their line ends."""

    start: int
    old_end: int
    new_end: int

    @property
    def old(self) -> Span:
        return Span(self.start, self.old_end)

    @property
    def new(self) -> Span:
        return Span(self.start, self.new_end)

    @property
    def growth(self) -> int:
        return self.new_end - self.old_end

    def spliced(self, earlier: list[Span], found: Iterable[Span]) -> list[Span]:
        """The old version's spans, which are in order, with those `found` in the new lines in place of the old."""
        before, after, by = bisect_left(earlier, (self.start,)), bisect_left(earlier, (self.old_end,)), self.growth
        return [*earlier[:before], *found, *[span.shifted(by) for span in earlier[after:]]]


def changed_lines(old: str, new: str) -> Changed:
    shortest = min(len(old), len(new))
    head = _longest(shortest, lambda low, high: new.startswith(old[low:high], low))
    start = old.rfind("\n", 0, head) + 1
    tail = _longest(
        shortest - head, lambda low, high: new.endswith(old[len(old) - high : len(old) - low], 0, len(new) - low)
    )
    old_end = old.find("\n", len(old) - tail) + 1 or len(old)
    return Changed(start, old_end, old_end + len(new) - len(old))


def _longest(most: int, agree: Callable[[int, int], bool]) -> int:
    """For how many characters two texts agree, given whether they do between two counts."""
    low, high = 0, most
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if agree(low, middle) else (low, middle - 1)
    return low
