"""Runs: the sequences of commands that share one context."""

from enum import StrEnum
from typing import NamedTuple

from token_budget.agents import profile
from token_budget.agents.profile import INVOKED, Kind
from token_budget.errors import unknown
from token_budget.model.agent_settings import Session
from token_budget.model.commands import commands_by_name, display_name, home_of, name_key, resolve_command, speckit_rank
from token_budget.model.context import is_followed
from token_budget.model.shipping import shipper
from token_budget.model.steps import steps
from token_budget.project.memo import query
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import agents_of, role_of, roles_by_path, roles_of
from token_budget.reading.step import Certainty, Verb
from token_budget.reading.uses import CLEAR


class Source(StrEnum):
    COMMAND = "command"  # the run is whatever one command leads to
    SPECKIT = "speckit"
    SETTINGS = "settings"


class Run(NamedTuple):
    name: str
    source: Source
    commands: tuple[str, ...]  # paths, and "" for /clear

    @property
    def first(self) -> str:
        return next(filter(None, self.commands))


def sessions_running(project: Project, path: str) -> list[Session]:
    """Each detected agent that finds a command, started where it does. With no such agent, a session without one.

    What is only shipped runs in someone else's project.
    """
    if shipped := shipper(project, path):
        agents = dict.fromkeys(role.agent for role in roles_of(project, shipped.path))
        return [Session(agent, packages=(shipped.package,), elsewhere=True) for agent in agents]
    roles = {agent: role_of(project, path, agent) for agent in agents_of(project, path)}
    return [Session(agent, role.start if role else "") for agent, role in roles.items()] or [Session("")]


@query
def _commands(project: Project) -> list[Role]:
    return [roles[0] for roles in roles_by_path(project).values() if roles[0].kind in INVOKED]


@query
def pipelines(project: Project) -> list[Run]:
    """The runs that no file spells out: Spec Kit's order, and those of the settings."""
    configured = (_configured(project, name, names) for name, names in project.settings().pipelines.items())
    return [*_speckit_runs(project), *(run for run in configured if any(run.commands))]


def _speckit_runs(project: Project) -> list[Run]:
    by_home: dict[str, dict[int, str]] = {}
    for role in _commands(project):
        if (rank := speckit_rank(project, role.path)) is not None:
            phases = by_home.setdefault(home_of(role), {})
            if rank not in phases or role.kind is not Kind.SUBAGENT:
                phases[rank] = role.path
    return [
        Run(
            f"speckit ({home})" if len(by_home) > 1 else "speckit",
            Source.SPECKIT,
            tuple(map(phases.__getitem__, sorted(phases))),
        )
        for home, phases in by_home.items()
        if len(phases) > 1
    ]


def _configured(project: Project, name: str, names: tuple[str, ...]) -> Run:
    paths: list[str] = []
    for step in names:
        named = "" if name_key(step) == CLEAR else _named(project, step, paths[0] if paths else "")
        if named is not None:
            paths.append(named)
    return Run(name, Source.SETTINGS, tuple(paths))


def _named(project: Project, name: str, sibling: str = "") -> str | None:
    return resolve_command(project, sibling, name, INVOKED) or resolve_command(project, sibling, "speckit-" + name)


def run_of(project: Project, path: str) -> Run:
    """The run that starts with one command."""
    for pipeline in pipelines(project):
        if pipeline.source is Source.SPECKIT and path in pipeline.commands:
            return Run(display_name(project, path), Source.SPECKIT, pipeline.commands[pipeline.commands.index(path) :])
    return Run(display_name(project, path), Source.COMMAND, (path,))


@query
def every_run(project: Project) -> list[Run]:
    """The pipelines, and the run that starts with each command. The rules look at all of them."""
    return [*pipelines(project), *(run_of(project, role.path) for role in _commands(project))]


@query
def long_runs(project: Project) -> list[Run]:
    """The runs of more than one command."""
    own = (run for run in every_run(project) if run.source is Source.COMMAND and _calls_commands(project, run.first))
    in_speckit = {path for run in pipelines(project) if run.source is Source.SPECKIT for path in run.commands}
    started = {
        step.target for path in in_speckit for step in steps(project, path) if step.certainty is Certainty.CERTAIN
    }
    return [*pipelines(project), *(run for run in own if run.first not in started)]


def _calls_commands(project: Project, path: str) -> bool:
    """In its own text, or in a file that it always reads."""
    seen, pending = {path}, [path]
    while pending:
        for step in steps(project, pending.pop()):
            if step.certainty is not Certainty.ORDERED or step.target in seen:
                continue
            if step.verb is Verb.CALL:
                return True
            if step.verb is Verb.READ and step.target and is_followed(project, step.target):
                seen.add(step.target)
                pending.append(step.target)
    return False


def find_run(project: Project, name: str, agent: str | None = None) -> Run:
    for run in pipelines(project):
        if name in (run.name, run.name.partition(" ")[0]):
            return run
    own = (
        role.path
        for role in commands_by_name(project).get(name_key(name), ())
        if agent in agents_of(project, role.path)
    )
    path = next(own, None) or _named(project, name) or (name if name in roles_by_path(project) else None)
    if path is None:
        commands = {role.name for role in _commands(project) if role.kind is not Kind.SUBAGENT}
        raise unknown("command or run", name, [*(run.name for run in pipelines(project)), *sorted(commands)])
    return run_of(project, path if path == name else _unshadowed(project, path))


def _unshadowed(project: Project, path: str) -> str:
    """Of a command and a skill with one name, an agent that offers both under a slash starts the skill."""
    role = role_of(project, path)
    if (
        role is None
        or role.kind is not Kind.COMMAND
        or not role.agent
        or not profile(role.agent).skills.named_by_folder
    ):
        return path
    rivals = commands_by_name(project).get(name_key(role.name), ())
    own = (one for one in rivals if (one.kind, one.base, one.package) == (Kind.SKILL, role.base, role.package))
    return next((one.path for one in own if role.agent in agents_of(project, one.path)), path)
