"""The one type for something that enters a context."""

from enum import StrEnum
from typing import NamedTuple

from token_budget.model.context import Origin, Outcome
from token_budget.model.steps import Site
from token_budget.reading.step import Certainty


class Via(StrEnum):
    ALWAYS_ON = "always-on"  # all of it, as one load
    IMPORT = "import"  # a part of that which is sent twice
    INHERITED = "inherited"  # all that a subagent's parent holds
    BODY = "body"
    ATTACHMENT = "attachment"
    READ = "read"
    BRANCH = "branch"  # the smallest of a router's branches, since every run takes one


class Load(NamedTuple):
    """Something enters a context, or would but for its `outcome`."""

    path: str
    via: Via
    certainty: Certainty
    context: int
    depth: int = 0
    command: str = ""  # the command or memory file whose text led here
    site: Site | None = None  # the step that does it
    phase: int = -1  # the step of the run's first command that led here
    outcome: Outcome = Outcome.NEW
    earlier: Origin | None = None  # of a repeat
    chain: tuple[str, ...] = ()  # of a repeat: the commands from the earlier load to this one
    opens_branch: bool = False  # it is possible, at a place that every run gets to
    parent: int = 0  # the context from which it is inherited
    at_start: bool = False  # memory has it read in every session
    has_memory: bool = True  # of the always-on text; some subagents get only the listing

    @property
    def is_possible(self) -> bool:
        return self.certainty is Certainty.POSSIBLE
