"""The verdict on a path or a command's name: what the agent does with it, how surely, and by which rule."""

from enum import StrEnum
from typing import NamedTuple

from token_budget.document.text import Span
from token_budget.reading.names import Spelling


class Certainty(StrEnum):
    CERTAIN = "certain"  # the agent's program does it
    ORDERED = "ordered"  # every run takes this step
    POSSIBLE = "possible"  # under a condition, one branch among several, or unclear
    MENTION = "mention"  # no step at all


class Verb(StrEnum):
    READ = "read"
    WRITE = "write"
    APPEND = "append"
    OVERWRITE = "overwrite"
    CALL = "call"
    CLEAR = "clear"


WRITES = (Verb.WRITE, Verb.APPEND, Verb.OVERWRITE)


class Form(StrEnum):
    PROSE = "prose"
    SHELL = "shell"  # `cat path`, `> path`
    AT = "at"  # `@path`
    NAME = "name"  # "the constitution"


class Step(NamedTuple):
    """It holds no offset, so that a file's steps stay equal while someone types between them."""

    verb: Verb | None  # None for a mention
    written: str
    rule: str
    certainty: Certainty = Certainty.ORDERED  # for an agent that is not among `sent_by`
    form: Form = Form.PROSE
    guarded: bool = False
    deliberate: bool = False  # it is read again on purpose, or in order to be changed
    partial: bool = False  # of a section only
    never_repeats: bool = False  # an agent that has the file will not read it again
    is_carried_out: bool = False  # a read of a file that the agent is told to follow
    needs_file: str = ""  # as in "if X exists"
    spelling: Spelling | None = None  # of a name
    helps_caller: bool = False  # a call whose text does the caller's own work, which the caller may retell
    handoff: bool = False  # a call that comes after the command's own work
    subagent: int = 0  # steps with the same number share one subagent's context
    # The rest is filled in by those who know the project.
    target: str = ""  # a project file; empty if there is none
    sent_by: tuple[str, ...] = ()  # the agents whose programs attach or import the target
    built_in: str = ""  # the subagent's name, if it is one of an agent's own that get no memory

    @property
    def is_possible(self) -> bool:
        return self.certainty is Certainty.POSSIBLE

    @property
    def is_skippable(self) -> bool:
        """Whether it is a possible call that has its place in a sequence."""
        return self.rule == "step-with-exception"

    def certainty_for(self, agent: str) -> Certainty:
        return Certainty.CERTAIN if agent in self.sent_by else self.certainty


class Located(NamedTuple):
    span: Span  # empty for a step in the front matter
    step: Step
