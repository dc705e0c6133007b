"""Passages that stand twice in one context."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from token_budget.context.agent_config import Setup
from token_budget.context.files import memory_files
from token_budget.context.memory import loaded_paths
from token_budget.context.runs import Run, runs, trace
from token_budget.context.steps import is_standing
from token_budget.document.passages import SIMILAR, are_similar
from token_budget.document.text import Place, Span
from token_budget.workspace.discovery import INVOKED, roles_by_path
from token_budget.workspace.memo import query
from token_budget.workspace.project import Project

SMALLEST = 100  # tokens

_similar = lru_cache(maxsize=2048)(are_similar)


class Passage(NamedTuple):
    """A run of paragraphs, by their numbers in the file."""

    path: str
    first: int
    last: int


class Copy(NamedTuple):
    passage: Passage
    original: Passage
    tokens: int


class _Paragraphs:
    def __init__(self, project: Project, path: str) -> None:
        document = project.document(path)
        self.body = document.body if document else ""
        segments = document.segments if document else []
        self._located = [(start, paragraph.span) for start, segment in segments for paragraph in segment.paragraphs]
        self.keys = [paragraph.keys for _, segment in segments for paragraph in segment.paragraphs]
        self.first_with = {key: number for number in range(len(self.keys) - 1, -1, -1) for key in self.keys[number]}

    def span(self, first: int, last: int) -> Span:
        (start, head), (end, tail) = self._located[first], self._located[last]
        return Span(start + head.start, end + tail.end)

    def text(self, number: int) -> str:
        return self.body[slice(*self.span(number, number))]


@query
def _paragraphs(project: Project, path: str) -> _Paragraphs:
    return _Paragraphs(project, path)


def span_of(project: Project, passage: Passage) -> Span:
    return _paragraphs(project, passage.path).span(passage.first, passage.last)


@query
def place_of(project: Project, passage: Passage) -> Place:
    return project.require(passage.path).place(span_of(project, passage))


@query
def _matches(project: Project, path: str, earlier: str) -> dict[int, int]:
    """Paragraphs of a file, each with the one in `earlier` (which may be the same file) that it repeats."""
    ours, theirs = _paragraphs(project, path), _paragraphs(project, earlier)
    index = theirs.first_with
    if path != earlier and ours.first_with.keys().isdisjoint(index.keys()):
        return {}
    found = {}
    for number, keys in enumerate(ours.keys):
        before = number if path == earlier else len(theirs.keys)
        if index.get(keys[0], before) < before:
            found[number] = index[keys[0]]
        elif len(keys) > 1 and len(votes := [other for key in keys if (other := index.get(key, before)) < before]) > 1:
            for other, times in Counter(votes).items():
                one, two = ours.text(number), theirs.text(other)
                if times > 1 and SIMILAR < len(one) / len(two) < 1 / SIMILAR and _similar(one, two):
                    found[number] = other
                    break
    return found


@query
def _contexts(project: Project, run: Run) -> list[tuple[str, ...]]:
    """The files in each context of a run, in order."""
    traced = trace(project, run)
    contexts: dict[int, list[str]] = {}
    for event in traced.events:
        if event.kind == "always-on":
            contexts[event.context] = list(loaded_paths(project, Setup(traced.agent))) if traced.agent else []
        elif not event.status and (event.kind == "body" or is_standing(event.path)):
            contexts[event.context].append(event.path)
    return [tuple(files) for files in contexts.values()]


@query
def _predecessors(project: Project) -> dict[str, tuple[str, ...]]:
    """For each file, the files before it in some context. Of two that come in either order, one is the earlier."""
    contexts = [loaded_paths(project, setup) for setups in memory_files(project).values() for setup in setups]
    alone = [Run("", "alone", (path,)) for path, roles in roles_by_path(project).items() if roles[0].kind in INVOKED]
    contexts += [files for run in (*runs(project), *alone) for files in _contexts(project, run)]
    found: dict[str, dict[str, None]] = {}
    for context in dict.fromkeys(contexts):
        files = [path for path in dict.fromkeys(context) if not project.is_excluded(path)]
        for position, path in enumerate(files):
            before = found.setdefault(path, {})
            before.update((other, None) for other in files[:position] if path not in found[other])
    return {path: tuple(before) for path, before in found.items()}


@query
def _predecessors_of(project: Project, path: str) -> tuple[str, ...]:
    return _predecessors(project).get(path, ())


@query
def _copies(project: Project, path: str) -> list[Copy]:
    found: list[Copy] = []
    taken: set[int] = set()
    for earlier in (*_predecessors_of(project, path), path):
        matches = {ours: theirs for ours, theirs in _matches(project, path, earlier).items() if ours not in taken}
        for numbers in _stretches(matches):
            passage = Passage(path, numbers[0], numbers[-1])
            span = span_of(project, passage)
            if span.end - span.start >= SMALLEST and (tokens := project.require(path).tokens_in(span)) >= SMALLEST:
                found.append(Copy(passage, Passage(earlier, matches[numbers[0]], matches[numbers[-1]]), tokens))
                taken.update(range(passage.first, passage.last + 1))
    return sorted(found)


def _stretches(matches: dict[int, int]) -> Iterator[list[int]]:
    """Matched paragraphs that follow each other in both places."""
    stretch: list[int] = []
    for number, other in matches.items():
        if stretch and not (number == stretch[-1] + 1 and 0 < other - matches[stretch[-1]] <= 2):
            yield stretch
            stretch = []
        stretch.append(number)
    if stretch:
        yield stretch


@query
def _groups(project: Project) -> dict[str, list[list[Copy]]]:
    """All copies of each passage, under the file that holds the first of them."""
    copies = [copy for path in _predecessors(project) for copy in _copies(project, path)]
    copy_at = {
        (copy.passage.path, n): copy for copy in copies for n in range(copy.passage.first, copy.passage.last + 1)
    }
    groups: list[list[Copy]] = []
    group_at: dict[tuple[str, int], list[Copy]] = {}
    for copy in copies:
        original = copy.original
        for _ in range(8):  # a copy of a copy belongs with the original
            original = copy_at.get((original.path, original.first), copy._replace(original=original)).original
        covered = [(original.path, number) for number in range(original.first, original.last + 1)]
        group = next((group_at[key] for key in covered if key in group_at), None)
        if group is None:
            groups.append(group := [])
        group.append(copy)
        group_at.update(dict.fromkeys(covered, group))
    found: dict[str, list[list[Copy]]] = {}
    for group in groups:
        found.setdefault(group[0].passage.path, []).append(group)
    return found


@query
def repeats_in(project: Project, path: str) -> list[list[Copy]]:
    return _groups(project).get(path, [])
