"""The verdict on each path and each command's name in a body. A segment's verdicts last as long as its text does."""

import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import groupby
from typing import TypeAlias
from weakref import WeakKeyDictionary

from token_budget import bounds
from token_budget.document.document import SUBAGENT_CLOSE, SUBAGENT_OPEN, Document
from token_budget.document.segment import Segment
from token_budget.document.text import Span
from token_budget.reading.clause import Clause
from token_budget.reading.headings import MENU, FileKind, Headings, Setting
from token_budget.reading.names import Spelling, find_names
from token_budget.reading.prose import Prose
from token_budget.reading.step import Located, Step, Verb
from token_budget.reading.verdict import judge

CLEAR = "clear"
_Spans: TypeAlias = Sequence[tuple[Span, Spelling | None]]  # a path has no spelling
_TAGGED = re.compile(rf"{SUBAGENT_OPEN}.*?(?:{SUBAGENT_CLOSE}|\Z)", re.DOTALL)  # to the closing tag, or to the end


class _Reader:
    """Of one segment. Offsets count from its start."""

    def __init__(self, segment: Segment) -> None:
        self.text, self.paths = segment.text, segment.paths
        self.verdicts: dict[tuple[Span, Setting, Spelling | None], Step] = {}

    @cached_property
    def prose(self) -> Prose:
        return Prose(self.text, self.paths)

    @cached_property
    def names(self) -> dict[Span, Spelling]:
        return find_names(self.text)

    @cached_property
    def constitutions(self) -> _Spans:
        """Where "the constitution" stands right after a verb of reading."""
        found = self.prose.cues.constitution.finditer(self.prose.masked) if "onstitu" in self.text else ()
        reads = (one for one in found if self.prose.cues.read.search(self.text, max(one.start() - 12, 0), one.start()))
        return [(Span(*one.span()), None) for one in reads]


_READERS: WeakKeyDictionary[Segment, _Reader] = WeakKeyDictionary()


class Uses:
    """The `subagent` of a step that it gives is one more than the offset at which that subagent is started."""

    def __init__(self, document: Document, file: FileKind = "other") -> None:
        self._document, self._file = document, file
        readers = (_READERS.get(one) or _READERS.setdefault(one, _Reader(one)) for one in document.segments)
        self._readers = list(zip(document.starts, readers, strict=False))
        self._tagged = [Span(*tag.span()) for tag in _TAGGED.finditer(document.body)]

    def of_paths(self, matters: Callable[[str], object] = bool) -> list[Located]:
        """Only of the paths that `matters` accepts, since a verdict is costly. Mentions are included."""
        found: list[Located] = []
        for start, reader in self._readers:
            spans = [(span, None) for span in reader.paths if matters(reader.text[span.start : span.end])]
            own = self._judged(start, reader, spans[: max(bounds.NAMES - len(found), 0)])
            by_path = (step for _, step in own if step.verb and "constitution" in step.written.lower())
            if reader.constitutions and not any(by_path):
                own += [one for one in self._judged(start, reader, reader.constitutions) if one.step.verb is Verb.READ]
            found += own
        return found

    def of_names(self, is_command: Callable[[str], object]) -> list[Located]:
        found: list[Located] = []
        for start, reader in self._readers:
            known = (one for one in reader.names.items() if is_command(reader.text[slice(*one[0])]))
            spans = [next(rivals) for _, rivals in groupby(known, lambda one: one[0].end)][: bounds.NAMES - len(found)]
            own = self._judged(start, reader, spans)
            is_menu = len({step.written for _, step in own if step.verb} - {CLEAR}) > 1
            found += self._judged(start, reader, spans, is_menu=True) if is_menu else own
        return found

    def clause_at(self, span: Span) -> Clause:
        start, reader = self._readers[self._document.segment_index(span.start)]
        return Clause(reader.prose, span.shifted(-start), self._headings.setting_at(span.start), None)

    @cached_property
    def _headings(self) -> Headings:
        return Headings(self._document, self._file)

    def _judged(self, start: int, reader: _Reader, spans: _Spans, *, is_menu: bool = False) -> list[Located]:
        found = []
        for span, spelling in spans:
            setting = self._headings.setting_at(start + span.start)
            key = span, setting | MENU if is_menu and "closing" in setting else setting, spelling
            step = reader.verdicts.get(key) or reader.verdicts.setdefault(key, judge(Clause(reader.prose, *key)))
            tags = (tag.start + 1 for tag in self._tagged if tag.holds(start + span.start))
            subagent = next(tags, step.subagent and start + step.subagent)
            found.append(Located(span.shifted(start), step._replace(subagent=subagent) if subagent else step))
        return found
