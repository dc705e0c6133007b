"""How scoped text differs between two states of a project, and what that costs the work that gets it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.scoped import Part, Scope, scoped_parts
from token_budget.project.detection import detected_agents
from token_budget.project.file_lists import all_files
from token_budget.project.project import Project


class Work(NamedTuple):
    """What brings a scoped text to an agent."""

    agent: str
    scope: Scope  # a folder, or one glob
    arrives: bool  # if not, the agent has to be started there


Scoped = dict[tuple[str, Work], int]  # the tokens of each file


class ScopedChange(NamedTuple):
    path: str
    before: int
    after: int
    work: list[Work]
    net: int  # the most that work on one of those files pays more for scoped text, less what left the always-on text


def scoped_figures(project: Project) -> Scoped:
    return {
        (sent.path, Work(agent, scope, part.arrives)): sent.tokens
        for agent in detected_agents(project)
        for part in scoped_parts(project, Session(agent))
        for scope in _scopes(part)
        for sent in part.texts
    }


def _scopes(part: Part) -> list[Scope]:
    """Each glob apart, so that one more in a rule's list is a change only for its own files."""
    return [part.scope._replace(globs=(glob,)) for glob in part.scope.globs] or [part.scope]


def renamed(figures: Scoped, moved: Mapping[str, str], after: Project) -> Scoped:
    """With files under their new names. A folder that is gone has followed its memory file."""
    folders = {posixpath.dirname(old): posixpath.dirname(new) for old, new in moved.items()}
    scopes = {Scope(old): Scope(new) for old, new in folders.items() if not after.is_folder(old)}
    return {
        (moved.get(path, path), work._replace(scope=scopes.get(work.scope, work.scope))): tokens
        for (path, work), tokens in figures.items()
    }


def scoped_changes(before: Project, after: Project, old: Scoped, new: Scoped) -> Iterator[ScopedChange]:
    """A file's change stands once, with all the work for which it is the same."""
    found = defaultdict[tuple[str, int, int], list[Work]](list)
    for key in sorted({*old, *new}):
        if (was := old.get(key, 0)) != (now := new.get(key, 0)):
            found[key[0], was, now].append(key[1])
    changed = {path for path, _, _ in found}
    old, new = ({key: tokens for key, tokens in side.items() if key[0] in changed} for side in (old, new))
    kinds = _kinds_of_file({work.scope for _, work in (*old, *new)}, all_files(after)) if found else set()

    @cache
    def growth(agent: str, scopes: frozenset[Scope]) -> int:
        return _tokens(new, agent, scopes) - _tokens(old, agent, scopes) - _left_always_on(before, after, agent)

    for (path, was, now), works in found.items():
        net = max(growth(work.agent, scopes) for work in works for scopes in kinds if work.scope in scopes)
        yield ScopedChange(path, was, now, works, net)


def _kinds_of_file(scopes: set[Scope], files: list[str]) -> set[frozenset[Scope]]:
    """Files differ only in the scopes that cover them. A scope without any file may get one."""
    covering = defaultdict[str, set[Scope]](set)
    for scope in scopes:
        for file in list(filter(scope.covers, files)) or [str(scope)]:
            covering[file].add(scope)
    return set(map(frozenset, covering.values()))


def _tokens(figures: Scoped, agent: str, scopes: frozenset[Scope]) -> int:
    """Each text comes once."""
    own = {path: tokens for (path, work), tokens in figures.items() if work.agent == agent and work.scope in scopes}
    return sum(own.values())


def _left_always_on(before: Project, after: Project, agent: str) -> int:
    was = always_on_tokens(before, Session(agent)) if agent in detected_agents(before) else 0
    return max(was - always_on_tokens(after, Session(agent)), 0)
