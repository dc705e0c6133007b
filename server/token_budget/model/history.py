"""Recent commits as sample tasks: how often each scoped text comes, and what a task costs.

A set of commits is a number with one bit for each, so that the sets of many scopes are quick to join.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple, Self

from token_budget.bounds import USUAL_COMMITS
from token_budget.files import git
from token_budget.files.paths import folders_down_to
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.scoped import Part, Scope, scoped_parts
from token_budget.model.work import loaded
from token_budget.project.project import Project

FEWEST_COMMITS = 20  # with fewer, one commit moves a share by five points


class History:
    """Git is asked once, and only when a figure needs it."""

    def __init__(self, project: Project, count: int = USUAL_COMMITS) -> None:
        self._root, self._count = project.location.root, count
        self._by_scope: dict[Scope, int] = {}

    @cached_property
    def commits(self) -> list[list[str]]:
        """The files that each one changed."""
        return git.changed_files(self._root, self._count) if self._count else []

    def read(self) -> Self:
        """Do the slow part now. It uses no query, so another thread may."""
        self.touching(Scope())
        return self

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
            covered = (commits for path, commits in self._by_file.items() if scope.covers(path))
            self._by_scope[scope] = reduce(or_, covered, 0)
        return self._by_scope[scope]

    def count(self, *scopes: Scope) -> int:
        """The commits that changed a file in any of these."""
        return reduce(or_, map(self.touching, scopes), 0).bit_count()

    def share(self, *scopes: Scope) -> float:
        return self.count(*scopes) / max(len(self.commits), 1)


class Typical(NamedTuple):
    """What a task costs on each turn, once its files have been opened."""

    mean: int
    p90: int


def typical(project: Project, session: Session, history: History, pointed: Iterable[Part] = ()) -> Typical:
    """With the files of `pointed`, as if the agent always followed the pointers to them."""
    costs = _costs(history, [*(part for part in scoped_parts(project, session) if part.arrives), *pointed])
    always, count = always_on_tokens(project, session), max(len(history.commits), 1)
    p90 = sorted(costs[number] for number in range(count))[math.ceil(0.9 * count) - 1]
    return Typical(always + round(costs.total() / count), always + p90)


def _costs(history: History, parts: Iterable[Part]) -> Counter[int]:
    """The scoped tokens of each commit, by its number."""
    found = Counter[int]()
    for sent, scopes in loaded(parts).values():
        commits, tokens = reduce(or_, map(history.touching, scopes)), sent.tokens
        while commits:
            found[number := commits.bit_length() - 1] += tokens
            commits ^= 1 << number
    return found
