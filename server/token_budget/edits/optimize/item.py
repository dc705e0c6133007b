"""One edit on the list."""

from collections.abc import Callable, Collection
from hashlib import sha256
from typing import Literal, NamedTuple

from token_budget.document.text import Span
from token_budget.edits.extract.choice import Choice
from token_budget.files.change import Change
from token_budget.model.scoped import Scope
from token_budget.model.work import work_on
from token_budget.wording import percent

WORTH_A_FILE = 400  # tokens on each turn of a typical task. For less, few authors want a new file.
ItemKind = Literal["guard", "guard-line", "extract", "move", "share", "hide", "scope", "import"]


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
    evidence: str = ""  # why it can be recommended, though it is not automatic
    clears_error: bool = False
    rules: tuple[str, ...] = ()  # the standing rules that a move takes along
    copies: tuple[str, ...] = ()  # the other files in which it makes the same edit
    proposal: Choice | None = None  # for an item that takes a condition or a destination
    needs_force: bool = False
    spans: tuple[tuple[str, Span], ...] = ()  # the text that it moves or changes
    trial: Change | None = None  # on which the figures are taken, if `make` needs a decision first
    agent: str = ""  # whose bill falls by exactly these figures
    scoped: int = 0  # saved on each turn of certain work, besides `per_turn`; negative if the text moves there
    scopes: tuple[Scope, ...] = ()  # the files of that work
    share: float | None = None  # of the commits, those that did such work
    is_listed: bool = True  # if not, it is of no use, but a stored plan may name it

    @property
    def id(self) -> str:
        digest = sha256(f"{self.path}\0{self.text}".encode(errors="replace")).hexdigest()
        return f"{self.kind}-{digest[:6]}"

    @property
    def is_recommended(self) -> bool:
        return not self.decision or bool(self.evidence)

    @property
    def saving(self) -> int:
        return self.per_run + (self.per_turn if self.average is None else self.average)

    @property
    def work(self) -> str:
        return work_on(self.scopes)

    @property
    def average(self) -> int | None:
        """Saved on each turn of a typical task."""
        return None if self.share is None else self.per_turn + round(self.share * self.scoped)

    @property
    def saves(self) -> str:
        parts = [f"{self.per_turn:,} a turn{f' outside {self.work}' * (self.scoped < 0)}"] if self.per_turn else []
        parts += [f"{self.scoped:,} a turn of work on {self.work}"] if self.scoped > 0 else []
        parts += [f"{self.per_run:,} a run"] if self.per_run else []
        often = f", which {percent(self.share or 0)} of commits touch, so {self.average or 0:,} on average"
        return " and ".join(parts) + often * (self.share is not None)
