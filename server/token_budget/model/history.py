"""Recent commits as sample tasks: how often each scoped text comes, and what a task costs.

A set of commits is a number with one bit for each, so that the sets of many scopes are quick to join.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

from token_budget.files import git
from token_budget.files.paths import folders_down_to
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.folder_pointers import pointed_parts
from token_budget.model.memory import SentText
from token_budget.model.scoped import Part, Scope, scoped_parts
from token_budget.project.project import Project

FEWEST_COMMITS = 20  # with fewer, one commit moves a share by five points


class History:
    def __init__(self, commits: Sequence[Sequence[str]]) -> None:
        """Each commit is the files that it changed."""
        self.commits = commits
        self._by_scope: dict[Scope, int] = {}

    @staticmethod
    def of(project: Project, count: int) -> "History":
        """It asks git and not the project, so another thread may call it."""
        return History(git.changed_files(project.location.root, count))

    @property
    def is_telling(self) -> bool:
        return len(self.commits) >= FEWEST_COMMITS

    @cached_property
    def _by_file(self) -> dict[str, int]:
        found = defaultdict[str, int](int)
        for number, files in enumerate(self.commits):
            for path in files:
                found[path] |= 1 << number
        return found

    @cached_property
    def _by_folder(self) -> dict[str, int]:
        found = defaultdict[str, int](int)
        for path, commits in self._by_file.items():
            for folder in folders_down_to(path)[:-1]:
                found[folder] |= commits
        return found

    def touching(self, scope: Scope) -> int:
        if not scope.globs:
            return self._by_folder.get(scope.folder, 0)
        if scope not in self._by_scope:
            self._by_scope[scope] = reduce(
                or_, (self._by_file[path] for path in filter(scope.covers, self._by_file)), 0
            )
        return self._by_scope[scope]

    def share(self, *scopes: Scope) -> float:
        """Of the commits, those that changed a file in any of these."""
        return reduce(or_, map(self.touching, scopes), 0).bit_count() / max(len(self.commits), 1)


class Loaded(NamedTuple):
    """A scoped text, with all the scopes that bring it."""

    sent: SentText
    scopes: tuple[Scope, ...]


class Typical(NamedTuple):
    """What a task costs on each turn, once its files have been opened."""

    mean: int
    p90: int
    with_pointers: int  # the mean, if the agent also reads what its memory names for those files


def loaded(parts: Iterable[Part]) -> dict[str, Loaded]:
    found: dict[str, Loaded] = {}
    for part in parts:
        for sent in part.texts:
            first, scopes = found.get(sent.path, (sent, ()))
            found[sent.path] = Loaded(first, (*scopes, part.scope))
    return found


def typical(project: Project, session: Session, history: History) -> Typical:
    own = [part for part in scoped_parts(project, session) if part.arrives]
    always, count = always_on_tokens(project, session), max(len(history.commits), 1)
    costs, with_pointers = _costs(history, own), _costs(history, [*own, *pointed_parts(project, session)])
    p90 = sorted(costs[number] for number in range(count))[math.ceil(0.9 * count) - 1]
    return Typical(always + round(costs.total() / count), always + p90, always + round(with_pointers.total() / count))


def _costs(history: History, parts: Iterable[Part]) -> Counter[int]:
    """The scoped tokens of each commit, by its number."""
    found = Counter[int]()
    for sent, scopes in loaded(parts).values():
        commits, tokens = reduce(or_, map(history.touching, scopes)), sent.tokens
        while commits:
            found[number := commits.bit_length() - 1] += tokens
            commits ^= 1 << number
    return found
