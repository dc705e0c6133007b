"""What the headings above a step say about it: whether every run gets there."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache

from token_budget.document.cues import cues_for
from token_budget.document.outline import Heading

_LABEL = re.compile(r"\W*([^\W\d]+)(?: \w{1,2})? ?[:：—–]")  # "Symptom" in "Symptom: no lock file"
_OPENING = re.compile(r".*\n\s*[>*_( ]*([^\n]{1,200})")  # the first line after a heading
_FLAG = re.compile(r"(?<![\w-])--[a-z]")  # "Refresh (--refresh)"


class Reach(IntEnum):
    EVERY_RUN = 0
    SOME_RUNS = 1  # a branch, a remedy, a case
    SHOWN = 2  # examples, notes and lists of what is related


class Headings:
    def __init__(self, body: str, headings: Sequence[Heading]) -> None:
        self._body, self._headings = body, headings

    def reach_at(self, offset: int) -> Reach:
        return max(map(self._reach, self._above(offset)), default=Reach.EVERY_RUN)

    def is_procedure(self, offset: int) -> bool:
        """Whether a place lies in a numbered step or under a title such as "Workflow", or before all sections."""
        titles = [self._headings[index].title for index in self._above(offset)]
        return not titles or bool(cues_for(titles[0]).step_title.match(titles[0]) or _lays_out_steps(titles[0]))

    def has_section_at(self, offset: int) -> bool:
        return next(self._above(offset), None) is not None

    def is_closing(self, offset: int) -> bool:
        titles = (self._headings[index].title for index in self._above(offset))
        return any(cues_for(title).handoff_title.search(title) for title in titles)

    def _above(self, offset: int) -> Iterator[int]:
        """From the nearest up. The document's own title says nothing about its parts."""
        index = bisect_right(self._headings, offset, key=lambda heading: heading.start) - 1
        while index > 0 or (index == 0 and self._headings[0].level > 1):
            yield index
            index = self._parents[index]

    @cached_property
    def _parents(self) -> list[int]:
        parents, open_ = [], list[int]()
        for index, heading in enumerate(self._headings):
            while open_ and self._headings[open_[-1]].level >= heading.level:
                open_.pop()
            parents.append(open_[-1] if open_ else -1)
            open_.append(index)
        return parents

    @cached_property
    def _labels(self) -> Counter[tuple[int, str]]:
        return Counter(zip(self._parents, (_label(heading.title) for heading in self._headings), strict=True))

    def _reach(self, index: int) -> Reach:
        """Sections side by side with one label, such as "Job: ...", are cases."""
        title = self._headings[index].title
        is_a_case = _label(title) and self._labels[self._parents[index], _label(title)] > 1
        return max(_reach_by_title(title), Reach.SOME_RUNS if is_a_case or self._is_gated(index) else Reach.EVERY_RUN)

    def _is_gated(self, index: int) -> bool:
        """Whether a section opens by saying which runs enter it."""
        opening = _OPENING.match(self._body, self._headings[index].start)
        cues = cues_for(opening[1] if opening else "")
        return bool(opening and cues.entered_if.match(opening[1]) and cues.states_condition(opening[1]))


def _lays_out_steps(title: str) -> bool:
    return bool(cues_for(title).procedure_title.search(title))


@lru_cache(maxsize=4096)
def _label(title: str) -> str:
    """Empty for one that numbers the steps of a sequence."""
    found, cues = _LABEL.match(title), cues_for(title)
    is_sequence = cues.step_title.match(title) or (found and any(map(str.isdigit, title[: found.end()])))
    return found[1].lower() if found and not is_sequence else ""


@lru_cache(maxsize=4096)
def _reach_by_title(title: str) -> Reach:
    cues = cues_for(title)
    if cues.states_condition(title) or cues.branch_title.match(title) or _FLAG.search(title):
        return Reach.SOME_RUNS
    if cues.step_title.match(title):
        return Reach.EVERY_RUN
    if cues.showing_title.search(title):
        return Reach.SHOWN
    return Reach.SOME_RUNS if cues.side_title.search(title) else Reach.EVERY_RUN
