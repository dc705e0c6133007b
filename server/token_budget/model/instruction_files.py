"""The instruction files: those that agents find, and whatever these import or read."""

import posixpath

from token_budget.agents.profile import MEMORY_OR_RULE, Kind
from token_budget.files.paths import is_outside
from token_budget.model.agent_settings import Session
from token_budget.model.context import is_followed
from token_budget.model.memory import always_on_files
from token_budget.model.runs import sessions_running
from token_budget.model.steps import steps
from token_budget.project.detection import detected_agents
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, roles_by_path, roles_of
from token_budget.reading.step import Verb


def gives_orders(project: Project, path: str) -> bool:
    """A constitution or a state file is only read, whatever it says about other files."""
    return kind_of(project, path) not in (Kind.STATE, Kind.CONSTITUTION)


def sessions_near(project: Project, path: str) -> list[Session]:
    """Each detected agent, started where a memory or rule file applies."""
    folders = dict.fromkeys([role.start for role in roles_of(project, path) if role.kind in MEMORY_OR_RULE] or [""])
    return [Session(agent, folder) for agent in detected_agents(project) for folder in folders]


def sessions_with(project: Project, path: str) -> list[Session]:
    """A session of each agent that has a file always on, or else finds it. With no agent, one without any."""
    sessions = {session.agent: session for session in sessions_running(project, path) if session.agent}
    sessions |= {session.agent: session for session in always_on_files(project).get(path, ())}
    return list(sessions.values()) or [Session("")]


@query
def read_targets(project: Project, path: str) -> tuple[str, ...]:
    """The project's files that a file imports, attaches or has read."""
    targets = (step.target for step in steps(project, path) if step.verb is Verb.READ and step.target)
    return tuple(target for target in dict.fromkeys(targets) if not is_outside(target))


@query
def instruction_files(project: Project) -> list[str]:
    known = (*roles_by_path(project), *always_on_files(project))
    found = {path for path in known if not is_outside(path) and not project.is_excluded(path)}
    pending = [path for path in sorted(found) if gives_orders(project, path)]
    while pending:
        for target in read_targets(project, pending.pop()):
            if target in found or project.is_excluded(target):
                continue
            if is_followed(project, target):
                pending.append(target)
            if is_followed(project, target) or project.problem(target, as_text=True):
                found.add(target)
    return sorted(found, key=posixpath.split)


def readers_of(project: Project, target: str) -> list[str]:
    return [path for path in instruction_files(project) if target in read_targets(project, path)]
