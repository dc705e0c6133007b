"""A body's text from one heading to the next: the unit of analysis that an edit elsewhere leaves alone."""

from collections.abc import Callable
from functools import cached_property

from token_budget.document.calls import Call, classify
from token_budget.document.changed import Changed, changed_lines
from token_budget.document.cues import Cues, cues_for
from token_budget.document.imports import SYNTAXES, Import
from token_budget.document.passages import Paragraph, find_paragraphs, landmarks
from token_budget.document.prose import Prose
from token_budget.document.reads import Access, access_at, reads_by_name
from token_budget.document.ripple import ripple
from token_budget.document.text import Span, line_around, occurrences
from token_budget.tokens import o200k


class Segment:
    """Offsets in its arguments and results count from the segment's start."""

    _by_name: list[Access] | None = None

    def __init__(self, text: str, earlier: "Segment | None" = None) -> None:
        """`earlier` is the same segment before an edit."""
        self.text = text
        self._accesses: dict[Span, Access | None] = {}
        self._calls: dict[Span, Call] = {}
        self._earlier = earlier
        if earlier:
            earlier._earlier = None

    @cached_property
    def tokens(self) -> int:
        return o200k.count(self.text)

    @cached_property
    def cues(self) -> Cues:
        if self._earlier and self._changed:
            lines = self._earlier.text[slice(*self._changed.old)] + self.text[slice(*self._changed.new)]
            if cues_for(lines).is_english and self._earlier.cues.is_english:
                return self._earlier.cues
        return cues_for(self.text)

    @cached_property
    def _changed(self) -> Changed | None:
        return changed_lines(self._earlier.text, self.text) if self._earlier else None

    def accesses(self, paths: list[Span], prose: Callable[[], Prose]) -> list[Access]:
        """What is done with each of these paths. One that is only mentioned is left out."""
        self._take_over(prose)
        for span in paths:
            if span not in self._accesses:
                self._accesses[span] = access_at(prose(), span)
        return [access for span in paths if (access := self._accesses[span])]

    def reads_by_name(self, prose: Callable[[], Prose]) -> list[Access]:
        if self._by_name is None:
            self._by_name = list(reads_by_name(prose()))
        return self._by_name

    def calls(self, names: list[Span], prose: Callable[[], Prose]) -> list[Call]:
        """How each of these names is used."""
        self._take_over(prose)
        for span in names:
            if span not in self._calls:
                self._calls[span] = classify(prose(), span)
        return [self._calls[span] for span in names]

    def _take_over(self, prose: Callable[[], Prose]) -> None:
        """Keep what the earlier version knew outside the reach of the edit, unless it points at another line."""
        earlier, changed = self._earlier, self._changed
        stale = earlier and changed and ripple(earlier.text, changed, prose())
        self._earlier = None
        if not (earlier and changed and stale):
            return

        def moved(span: Span) -> Span | None:
            now = span if span.start < changed.start else span.shifted(changed.growth)
            return None if changed.old.holds(span.start) or stale.holds(now.start) else now

        for span, access in earlier._accesses.items():
            if (now := moved(span)) and (access is None or access.delegation is None):
                self._accesses[now] = access and access._replace(span=now)
        for span, call in earlier._calls.items():
            if (now := moved(span)) and call.delegation is None and not call.introduces:
                self._calls[now] = call._replace(span=now)

    @cached_property
    def delegates_from(self) -> int:
        """Where it says that each call gets a subagent of its own; -1 if it does not."""
        lines = (line_around(self.text, at) for word in ("agent", "Agent") for at in occurrences(self.text, word))
        for start, end in sorted(set(lines)):
            if said := cues_for("").each_in_a_subagent.search(self.text[start:end]):
                return start + said.start()
        return -1

    @cached_property
    def memory_imports(self) -> list[Import]:
        """Claude Code's imports. They need a full parse, which is worth keeping."""
        return list(SYNTAXES["claude-memory"](self.text))

    @cached_property
    def landmarks(self) -> list[int]:
        return landmarks(self.text)

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return find_paragraphs(self.text)
