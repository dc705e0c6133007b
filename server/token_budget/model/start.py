"""What a context holds before the user's first word."""

from collections import ChainMap
from typing import NamedTuple

from token_budget.agents import profile
from token_budget.document.markers import CONSTITUTION_GUARD
from token_budget.model.agent_settings import Session
from token_budget.model.context import AT_START, Context, Origin, Outcome
from token_budget.model.loads import Load, Via
from token_budget.model.memory import SentText, always_on_paths, sent_memory
from token_budget.model.steps import Site, located_steps
from token_budget.project.memo import query, stable_query
from token_budget.project.project import Project
from token_budget.reading.step import Certainty


class Start(NamedTuple):
    files: dict[str, Origin | None]
    loads: list[Load]
    guards_constitution: bool = False

    def context(self, number: int) -> Context:
        return Context(number, ChainMap({}, self.files), guards_constitution=self.guards_constitution)


@query
def always_on_start(project: Project, session: Session) -> Start:
    """What the agent's program puts there."""
    paths = always_on_paths(project, session) if session.agent else ()
    found = Start({}, [Load(paths[0] if paths else "", Via.ALWAYS_ON, Certainty.CERTAIN, 0)])
    for path, site in _import_sites(project, session) if session.agent else ():
        if (earlier := found.files.get(path)) and site.step >= 0 and profile(session.agent).memory.inline_imports:
            repeat = Load(path, Via.IMPORT, Certainty.CERTAIN, 0, 1, site.path, site, outcome=Outcome.REPEAT)
            found.loads.append(repeat._replace(earlier=earlier))
        elif not project.is_excluded(site.path):
            found.files.setdefault(path, Origin(site, AT_START))
    return found._replace(guards_constitution=bool(session.agent) and has_guard_line(project, session))


@stable_query
def _import_sites(project: Project, session: Session) -> list[tuple[str, Site]]:
    """Each always-on file with the import that brings it, as often as it is sent."""
    return [(sent.path, _site_of(project, sent)) for sent in sent_memory(project, session).files]


def _site_of(project: Project, sent: SentText) -> Site:
    located = located_steps(project, sent.parent) if sent.parent else ()
    index = next((index for index, (span, _) in enumerate(located) if span.start == sent.at), -1)
    return Site(sent.parent or sent.path, index)


@stable_query
def has_guard_line(project: Project, session: Session) -> bool:
    """Whether the agent's memory guards the constitution for all commands."""
    documents = filter(None, map(project.document, always_on_paths(project, session)))
    return any(not one.in_fence(at) for one in documents if (at := one.body.find(CONSTITUTION_GUARD)) >= 0)
