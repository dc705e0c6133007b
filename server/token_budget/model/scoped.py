"""Scoped text: the nested memory and the rules that an agent gets only when it works on certain files."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from token_budget.agents import agent_folders, profile
from token_budget.agents.profile import Kind, Matching
from token_budget.files.paths import folders_down_to
from token_budget.model.agent_settings import Session, configured
from token_budget.model.listing import listed_later
from token_budget.model.memory import SentText, always_on_paths, sent_later, sent_memory, start_folders
from token_budget.model.memory_sources import (
    Applies,
    Source,
    from_root,
    nested_sources,
    rule_folder,
    rule_globs,
    sources,
)
from token_budget.project.file_lists import all_files, telling_files
from token_budget.project.globs import matches
from token_budget.project.memo import query, stable_query
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path


class Scope(NamedTuple):
    """Some of a project's files: those in a folder, or those of them that globs select."""

    folder: str = ""
    globs: tuple[str, ...] = ()
    matching: Matching = "lenient"

    def covers(self, path: str) -> bool:
        is_inside = path.startswith(f"{self.folder}/")
        return (is_inside or not self.folder) and matches(self.globs, path, self.matching) if self.globs else is_inside

    def __str__(self) -> str:
        return ", ".join(self.globs) or f"{self.folder}/"


class Part(NamedTuple):
    """A nested memory file, a scoped rule, or the listing entry of a skill that is for certain files."""

    path: str
    scope: Scope
    texts: tuple[SentText, ...]  # as they are sent: the file, and what it imports that is not always on
    arrives: bool = True  # if not, only an agent that is started in its folder gets it


class LeftOut(NamedTuple):
    """A nested memory file that an agent does not get with the files beside it."""

    path: str
    reason: str


@query
def scoped_parts(project: Project, session: Session) -> list[Part]:
    found = [part for source in sources(project, session) for part in _as_rule(project, session, source)]
    for folder in _memory_folders(project, session.agent):
        if session.cwd in folders_down_to(folder)[:-1]:
            found += _in_folder(project, session, folder)
    return [part for part in (*found, *_skills(project, session)) if part.texts]


@stable_query
def _memory_folders(project: Project, agent: str) -> list[str]:
    """Also where nobody starts an agent, as in `.github/` or a template, and under a name that has no role."""
    names = tuple(f"/{name}" for group in configured(project, agent).memory.groups for name in group)
    is_usual = configured(project, agent).memory.groups == profile(agent).memory.groups
    files = (path for path in (telling_files if is_usual else all_files)(project) if path.endswith(names))
    folders = {posixpath.dirname(path) for path in files if not project.is_excluded(path)}
    own = agent_folders() - {".github"}
    return list(
        dict.fromkeys([*start_folders(project), *sorted(one for one in folders if own.isdisjoint(one.split("/")))])
    )


def _as_rule(project: Project, session: Session, source: Source) -> Iterator[Part]:
    if source.applies is Applies.SCOPED and (globs := rule_globs(project, session.agent, source)):
        texts = sent_later(project, session, source).files
        matching = configured(project, session.agent).rules[source.rules].matching
        scope = Scope(rule_folder(project, source) if matching == "glob" else "", globs, matching)
        yield Part(source.path, scope, _not_always_on(project, session, texts, source))


def _in_folder(project: Project, session: Session, folder: str) -> Iterator[Part]:
    """What a scoped rule imports comes with the folder, whatever its globs say."""
    agent, there = session.agent, session._replace(cwd=folder)
    on_demand = configured(project, agent).memory.nested_on_demand
    for source in nested_sources(project, session, folder):
        yield from _as_rule(project, session, source) if on_demand else ()
        if source.applies in (Applies.ALWAYS, Applies.SCOPED):
            memory = sent_later(project, session, source) if on_demand else sent_memory(project, there)
            texts = [sent for sent in memory.files if sent.top == source.path]
            texts = [sent for sent in texts if sent.parent or source.applies is Applies.ALWAYS]
            yield Part(source.path, Scope(folder), _not_always_on(project, session, texts, source), on_demand)


def _skills(project: Project, session: Session) -> Iterator[Part]:
    for role, name, text, _, written in listed_later(project, session):
        globs = tuple(from_root(role.start, glob, "gitignore") for glob in written)
        scope = Scope(globs=globs, matching="gitignore") if globs else Scope(role.start)
        yield Part(role.path, scope, (SentText(role.path, "listing", text, name=name),))


def _not_always_on(
    project: Project, session: Session, texts: Iterable[SentText], source: Source
) -> tuple[SentText, ...]:
    always = always_on_paths(project, session)
    return tuple(
        sent._replace(kind=source.kind) if sent.path == source.path else sent
        for sent in texts
        if sent.inline or sent.path not in always
    )


def texts_with(project: Project, session: Session, files: Sequence[str]) -> list[SentText]:
    """What arrives while the agent works on these files. Only an inline import comes more than once."""
    parts = (part for part in scoped_parts(project, session) if part.arrives and any(map(part.scope.covers, files)))
    return list({sent.key: sent for part in parts for sent in part.texts}.values())


@query
def nested_memory(project: Project) -> dict[str, list[str]]:
    """The memory files of each folder below the root, whichever agent they are for."""
    found: dict[str, dict[str, None]] = {folder: {} for folder in start_folders(project)[1:]}
    for path, roles in roles_by_path(project).items():
        for role in roles:
            if role.kind is Kind.MEMORY and role.start in found:
                found[role.start][path] = None
    return {folder: list(paths) for folder, paths in found.items() if paths}


def left_out(project: Project, session: Session, files: Sequence[str]) -> list[LeftOut]:
    """The memory of these files' folders, where the agent gets none of a folder's."""
    has = {*always_on_paths(project, session), *(sent.path for sent in texts_with(project, session, files))}
    return [
        LeftOut(path, _why_left_out(project, session, folder, path))
        for folder, paths in nested_memory(project).items()
        if has.isdisjoint(paths) and any(map(Scope(folder).covers, files))
        for path in paths
        if (project.text(path) or "").strip()
    ]


def _why_left_out(project: Project, session: Session, folder: str, path: str) -> str:
    agent, name = configured(project, session.agent), path.rpartition("/")[2]
    if any(source.path == path for source in nested_sources(project, session, folder)):
        return f"{agent.name} loads it only when it is started in {folder}/."
    if agent.memory.walk == "root":
        return f"{agent.name} loads no nested memory."
    if not any(name in group for group in agent.memory.groups):
        return f"{agent.name} does not read files named {name}."
    found = sources(project, session._replace(cwd=folder))
    hiding = next((source.alias for source in found if source.kind == "memory"), "")
    return f"{agent.name} skips it, because there is {hiding}." if hiding else f"{agent.name} is set to skip it."
