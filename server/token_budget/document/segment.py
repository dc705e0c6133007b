"""A body's text from one heading to the next: the unit of analysis that an edit elsewhere leaves alone."""

from token_budget.document.calls import Call, classify
from token_budget.document.imports import SYNTAXES, Import
from token_budget.document.lazy import lazy
from token_budget.document.passages import Paragraph, find_paragraphs, sentence_starts
from token_budget.document.paths import find_paths
from token_budget.document.prose import Prose
from token_budget.document.reads import Access, access_at, reads_by_name
from token_budget.document.text import Span
from token_budget.tokens import o200k


class Segment:
    """Offsets in its arguments and results count from the segment's start."""

    def __init__(self, text: str) -> None:
        self.text = text

    @lazy
    def tokens(self) -> int:
        return o200k.count(self.text)

    @lazy
    def _accesses(self) -> dict[Span, Access | None]:
        return {}

    @lazy
    def _calls(self) -> dict[Span, Call]:
        return {}

    def _prose(self) -> Prose:
        return Prose(self.text, list(find_paths(self.text)))

    def accesses(self, paths: list[Span]) -> list[Access]:
        """What is done with each of these paths. One that is only mentioned is left out."""
        if new := [span for span in paths if span not in self._accesses]:
            prose = self._prose()
            self._accesses.update((span, access_at(prose, span)) for span in new)
        return [access for span in paths if (access := self._accesses[span])]

    @lazy
    def reads_by_name(self) -> list[Access]:
        return list(reads_by_name(self._prose()))

    def calls(self, names: list[Span]) -> list[Call]:
        """How each of these names is used."""
        if new := [span for span in names if span not in self._calls]:
            prose = self._prose()
            self._calls.update((span, classify(prose, span)) for span in new)
        return [self._calls[span] for span in names]

    @lazy
    def memory_imports(self) -> list[Import]:
        """Claude Code's imports. They need a full parse, which is worth keeping."""
        return list(SYNTAXES["claude-memory"](self.text))

    @lazy
    def openings(self) -> list[str]:
        return sentence_starts(self.text)

    @lazy
    def paragraphs(self) -> list[Paragraph]:
        return find_paragraphs(self.text)
