"""One context of an agent, and the one definition of what a read does to it."""

import re
from collections import ChainMap
from enum import StrEnum
from typing import NamedTuple

from token_budget.agents.profile import INVOKED, Kind
from token_budget.model.steps import Site
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_artifact, is_for_people
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of
from token_budget.reading.step import Certainty, Step

AT_START = -1  # the invocation to which always-on text belongs

PROSE_ENDINGS = (".md", ".mdc", ".markdown", ".txt", ".rst")
_PASSES_ON = re.compile(r"(?<!\S)@\S|^\S+\.md\s*$")  # "@AGENTS.md", or a link that was checked out as text
_SHIM = 200  # characters in a memory file that does little more than import another


class Outcome(StrEnum):
    NEW = "new"
    REPEAT = "repeat"  # the text is sent again, for nothing
    REREAD = "re-read"  # it is sent again, and may have changed
    SKIPPED = "skipped"  # by its guard
    RESTATED = "restated"  # the author names one read twice

    @property
    def sends_text(self) -> bool:
        return self not in (Outcome.SKIPPED, Outcome.RESTATED)


class Origin(NamedTuple):
    """How a file came into a context."""

    site: Site
    invocation: int  # the position of its command in `Context.commands`


def is_prose(path: str) -> bool:
    """Whether a file is prose that stays the same along a run, unlike a feature's artifacts."""
    return path.lower().endswith(PROSE_ENDINGS) and ("/references/" in f"/{path}" or not is_artifact(path))


@query
def is_followed(project: Project, path: str) -> bool:
    """Whether the agent takes a file that it reads as further instructions."""
    is_for_agents = kind_of(project, path) in (*INVOKED, Kind.REFERENCE) and not is_for_people(path)
    return is_for_agents and is_prose(path) and not project.is_excluded(path) and not is_constitution(project, path)


@stable_query
def _is_worth_guarding(project: Project, path: str) -> bool:
    """A file that may change is read again for a reason, and one that is only an import costs less than a guard."""
    document = project.document(path) if kind_of(project, path) is Kind.MEMORY else None
    is_short = document and len(document.body) < _SHIM
    if project.is_excluded(path) or (document and is_short and _PASSES_ON.search(document.body)):
        return False
    return is_prose(path) or is_constitution(project, path)


class Context:
    def __init__(self, number: int, files: ChainMap[str, Origin | None], *, guards_constitution: bool = False) -> None:
        self.number = number
        self.files = files  # None for a file that has been written to since
        self.commands: list[str] = []
        self._read_by = ChainMap[str, int]()  # for each file, the last invocation that read it
        self._helps: dict[str, str] = {}  # for a command that does its caller's work, that caller
        self.guards_constitution = guards_constitution  # by a line in the memory, for all commands

    def branch(self, number: int | None = None) -> "Context":
        """A context that starts as this one is now. What happens in it stays there."""
        other = Context(number or self.number, self.files.new_child(), guards_constitution=self.guards_constitution)
        other.commands, other._read_by = list(self.commands), self._read_by.new_child()
        other._helps = self._helps
        return other

    def restart(self, files: dict[str, Origin | None], *, guards_constitution: bool) -> None:
        self.files, self.commands, self._read_by = ChainMap({}, files), [], ChainMap()
        self.guards_constitution = guards_constitution

    def holds(self, path: str) -> bool:
        return self.files.get(path) is not None

    def invoke(self, path: str, helps: str = "") -> int:
        """Note a command's body. Returns the number of this invocation."""
        self._helps[path] = helps
        self.commands.append(path)
        self.files[path] = Origin(Site(path), len(self.commands) - 1)
        return len(self.commands) - 1

    def write(self, path: str) -> None:
        self.files[path] = None

    def read(self, project: Project, step: Step, certainty: Certainty, origin: Origin) -> tuple[Outcome, Origin | None]:
        """Take a read. Returns what it does, and how the file came to be here before."""
        earlier = self.files.get(step.target)
        outcome = Outcome.NEW if earlier is None else self._again(project, step, certainty, earlier, origin)
        stays_whole = not step.partial and not (step.deliberate and earlier is None)
        if outcome.sends_text and stays_whole and (earlier is None or earlier.invocation != AT_START):
            self.files[step.target] = origin
        if outcome.sends_text and stays_whole:
            self._read_by[step.target] = origin.invocation
        return outcome, earlier

    def _again(self, project: Project, step: Step, certainty: Certainty, earlier: Origin, now: Origin) -> Outcome:
        """What a read does when the file is in context already."""
        constitution = is_constitution(project, step.target)
        is_standing = constitution and "/references/" not in step.target  # not a skill's own template for one
        is_a_body = earlier.site.step < 0 and earlier.invocation != AT_START  # a skill that was invoked
        if certainty is not Certainty.CERTAIN:
            if step.guarded or (constitution and self.guards_constitution and not step.deliberate):
                return Outcome.SKIPPED
            if step.deliberate:
                return Outcome.REREAD
            is_named_twice = is_a_body or now.invocation in (earlier.invocation, self._read_by.get(step.target))
            is_retold = self._helps.get(earlier.site.path) == now.site.path
            is_a_part = step.partial and earlier.invocation != AT_START
            if is_a_part or step.never_repeats or is_retold or (is_named_twice and not is_standing):
                return Outcome.RESTATED
        return Outcome.REPEAT if not is_a_body and _is_worth_guarding(project, step.target) else Outcome.REREAD
