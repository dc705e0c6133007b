"""The search of a whole body for reads, writes and calls. Each segment remembers what was found in it."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from token_budget.document.calls import CLEAR, Call, Mode
from token_budget.document.cues import constitution_words
from token_budget.document.headings import Headings, Reach
from token_budget.document.outline import Located, Outline
from token_budget.document.prose import Prose
from token_budget.document.reads import Access
from token_budget.document.segment import Segment
from token_budget.document.text import Span


@dataclass
class Finder:
    body: str
    outline: Outline
    segments: list[Segment]
    starts: list[int]  # of each segment, and then the body's end
    paths: list[Span]
    delegated: list[Span]  # the stretches that a subagent is told to run

    def accesses(self, matters: Callable[[str], object]) -> list[Access]:
        paths = self._by_segment([span for span in self.paths if matters(self.body[span.start : span.end])])
        naming_constitution = set(map(self._segment_at, constitution_words(self.body)))
        found = []
        for index in sorted(paths.keys() | naming_constitution):
            segment, start, prose = self.segments[index], self.starts[index], self._prose(index)
            own = segment.accesses(paths.get(index, []), prose)
            if index in naming_constitution and not any("constitution" in access.target.lower() for access in own):
                own = sorted([*own, *segment.reads_by_name(prose)], key=lambda access: access.span)
            found += [self._placed_access(access, start) for access in own]
        return found

    def calls(self, names: list[Span]) -> list[Call]:
        found = []
        for index, spans in self._by_segment(names).items():
            start = self.starts[index]
            calls = self.segments[index].calls(spans, self._prose(index))
            is_menu = len({call.name for call in calls if call.mode is not Mode.MENTION} - {CLEAR}) > 1
            is_menu = is_menu and self._headings.is_closing(start)
            found += [self._placed_call(call, start, is_menu=is_menu) for call in calls]
        return found

    def _placed_access(self, access: Access, start: int) -> Access:
        """With what the whole body knows about it: its offset, its subagent, and the headings above it."""
        reach = self._headings.reach_at(start + access.span.start)
        in_procedure = access.is_numbered or self._headings.is_procedure(start + access.span.start)
        is_loose = (access.implied or access.cross_reference) and not in_procedure
        in_section = self._headings.has_section_at(start + access.span.start)
        return access._replace(
            span=access.span.shifted(start),
            delegation=self._delegation(access, start),
            unclear=access.unclear or reach is not Reach.EVERY_RUN or (access.implied and is_loose),
            cross_reference=access.cross_reference and (is_loose or not in_section),
            in_section=in_section,
            implied=access.implied or reach is Reach.SHOWN,
        )

    def _placed_call(self, call: Call, start: int, *, is_menu: bool) -> Call:
        """Several commands under "Next steps" are a menu for the user."""
        placed = call._replace(span=call.span.shifted(start))
        if call.mode is Mode.MENTION:
            return placed
        is_loose = is_menu or (call.needs_sequence and not self._headings.is_procedure(placed.span.start))
        modes = {
            Reach.EVERY_RUN: Mode.CHOICE if is_loose else call.mode,
            Reach.SOME_RUNS: Mode.CHOICE,
            Reach.SHOWN: Mode.MENTION,
        }
        mode = modes[self._headings.reach_at(placed.span.start)]
        delegation = self._delegation(call, start)
        if delegation is None and 0 <= self._delegates_from < placed.span.start:
            delegation = placed.span.start
        return placed._replace(mode=mode, delegation=delegation)

    @cached_property
    def _delegates_from(self) -> int:
        """Where the body says that each call gets a subagent of its own; -1 if it does not."""
        said = ((start, segment.delegates_from) for start, segment in zip(self.starts, self.segments, strict=False))
        return next((start + at for start, at in said if at >= 0), -1)

    @cached_property
    def _headings(self) -> Headings:
        return Headings(self.body, self.outline.headings)

    def _segment_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def _by_segment(self, spans: list[Span]) -> dict[int, list[Span]]:
        """Spans under their segment's number, counted from its start."""
        grouped: dict[int, list[Span]] = {}
        for span in spans:
            index = self._segment_at(span.start)
            grouped.setdefault(index, []).append(span.shifted(-self.starts[index]))
        return grouped

    def _prose(self, index: int) -> Callable[[], Prose]:
        """It is made only if the segment asks for it, and not kept, since it is several times the text's size."""
        made: list[Prose] = []

        def prose() -> Prose:
            made[:] = made or [self._new_prose(index)]
            return made[0]

        return prose

    def _new_prose(self, index: int) -> Prose:
        segment, span = self.segments[index], Span(*self.starts[index : index + 2])
        paths = [path.shifted(-span.start) for path in _starting_in(span, self.paths)]
        comments = [comment.shifted(-span.start) for comment in _starting_in(span, self.outline.comments)]
        fences = [fence.shifted(-span.start) for fence in _starting_in(span, self.outline.fences)]
        return Prose(segment.text, segment.cues, paths, fences, comments)

    def _delegation(self, step: Access | Call, start: int) -> int | None:
        """Where in the body the subagent is started that takes a step of the segment at `start`."""
        for region in self.delegated:
            if region.holds(start + step.span.start):
                return region.start
        return None if step.delegation is None else start + step.delegation


def _starting_in(span: Span, ordered: Sequence[Located]) -> Sequence[Located]:
    return ordered[bisect_left(ordered, (span.start,)) : bisect_left(ordered, (span.end,))]
