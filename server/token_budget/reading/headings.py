"""What the kind of a file, and the headings above a place in it, say about the steps there."""

import re
from bisect import bisect_right
from collections import Counter
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from token_budget.document.document import Document
from token_budget.reading import conditions
from token_budget.reading.cues import cues_for

FileKind: TypeAlias = Literal["memory", "command", "other"]

_LABEL = re.compile(r"\W*([^\W\d]+)(?: [^\W\d]{1,2})? ?[:：—–]")  # "Symptom" in "Symptom: no lock file"
_OPENING = re.compile(r"\s*[>*_( ]*([^\n]{0,200})")  # the first line after a heading
_FLAG = re.compile(r"(?<![\w-])--[a-z]")  # "Refresh (--refresh)"


class Setting(NamedTuple):
    file: FileKind
    in_section: bool
    in_preamble: bool  # sections follow
    is_procedure: bool  # a numbered step, a title such as "Workflow", or no section at all
    is_closing: bool = False  # "Next steps"
    is_conditional: bool = False  # a title or an opening line says which runs enter
    is_labelled_case: bool = False  # it opens with "When: ..."
    is_side: bool = False  # a remedy, or one of several cases
    is_shown: bool = False  # examples, notes and lists of what is related
    is_menu: bool = False  # it is closing, and offers several commands


class Headings:
    def __init__(self, document: Document, file: FileKind) -> None:
        self._body, self._headings, self._file = document.body, document.outline.headings, file
        self._parents: list[int] = []
        for index, heading in enumerate(self._headings):
            parent = index - 1
            while parent >= 0 and self._headings[parent].level >= heading.level:
                parent = self._parents[parent]
            self._parents.append(parent)
        self._labels = Counter(zip(self._parents, (_label(one.title) for one in self._headings), strict=True))
        self._first = int(bool(self._headings) and self._headings[0].level == 1)  # a file's title says nothing
        self._settings: dict[int, Setting] = {}

    def setting_at(self, offset: int) -> Setting:
        return self._setting(bisect_right(self._headings, offset, key=lambda heading: heading.start) - 1)

    def _setting(self, index: int) -> Setting:
        if index < self._first:
            return Setting(self._file, False, len(self._headings) > self._first, is_procedure=True)
        if index not in self._settings:
            heading, above = self._headings[index], self._setting(self._parents[index])
            own = _by_title(heading.title, "".join(_OPENING.findall(self._body, heading.end, heading.end + 220)[:1]))
            is_a_case = bool(_label(heading.title)) and self._labels[self._parents[index], _label(heading.title)] > 1
            self._settings[index] = own._replace(
                file=self._file,
                is_closing=own.is_closing or above.is_closing,
                is_conditional=own.is_conditional or above.is_conditional or above.is_labelled_case,
                is_side=own.is_side or above.is_side or is_a_case,
                is_shown=own.is_shown or above.is_shown,
            )
        return self._settings[index]


@lru_cache(maxsize=4096)
def _label(title: str) -> str:
    """Sections side by side with one label are cases, unless the label numbers steps."""
    found = _LABEL.match(title)
    return found[1].lower() if found and not cues_for(title).step_title.match(title) else ""


@lru_cache(maxsize=4096)
def _by_title(title: str, opening: str) -> Setting:
    cues = cues_for(title + opening)
    is_branch = bool(conditions.states_one(cues, title) or cues.branch_title.match(title) or _FLAG.search(title))
    is_step = bool(cues.step_title.match(title) or cues.read.match(title))
    return Setting(
        file="other",
        in_section=True,
        in_preamble=False,
        is_procedure=is_step or bool(cues.procedure_title.search(title)),
        is_closing=bool(cues.handoff_title.search(title)),
        is_conditional=is_branch or conditions.says_who_enters(cues, opening),
        is_labelled_case=bool(cues.when_label.match(opening)),
        is_side=not is_step and bool(cues.side_title.search(title)),
        is_shown=not (is_step or is_branch) and bool(cues.showing_title.search(title)),
    )
