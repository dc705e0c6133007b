"""What the loads of a run cost. Certain and ordered loads make the totals; possible ones are added up apart."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from token_budget.agents.profile import INVOKED
from token_budget.model.agent_settings import Session
from token_budget.model.attachments import attachments
from token_budget.model.costs import always_on_tokens, body_tokens, file_tokens, listing_tokens
from token_budget.model.loads import Load, Via
from token_budget.model.runs import Run, Source
from token_budget.model.trace import Trace, start
from token_budget.project.project import Project
from token_budget.project.roles import role_of


class Charge(NamedTuple):
    load: Load
    size: int
    tokens: int  # what it adds on every run
    possible: int  # what it adds on some
    running_total: int  # of its context


class OnDemand(NamedTuple):
    """The files that a text tells the agent to read, and those that they do in turn."""

    reads: list[Charge]

    @property
    def every_run(self) -> int:
        return sum(read.tokens for read in self.reads)

    @property
    def possible(self) -> int:
        return sum(read.possible for read in self.reads)


def size_of(project: Project, session: Session, load: Load) -> int:
    if load.via is Via.ALWAYS_ON:
        return (always_on_tokens if load.has_memory else listing_tokens)(project, session) if session.agent else 0
    return body_tokens(project, load.path, session.agent) if load.via is Via.BODY else file_tokens(project, load.path)


def charges(project: Project, session: Session, loads: Iterable[Load]) -> list[Charge]:
    """A file that one command may read counts once, and not at all if that command always reads it."""
    loads = list(loads)
    counted = {(load.context, load.command, load.path) for load in loads if not load.is_possible}
    found, totals = [], Counter[int]()
    for load in loads:
        size = totals[load.parent] if load.via is Via.INHERITED else size_of(project, session, load)
        key = (load.context, load.command, load.path)
        sent = size if load.outcome.sends_text and load.via is not Via.IMPORT else 0
        tokens, possible = (0, 0 if key in counted else sent) if load.is_possible else (sent, 0)
        counted.add(key)
        totals[load.context] += tokens
        found.append(Charge(load, size, tokens, possible, totals[load.context]))
    return found


def on_demand(project: Project, session: Session, path: str) -> OnDemand:
    begun = start(project, session)
    if begun.files.get(path) and not any(load.at_start and load.path == path for load in begun.loads):
        loads = [load for load in begun.loads if load.at_start and load.command == path]
    else:
        traced = Trace(project, session, calls=False).of_run(Run("", Source.COMMAND, (path,)))
        attached = _attached_as_a_guest(project, session, path)
        loads = [load for load in traced if load.via is Via.READ and not load.at_start and load.path not in attached]
    return OnDemand([charge for charge in charges(project, session, loads) if charge.tokens or charge.possible])


def _attached_as_a_guest(project: Project, session: Session, path: str) -> set[str]:
    """In a package that is written for any agent, `@file` is a read, unless this agent's program attaches it."""
    role = role_of(project, path, session.agent)
    if role is None or role.kind not in INVOKED or role.agent == session.agent:
        return set()
    return {one.path for one in attachments(project, role._replace(agent=session.agent), session.cwd)}


def read_at_start(project: Project, session: Session) -> OnDemand:
    """What the always-on text has the agent read."""
    loads = [load for load in start(project, session).loads if load.at_start]
    return OnDemand([charge for charge in charges(project, session, loads) if charge.tokens or charge.possible])
