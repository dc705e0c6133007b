"""Finding what lies at a stretch of text, without a look at all the rest."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from itertools import accumulate
from typing import Generic, TypeVar

from token_budget.document.text import Span

T = TypeVar("T")


class SpanIndex(Generic[T]):
    """Things with a span each. They may overlap."""

    def __init__(self, things: Iterable[T], span_of: Callable[[T], Span]) -> None:
        self._things = sorted(((span_of(thing), thing) for thing in things), key=lambda pair: pair[0].start)
        self._starts = [span.start for span, _ in self._things]
        self._furthest_ends = list(accumulate((span.end for span, _ in self._things), max))

    def overlapping(self, span: Span) -> list[T]:
        """In the order of their starts."""
        near = self._things[bisect_right(self._furthest_ends, span.start) : bisect_left(self._starts, span.end)]
        return [thing for other, thing in near if other.overlaps(span)]


class Cover:
    """The positions that some spans hold, as spans are added."""

    def __init__(self) -> None:
        self._edges: list[int] = []  # of stretches that do not touch: a start, its end, the next start

    def add(self, span: Span) -> None:
        if span.start < span.end:
            first, last = bisect_left(self._edges, span.start), bisect_right(self._edges, span.end)
            self._edges[first:last] = [edge for edge, at in ((span.start, first), (span.end, last)) if at % 2 == 0]

    def holds(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1

    def overlaps(self, span: Span) -> bool:
        return self.holds(span.start) or bisect_right(self._edges, span.start) < bisect_left(self._edges, span.end)
