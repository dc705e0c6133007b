"""The verdict on each path and each command's name in a body. A segment's verdicts last as long as its text does."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import TypeAlias, cast

from token_budget import bounds
from token_budget.document.document import SUBAGENT_CLOSE, SUBAGENT_OPEN, Document
from token_budget.document.segment import Segment
from token_budget.document.text import Span
from token_budget.reading.clause import Clause
from token_budget.reading.headings import MENU, FileKind, Headings
from token_budget.reading.names import Spelling, find_names
from token_budget.reading.prose import Prose
from token_budget.reading.step import Located, Step, Verb
from token_budget.reading.verdict import judge

CLEAR = "clear"
_TAGGED = re.compile(rf"{SUBAGENT_OPEN}.*?(?:{SUBAGENT_CLOSE}|\Z)", re.DOTALL)  # to the closing tag, or to the end
_Spans: TypeAlias = Sequence[tuple[Span, Spelling | None]]  # a path has no spelling


@lru_cache(maxsize=8)  # it is several times the size of its text
def _prose(segment: Segment) -> Prose:
    return Prose(segment.text, segment.paths)


def _names(segment: Segment) -> _Spans:
    return find_names(segment.text)


def _constitutions(segment: Segment) -> _Spans:
    """Where "the constitution" stands right after a verb of reading."""
    if "onstitu" not in segment.text:
        return []
    cues, text = _prose(segment).cues, _prose(segment).masked
    found = (cues.constitution.match(text, verb.end() + 1) for verb in cues.read.finditer(text))
    return [(Span(*one.span()), None) for one in found if one]


def _noted(find: Callable[[Segment], _Spans], segment: Segment) -> _Spans:
    if find.__name__ not in segment.notes:
        segment.notes[find.__name__] = find(segment)
    return cast(_Spans, segment.notes[find.__name__])


class Uses:
    """The `subagent` of a step that it gives is one more than the offset at which that subagent is started."""

    def __init__(self, document: Document, file: FileKind = "other") -> None:
        self._document, self._file = document, file
        self._segments = list(zip(document.starts, document.segments, strict=False))
        self._tagged = [Span(*tag.span()) for tag in _TAGGED.finditer(document.body)]

    def of_paths(self, matters: Callable[[str], object] = bool) -> list[Located]:
        """Only of the paths that `matters` accepts, since a verdict is costly. Mentions are included."""
        found: list[Located] = []
        for start, segment in self._segments:
            spans = [(span, None) for span in segment.paths if matters(segment.text[span.start : span.end])]
            own = self._judged(start, segment, spans[: max(bounds.NAMES - len(found), 0)])
            if not any(step.verb and "constitution" in step.written.lower() for _, step in own):
                by_name = self._judged(start, segment, _noted(_constitutions, segment))
                own += [one for one in by_name if one.step.verb is Verb.READ]
            found += own
        return found

    def of_names(self, is_command: Callable[[str], object]) -> list[Located]:
        found: list[Located] = []
        for start, segment in self._segments:
            known = (one for one in _noted(_names, segment) if is_command(segment.text[slice(*one[0])]))
            spans = [next(rivals) for _, rivals in groupby(known, lambda one: one[0].end)][: bounds.NAMES - len(found)]
            own = self._judged(start, segment, spans)
            is_menu = len({step.written for _, step in own if step.verb} - {CLEAR}) > 1
            found += self._judged(start, segment, spans, is_menu=True) if is_menu else own
        return found

    def step_at(self, span: Span) -> Step:
        """The verdict on one of the body's paths."""
        start, segment = self._segments[self._document.segment_index(span.start)]
        return self._judged(start, segment, [(span.shifted(-start), None)])[0].step

    def clause_at(self, span: Span) -> Clause:
        start, segment = self._segments[self._document.segment_index(span.start)]
        return Clause(_prose(segment), span.shifted(-start), self._headings.setting_at(span.start), None)

    @cached_property
    def _headings(self) -> Headings:
        return Headings(self._document, self._file)

    def _judged(self, start: int, segment: Segment, spans: _Spans, *, is_menu: bool = False) -> list[Located]:
        found = []
        for span, spelling in spans:
            setting = self._headings.setting_at(start + span.start)
            key = span, setting | MENU if is_menu and "closing" in setting else setting, spelling
            step = segment.notes.get(key) or segment.notes.setdefault(key, judge(Clause(_prose(segment), *key)))
            tags = (tag.start + 1 for tag in self._tagged if tag.holds(start + span.start))
            subagent = next(tags, step.subagent and start + step.subagent)
            found.append(Located(span.shifted(start), step._replace(subagent=subagent) if subagent else step))
        return found
