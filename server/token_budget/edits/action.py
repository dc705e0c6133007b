"""An edit on offer, and the place in a file for which offers are made."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

from token_budget.document.document import Document, Section
from token_budget.document.text import Span
from token_budget.files.change import Change


class Group(Enum):
    FIX = auto()
    EXTRACT = auto()
    INLINE = auto()
    REWRITE = auto()


class Action(NamedTuple):
    """It is worked out only when chosen."""

    id: str  # the same for the same edit, whatever its title and whoever offers it
    title: str
    make: Callable[[], Change]
    group: Group = Group.FIX
    disabled: str = ""  # why it cannot be done


class Cursor(NamedTuple):
    document: Document
    span: Span  # negative in the front matter
    asked: bool  # by the user; an editor also asks by itself, whenever the cursor moves

    @property
    def has_selection(self) -> bool:
        return self.span.start >= 0 and len(self.document.slice(self.span).strip()) > 1  # Helix always selects one

    @property
    def section(self) -> Section | None:
        return self.document.section_at(self.span.start)

    @property
    def on_heading(self) -> bool:
        return self.section is not None and self.span.end <= self.section.heading.end + 1
