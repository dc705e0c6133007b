"""A body's text from one heading to the next, or a part of a long list: what an edit elsewhere leaves alone."""

from collections.abc import Hashable
from functools import cached_property
from itertools import islice
from typing import Any

from token_budget import bounds
from token_budget.document.imports import SYNTAXES, Import
from token_budget.document.passages import Paragraph, find_paragraphs, landmarks
from token_budget.document.paths import find_paths
from token_budget.document.text import Span, count_words
from token_budget.tokens import o200k


class Segment:
    """Its facts depend on its text alone. Offsets count from its start."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.notes: dict[Hashable, Any] = {}  # plain facts that the reader has worked out from the text

    @cached_property
    def tokens(self) -> int:
        return o200k.count(self.text)

    @cached_property
    def words(self) -> int:
        return count_words(self.text)

    @cached_property
    def paths(self) -> list[Span]:
        return list(islice(find_paths(self.text), bounds.NAMES))

    @cached_property
    def memory_imports(self) -> list[Import]:
        return list(SYNTAXES["claude-memory"](self.text))

    @cached_property
    def landmarks(self) -> list[int]:
        return landmarks(self.text)

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return find_paragraphs(self.text)
