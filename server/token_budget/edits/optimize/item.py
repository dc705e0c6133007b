"""One edit on the list."""

from collections.abc import Callable, Collection
from hashlib import sha256
from typing import Literal, NamedTuple

from token_budget.document.text import Span
from token_budget.edits.extract.choice import Choice
from token_budget.files.change import Change

ItemKind = Literal["guard", "guard-line", "extract", "move", "share", "hide", "scope"]


class Item(NamedTuple):
    kind: ItemKind
    path: str
    line: int
    title: str
    text: str  # that it is about. With the path it gives the id, which so changes with the text and not with its line.
    make: Callable[[Choice, Collection[str]], Change]  # from a decision, and the paths that other items take
    per_turn: int = 0  # tokens saved, net of what it adds
    per_run: int = 0  # apart from those
    decision: str = ""  # what a person has to decide; empty if it cannot change what the agent does
    proposal: Choice | None = None  # for an item that takes a condition or a destination
    needs_force: bool = False
    spans: tuple[tuple[str, Span], ...] = ()  # the text that it moves or changes

    @property
    def id(self) -> str:
        digest = sha256(f"{self.path}\0{self.text}".encode(errors="replace")).hexdigest()
        return f"{self.kind}-{digest[:6]}"

    @property
    def saving(self) -> int:
        return self.per_turn + self.per_run
