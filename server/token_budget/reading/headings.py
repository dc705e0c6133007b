"""What the kind of a file, and the headings above a place in it, say about the steps there."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable
from functools import cache, lru_cache
from typing import Literal, TypeAlias

from token_budget.document.document import Document
from token_budget.reading import conditions
from token_budget.reading.cues import cues_for

FileKind: TypeAlias = Literal["memory", "command", "other"]
# A place is in a "section", or in the "preamble" if sections follow. The other marks are explained where they are set.
Mark: TypeAlias = Literal[
    FileKind, "section", "preamble", "procedure", "closing", "menu", "conditional", "labelled", "side", "shown"
]
Setting: TypeAlias = frozenset[Mark]
MENU: Setting = frozenset(["menu"])

_LABEL = re.compile(r"\W*([^\W\d]+)(?: [^\W\d]{1,2})? ?[:：—–]")  # "Symptom" in "Symptom: no lock file"
_OPENING = re.compile(r"[\s>*_(]*([^\n]{0,200})")  # the first line after a heading
_FLAG = re.compile(r"(?<![\w-])--[a-z]")  # "Refresh (--refresh)"


class Headings:
    def __init__(self, document: Document, file: FileKind) -> None:
        self._body, self._headings, self._file = document.body, document.outline.headings, file
        self._notes: dict[Hashable, Setting] = document.notes
        self._parents: list[int] = []
        for index, heading in enumerate(self._headings):
            parent = index - 1
            while parent >= 0 and self._headings[parent].level >= heading.level:
                parent = self._parents[parent]
            self._parents.append(parent)
        self._labels = Counter(zip(self._parents, (_label(one.title) for one in self._headings), strict=True))
        self._first = int(bool(self._headings) and self._headings[0].level == 1)  # a file's title says nothing

    def setting_at(self, offset: int) -> Setting:
        key = self._file, bisect_right(self._headings, offset, key=lambda heading: heading.start) - 1
        return self._notes.get(key) or self._notes.setdefault(key, _shared(self._setting(key[1])))

    def _setting(self, index: int) -> Setting:
        """Sections side by side with one label are cases. A section has its parent's marks, but for two."""
        if index < self._first:
            marks: Setting = frozenset([self._file, "procedure"])
            return marks | {"preamble"} if self._headings[self._first :] else marks
        (_, end, _, title), parent = self._headings[index], self._parents[index]
        own = _marks(title, _OPENING.findall(self._body, end, end + 220)[0])
        own = own | {"side"} if _label(title) and self._labels[parent, _label(title)] > 1 else own
        return own | (self._setting(parent) - {"procedure", "preamble"})


@lru_cache(maxsize=4096)
def _label(title: str) -> str:
    found = _LABEL.match(title)
    return found[1].lower() if found and not cues_for(title).step_title.match(title) else ""


@lru_cache(maxsize=4096)
def _marks(title: str, opening: str) -> Setting:
    cues = cues_for(title + opening)
    is_branch = conditions.states_one(cues, title) or cues.branch_title.match(title) or _FLAG.search(title)
    is_step = cues.step_title.match(title) or cues.read.match(title)
    marks: dict[Mark, object] = {
        "section": True,
        "procedure": is_step or cues.procedure_title.search(title),
        "closing": cues.handoff_title.search(title),  # "Next steps", which is a "menu" if it offers several commands
        "conditional": is_branch or conditions.says_who_enters(cues, opening),
        "labelled": cues.when_label.match(opening),  # "**When**: ..."
        "side": not is_step and cues.side_title.search(title),  # "Troubleshooting"
        "shown": not (is_step or is_branch) and cues.showing_title.search(title),  # "Examples", "Related"
    }
    return _shared(frozenset(mark for mark, holds in marks.items() if holds))


@cache
def _shared(setting: Setting) -> Setting:
    """A large project has thousands of sections, and only a few dozen settings."""
    return setting
