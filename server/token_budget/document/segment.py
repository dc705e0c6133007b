"""A body's text from one heading to the next: the unit of analysis that an edit elsewhere leaves alone."""

from functools import cached_property

from token_budget.document.calls import Call, classify, find_names
from token_budget.document.imports import SYNTAXES, Import
from token_budget.document.passages import Paragraph, find_paragraphs
from token_budget.document.paths import find_paths
from token_budget.document.prose import Prose
from token_budget.document.reads import Access, find_accesses
from token_budget.document.text import Span
from token_budget.tokens import o200k


class Segment:
    """Offsets in its results count from the segment's start."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._calls: dict[Span, Call] = {}

    @cached_property
    def tokens(self) -> int:
        return o200k.count(self.text)

    @cached_property
    def words(self) -> int:
        return len(self.text.split())

    @cached_property
    def paths(self) -> list[Span]:
        return list(find_paths(self.text))

    @cached_property
    def accesses(self) -> list[Access]:
        if not self.paths and "onstituti" not in self.text and "onstituci" not in self.text:
            return []
        return find_accesses(Prose(self.text, self.paths), self.paths)

    @cached_property
    def names(self) -> list[tuple[Span, str]]:
        return [(span, self.text[span.start : span.end]) for span in find_names(self.text)]

    def calls(self, spans: list[Span]) -> list[Call]:
        """How each of these `names` is used."""
        if new := [span for span in spans if span not in self._calls]:
            prose = Prose(self.text, self.paths)
            self._calls.update((span, classify(prose, span)) for span in new)
        return [self._calls[span] for span in spans]

    @cached_property
    def memory_imports(self) -> list[Import]:
        """Claude Code's imports. They need a full parse, which is worth keeping."""
        return list(SYNTAXES["claude-memory"](self.text))

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return find_paragraphs(self.text)
