"""The verdict on each path and each command's name in a body. A segment's verdicts last as long as its text does."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from weakref import WeakKeyDictionary

from token_budget import bounds
from token_budget.document.document import SUBAGENT_CLOSE, SUBAGENT_OPEN, Document
from token_budget.document.segment import Segment
from token_budget.document.text import Span
from token_budget.reading.clause import Clause
from token_budget.reading.cues import cues_for
from token_budget.reading.headings import FileKind, Headings, Setting
from token_budget.reading.names import commands_among, find_names
from token_budget.reading.prose import Prose
from token_budget.reading.step import Located, Step, Verb
from token_budget.reading.subagents import brief_of
from token_budget.reading.verdict import judge

CLEAR = "clear"
_TAGGED = re.compile(rf"{SUBAGENT_OPEN}.*?(?:{SUBAGENT_CLOSE}|\Z)", re.DOTALL)  # to the closing tag, or to the end


class _Reader:
    """Of one segment. Offsets count from its start."""

    def __init__(self, segment: Segment) -> None:
        self.text, self.paths = segment.text, segment.paths
        self._verdicts: dict[tuple[Span, Setting, bool], Step] = {}

    @cached_property
    def prose(self) -> Prose:
        return Prose(self.text, self.paths)

    @cached_property
    def names(self) -> list[Span]:
        return find_names(self.text)

    @cached_property
    def constitutions(self) -> list[Span]:
        """Where an order to read is followed by "the constitution". A label is no order."""
        if "constitu" not in self.text.lower():
            return []
        found = self.prose.cues.constitution.finditer(self.prose.masked)
        ends = {verb.end() + 1 for verb in self.prose.cues.read.finditer(self.prose.masked)}
        return [
            Span(*one.span()) for one in found if one.start() in ends and self.text[one.end() :][:1] not in ("*", ":")
        ]

    @cached_property
    def delegates_from(self) -> int | None:
        """Where it says that each call gets a subagent of its own."""
        said = cues_for("").each_in_a_subagent.search(self.text)
        return said.start() if said else None

    def verdict(self, span: Span, setting: Setting, *, is_name: bool) -> Step:
        if (key := (span, setting, is_name)) not in self._verdicts:
            self._verdicts[key] = judge(Clause(self.prose, span, setting, is_name=is_name))
        return self._verdicts[key]


_READERS: WeakKeyDictionary[Segment, _Reader] = WeakKeyDictionary()


class Uses:
    """The `subagent` of a step that it gives is one more than the offset at which that subagent is started."""

    def __init__(self, document: Document, file: FileKind = "other") -> None:
        self._document, self._file = document, file
        readers = (_READERS.get(one) or _READERS.setdefault(one, _Reader(one)) for one in document.segments)
        self._readers = list(zip(document.starts, readers, strict=False))
        tags = _TAGGED.finditer(document.body) if SUBAGENT_OPEN in document.body else ()
        self._tagged = [Span(*tag.span()) for tag in tags]

    def of_paths(self, matters: Callable[[str], object] = bool) -> list[Located]:
        """Only of the paths that `matters` accepts, since a verdict is costly. Mentions are included."""
        found: list[Located] = []
        for start, reader in self._readers:
            spans = [span for span in reader.paths if matters(reader.text[span.start : span.end])]
            own = list(self._judged(start, reader, spans[: max(bounds.NAMES - len(found), 0)]))
            if not any(step.verb and "constitution" in step.written.lower() for _, step in own):
                own += [one for one in self._judged(start, reader, reader.constitutions) if one.step.verb is Verb.READ]
            found += sorted(own, key=lambda one: one.span)
        return found

    def of_names(self, is_command: Callable[[str], object]) -> list[Located]:
        found: list[Located] = []
        for start, reader in self._readers:
            spans = commands_among(reader.text, reader.names, is_command)[: bounds.NAMES - len(found)]
            own = list(self._judged(start, reader, spans, is_name=True))
            is_menu = len({step.written for _, step in own if step.verb} - {CLEAR}) > 1
            found += self._judged(start, reader, spans, is_name=True, is_menu=True) if is_menu else own
        return [self._delegated(one) for one in found]

    def brief_at(self, name: Span) -> Span:
        start, reader = self._readers[self._document.segment_index(name.start)]
        return brief_of(reader.prose, name.shifted(-start)).shifted(start)

    @cached_property
    def _headings(self) -> Headings:
        return Headings(self._document, self._file)

    def _judged(
        self, start: int, reader: _Reader, spans: Iterable[Span], *, is_name: bool = False, is_menu: bool = False
    ) -> Iterator[Located]:
        for span in spans:
            setting = self._headings.setting_at(at := start + span.start)
            setting = setting._replace(is_menu=True) if is_menu and setting.is_closing else setting
            step = reader.verdict(span, setting, is_name=is_name)
            subagent = next(
                (tag.start + 1 for tag in self._tagged if tag.holds(at)), step.subagent and start + step.subagent
            )
            yield Located(span.shifted(start), step._replace(subagent=subagent) if subagent else step)

    @cached_property
    def _delegates_from(self) -> int:
        said = (start + one.delegates_from for start, one in self._readers if one.delegates_from is not None)
        return next(said, len(self._document.body))

    def _delegated(self, call: Located) -> Located:
        span, step = call
        is_own = step.verb and not step.subagent and span.start > self._delegates_from
        return Located(span, step._replace(subagent=span.start + 1)) if is_own else call
