"""The statements of one file, each with what stands above it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import count, groupby
from typing import NamedTuple

from token_budget.document.document import Document
from token_budget.document.statements import Form, Paragraph, Statement, find_statements
from token_budget.document.text import Span
from token_budget.project.memo import query
from token_budget.project.project import Project

_COMMENT = re.compile(r" (?:#|//) ")
_COPIES = 3  # in one file; more of them reach no further

Spot = tuple[str, str, int]


class Text:
    def __init__(self, document: Document, parts: Iterable[Span] | None = None) -> None:
        """With `parts`, only those of the body. Each starts at a heading."""
        self.document, self.path = document, document.path
        parts = [Span(0, len(document.body))] if parts is None else parts
        self.statements = [one for part in parts for one in find_statements(document, part)]

    def __iter__(self) -> "map[Said]":
        return map(self.at, range(len(self.statements)))

    def at(self, number: int) -> "Said":
        return Said(self, number)

    @cached_property
    def whole(self) -> "Text":
        return Text(self.document)

    @cached_property
    def by_key(self) -> dict[str, list["Said"]]:
        """Each statement under its own words. A line of code is also under its code and its comment apart, and a
        paragraph's first statement under those of the whole paragraph.
        """
        found: dict[str, list[Said]] = {}
        for said in self:
            found.setdefault(said.key, []).append(said)
            if said.statement.form is Form.CODE and (comment := _COMMENT.search(said.key)):
                for part in (said.key[: comment.start()], said.key[comment.start() + 1 :]):
                    found.setdefault(part, []).append(said)
        for key, first in self._paragraphs.values():
            if key != first.key:
                found.setdefault(key, []).append(first)
        return {key: own[:_COPIES] for key, own in found.items()}

    @cached_property
    def by_spot(self) -> dict[Spot, "Said"]:
        return {spot: said for said, spot in zip(self, self.spots, strict=True)}

    @cached_property
    def spots(self) -> list[Spot]:
        """For each statement: its words, its heading, and how often those stood together before."""
        counts: dict[tuple[str, str], Iterator[int]] = defaultdict(count)
        return [(said.key, said.title, next(counts[said.key, said.title])) for said in self]

    def key_of(self, paragraph: Paragraph) -> str:
        return self._paragraphs[paragraph][0]

    @cached_property
    def _paragraphs(self) -> dict[Paragraph, tuple[str, "Said"]]:
        groups = ((paragraph, list(own)) for paragraph, own in groupby(self, lambda said: said.statement.paragraph))
        return {paragraph: (" ".join(said.key for said in own), own[0]) for paragraph, own in groups}

    def copies_of(self, said: "Said") -> list["Said"]:
        """The same words here. Layout may part a paragraph otherwise, so its words as a whole count too."""
        return self.by_key.get(said.key) or self.by_key.get(said.text.key_of(said.statement.paragraph), [])

    def has(self, said: "Said") -> bool:
        return any(one.key == said.key or one.statement.form is not Form.CODE for one in self.copies_of(said))

    @cached_property
    def frames(self) -> list[tuple["Said | None", "Said | None"]]:
        """For each statement, its heading, and the sentence with a colon that leads into its list."""
        found: list[tuple[Said | None, Said | None]] = []
        heading = lead = None
        for said, statement in zip(self, self.statements, strict=True):
            if statement.form is Form.HEADING:
                heading, lead = said, None
            found.append((heading, None if statement.form is Form.PROSE else lead))
            if statement.form is Form.PROSE:
                lead = said if statement.text.rstrip("*_").endswith((":", "：")) else None
        return found


class Said(NamedTuple):
    """A statement at its place."""

    text: Text
    number: int

    @property
    def statement(self) -> Statement:
        return self.text.statements[self.number]

    @property
    def key(self) -> str:
        return self.text.statements[self.number].key

    @property
    def path(self) -> str:
        return self.text.path

    @property
    def line(self) -> int:
        return self.text.document.line_of(self.statement.span.start)

    @property
    def end_line(self) -> int:
        return self.text.document.line_of(self.statement.span.end)

    @property
    def beside(self) -> tuple[Statement | None, Statement | None]:
        """The statements before and after it."""
        statements, number = self.text.statements, self.number
        return statements[number - 1] if number else None, next(iter(statements[number + 1 : number + 2]), None)

    @property
    def heading(self) -> Statement | None:
        heading = self.text.frames[self.number][0]
        return heading.statement if heading else None

    @property
    def title(self) -> str:
        return self.heading.text if self.heading else ""

    @property
    def frame(self) -> list["Said"]:
        """Its heading and its lead-in."""
        return list(filter(None, self.text.frames[self.number]))

    @property
    def context(self) -> str:
        return " ".join(one.statement.text for one in self.frame)


@query
def text_at(project: Project, path: str) -> Text | None:
    """None for a link too. Its text belongs to its target, or is none of this project's."""
    document = project.document(path) if project.is_own_file(path) else None
    return Text(document) if document else None
