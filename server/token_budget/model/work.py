"""Which work each scoped text is for."""

from collections.abc import Container, Iterable
from typing import NamedTuple

from token_budget.agents.profile import Kind
from token_budget.model.agent_settings import Session
from token_budget.model.folder_pointers import pointed_parts
from token_budget.model.memory import SentText, always_on_files
from token_budget.model.scoped import Part, Scope, scoped_parts
from token_budget.project.detection import detected_agents
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of


class Loaded(NamedTuple):
    """A scoped text, with all the scopes that bring it."""

    sent: SentText
    scopes: tuple[Scope, ...]

    @property
    def work(self) -> str:
        return work_on(self.scopes)


def work_on(scopes: Iterable[Scope]) -> str:
    return ", ".join(dict.fromkeys(map(str, scopes)))


def loaded(parts: Iterable[Part]) -> dict[str, Loaded]:
    found: dict[str, Loaded] = {}
    for part in parts:
        for sent in part.texts:
            first, scopes = found.get(sent.path, (sent, ()))
            found[sent.path] = Loaded(first, (*scopes, part.scope))
    return found


@query
def scoped_texts(project: Project, agent: str) -> dict[str, Loaded]:
    """What an agent gets for certain files only, also if it has to be started in their folder for that."""
    return loaded(scoped_parts(project, Session(agent)))


def pointed_among(project: Project, agent: str, paths: Container[str]) -> list[Part]:
    """Text that an edit puts behind a pointer for certain files is still paid for by the work on those."""
    return [part for part in pointed_parts(project, Session(agent)) if part.path in paths]


def scoped_to(project: Project, path: str) -> Loaded | None:
    """None if a file is always on at the root, or is no scoped text."""
    sessions = always_on_files(project).get(path, ())
    if any(not one.cwd for one in sessions) or not (sessions or kind_of(project, path) is Kind.RULE):
        return None
    return next(filter(None, (scoped_texts(project, agent).get(path) for agent in detected_agents(project))), None)


def scopes_of(project: Project, path: str) -> tuple[Scope, ...]:
    return text.scopes if (text := scoped_to(project, path)) else ()
