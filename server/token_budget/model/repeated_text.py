"""Passages that stand twice in one context."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from token_budget import bounds
from token_budget.agents.profile import Kind
from token_budget.document.document import Document
from token_budget.document.markers import marked_blocks
from token_budget.document.outline import SHELLS, enclosing
from token_budget.document.passages import SIMILAR, Paragraph, are_similar
from token_budget.document.text import Place, Span
from token_budget.model.agent_settings import Session
from token_budget.model.context import Outcome, is_prose
from token_budget.model.loads import Load, Via
from token_budget.model.memory import always_on_files, always_on_paths
from token_budget.model.resolve import lies_among_instructions
from token_budget.model.runs import every_run
from token_budget.model.trace import traced_runs
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_sample, leaves_behind
from token_budget.project.project import Project
from token_budget.project.roles import kind_of

SMALLEST = 100  # tokens

_NUMBER = re.compile(r"\d+")


class Passage(NamedTuple):
    """A run of paragraphs."""

    path: str
    paragraphs: tuple[Span, ...]

    @property
    def span(self) -> Span:
        return Span(self.paragraphs[0].start, self.paragraphs[-1].end)


class Copy(NamedTuple):
    passage: Passage
    original: Passage
    tokens: int


class _Match(NamedTuple):
    """A paragraph and the one that it repeats. Paragraphs that follow each other have consecutive numbers."""

    number: int
    span: Span
    other_number: int
    other_span: Span


class _Paragraphs:
    """The paragraphs of the segments in which some landmarks stand."""

    def __init__(self, document: Document, shared: set[int]) -> None:
        self._shared = shared
        self._paragraphs: dict[int, tuple[Paragraph, int]] = {}  # each with its segment's start
        number = last = -1
        for index in (n for n, segment in enumerate(document.segments) if not shared.isdisjoint(segment.landmarks)):
            if index - last > 2:
                number, last = number + 3, index - 1
            for near in range(last + 1, index + 1):
                for paragraph in document.segments[near].paragraphs:
                    number += 1
                    self._paragraphs[number] = paragraph, document.starts[near]
            last = index
        self._lengths = sorted([paragraph.length for paragraph, _ in self._paragraphs.values()])

    def keys(self, other: "_Paragraphs") -> dict[int, list[int]]:
        """For each paragraph, what equal ones share, and then what nearly equal ones among `other` would."""
        return {
            number: [paragraph.key, *(paragraph.sketch(self._shared) if self._has_rival(paragraph, other) else ())]
            for number, (paragraph, _) in self._paragraphs.items()
        }

    def _has_rival(self, paragraph: Paragraph, other: "_Paragraphs") -> bool:
        length, lengths = paragraph.length, other._lengths
        return bisect_left(lengths, length / SIMILAR) - bisect_left(lengths, length * SIMILAR) > (other is self)

    def span(self, number: int) -> Span:
        paragraph, start = self._paragraphs[number]
        return paragraph.span.shifted(start)

    def text(self, number: int) -> str:
        return self._paragraphs[number][0].text


class _Landmarks(NamedTuple):
    all: set[int]
    repeated: set[int]


@query
def _landmarks(project: Project, path: str) -> _Landmarks:
    document = project.document(path)
    found = [one for segment in document.segments for one in segment.landmarks] if document else []
    distinct = set(found)
    repeated = {one for one, times in Counter(found).items() if times > 1} if len(distinct) < len(found) else set()
    return _Landmarks(distinct, repeated)


@query
def passage_place(project: Project, passage: Passage) -> Place:
    return project.require(passage.path).place(passage.span)


@stable_query
def _shared(project: Project, path: str, earlier: str) -> set[int]:
    ours = _landmarks(project, path)
    return ours.repeated if path == earlier else ours.all & _landmarks(project, earlier).all


@stable_query
def _matches(project: Project, path: str, earlier: str) -> list[_Match]:
    """Paragraphs of a file that repeat one in `earlier`, which may be the same file."""
    is_variant = path != earlier and path.split("/")[-2:] == earlier.split("/")[-2:]  # of one file, for another agent
    if is_variant or _must_stand_alone(project, path, earlier):
        return []
    if project.cache is None or not (document := project.document(path)) or not (other := project.document(earlier)):
        return _search(project, path, earlier)
    if document.notes.get(earlier, [None])[0] != other.digest:
        document.notes[earlier] = other.digest, _search(project, path, earlier)
    return list(document.notes[earlier][1])


def _search(project: Project, path: str, earlier: str) -> list[_Match]:
    if not (shared := _shared(project, path, earlier)):
        return []
    ours = _Paragraphs(project.require(path), shared)
    theirs = ours if path == earlier else _Paragraphs(project.require(earlier), shared)
    our_keys = ours.keys(theirs)
    their_keys = our_keys if path == earlier else theirs.keys(ours)
    first_with = {key: number for number, keys in reversed(their_keys.items()) for key in keys}
    found = []
    for number, keys in our_keys.items():
        votes = [first_with[key] for key in keys if key in first_with and (path != earlier or first_with[key] < number)]
        for other in dict.fromkeys(votes):
            one, two = ours.text(number), theirs.text(other)
            if keys[0] == their_keys[other][0] or (
                votes.count(other) > 1 and SIMILAR < len(one) / len(two) < 1 / SIMILAR and are_similar(one, two)
            ):
                found.append(_Match(number, ours.span(number), other, theirs.span(other)))
                break
    return found


def _must_stand_alone(project: Project, path: str, other: str) -> bool:
    """A template is copied away, and shipped skills are installed one by one. Neither can rely on another's copy."""
    skills = {_shipped_skill(project, one) for one in (path, other)}
    return leaves_behind(path, other) or leaves_behind(other, path) or (len(skills) > 1 and all(skills))


def _shipped_skill(project: Project, path: str) -> str:
    """The skill that a file is, or is a reference of."""
    skill = path.rpartition("/references/")[0] + "/SKILL.md" if "/references/" in path else path
    return skill if kind_of(project, skill) is Kind.SKILL and not path.startswith(".") else ""


def _contexts(project: Project, session: Session, loads: list[Load]) -> Iterable[list[str]]:
    """The files that each context of a run always holds, in order."""
    contexts: dict[int, list[str]] = {}
    for load in loads:
        if load.via is Via.ALWAYS_ON:
            contexts[load.context] = (
                list(always_on_paths(project, session)) if session.agent and load.has_memory else []
            )
        elif load.via is Via.INHERITED:
            contexts[load.context] = list(contexts[load.parent])
        elif load.outcome is Outcome.NEW and (load.via is Via.BODY or _is_written_for_agents(project, load.path)):
            contexts[load.context].append(load.path)
    return contexts.values()


def _is_written_for_agents(project: Project, path: str) -> bool:
    """The project's own documents have other readers too, and many are generated or quote each other."""
    return is_prose(path) and (kind_of(project, path) is not Kind.REFERENCE or lies_among_instructions(project, path))


def every_context(project: Project) -> Iterator[Sequence[str]]:
    """The files that each context always holds."""
    for session in dict.fromkeys(session for sessions in always_on_files(project).values() for session in sessions):
        yield () if is_sample(session.cwd + "/") else always_on_paths(project, session)
    for _, session, loads in traced_runs(project, every_run(project)):
        yield from _contexts(project, session, loads)


@query
def _predecessors(project: Project) -> dict[str, tuple[str, ...]]:
    """For each file, some files before it in a context. Of two that come in either order, one is the earlier."""
    found: dict[str, dict[str, None]] = {}
    for context in every_context(project):
        files = list(dict.fromkeys(context))
        for position, path in enumerate(files):
            before = found.setdefault(path, {})
            if room := bounds.COMPARED_FILES - len(before):
                others = (other for other in _first_and_nearest(files, position) if path not in found[other])
                before.update(dict.fromkeys(islice((other for other in others if other not in before), room)))
    excluded = set(filter(project.is_excluded, found))
    return {
        path: tuple(other for other in before if other not in excluded)
        for path, before in found.items()
        if path not in excluded
    }


def _first_and_nearest(files: list[str], position: int) -> list[str]:
    """Of the files before a position: the always-on text, which comes first, and the closest."""
    half = bounds.COMPARED_FILES // 2
    return files[: min(half, position)] + files[max(half, position - half) : position]


@query
def _predecessors_of(project: Project, path: str) -> tuple[str, ...]:
    return _predecessors(project).get(path, ())


def compare_files(project: Project) -> None:
    """Do the part of the search that needs no tokenizer."""
    for path, before in _predecessors(project).items():
        for earlier in (*before, path):
            _matches(project, path, earlier)


@query
def _copies(project: Project, path: str) -> list[Copy]:
    found: list[Copy] = []
    taken: set[Span] = set()
    for earlier in (*_predecessors_of(project, path), path):
        for stretch in _stretches([match for match in _matches(project, path, earlier) if match.span not in taken]):
            passage = Passage(path, tuple(match.span for match in stretch))
            span, other = passage.span, stretch[0].other_span
            document = project.require(path)
            if _are_parallel(document, span.start, other.start) if earlier == path else _is_to_run(document, span):
                continue
            if any(block.covers(span) for block in marked_blocks(document)):  # its tool would write it again
                continue
            if span.end - span.start >= SMALLEST and (tokens := project.require(path).tokens_in(span)) >= SMALLEST:
                found.append(Copy(passage, Passage(earlier, tuple(match.other_span for match in stretch)), tokens))
                taken.update(passage.paragraphs)
    return sorted(found)


def _is_to_run(document: Document, span: Span) -> bool:
    """A shell block, which each file needs at the place where it is run."""
    fence = enclosing(document.outline.fences, span.start + 3)
    return fence is not None and fence.language in SHELLS


def _are_parallel(document: Document, one: int, other: int) -> bool:
    """Whether two places lie under titles that differ in a number at most, as do the same steps of two cases."""
    first, second = document.section_at(one), document.section_at(other)
    if first is None or second is None or first == second:
        return False
    return _NUMBER.sub("", first.heading.title) == _NUMBER.sub("", second.heading.title)


def _stretches(matches: list[_Match]) -> list[list[_Match]]:
    """Matched paragraphs that follow each other in both places."""
    found: list[list[_Match]] = []
    for match in matches:
        last = found[-1][-1] if found else None
        if last and match.number == last.number + 1 and 0 < match.other_number - last.other_number <= 2:
            found[-1].append(match)
        else:
            found.append([match])
    return found


@query
def _groups(project: Project) -> dict[str, list[list[Copy]]]:
    """All copies of each passage, under the file that holds the first of them."""
    copies = [copy for path in _predecessors(project) for copy in _copies(project, path)]
    copy_at = {(copy.passage.path, span): copy for copy in copies for span in copy.passage.paragraphs}
    groups: list[list[Copy]] = []
    group_at: dict[tuple[str, Span], list[Copy]] = {}
    for copy in copies:
        original = copy.original
        for _ in range(8):  # a copy of a copy belongs with the original
            original = copy_at.get((original.path, original.paragraphs[0]), copy._replace(original=original)).original
        covered = [(original.path, span) for span in original.paragraphs]
        overlapping = (group_at[key] for key in covered if key in group_at)
        group = next((one for one in overlapping if 1 / 2 <= copy.tokens / one[0].tokens <= 2), None)
        if group is None:
            groups.append(group := [])
        group.append(copy)
        group_at.update(dict.fromkeys(covered, group))
    found: dict[str, list[list[Copy]]] = {}
    for group in groups:
        found.setdefault(group[0].passage.path, []).append(group)
    return found


@query
def repeated_text_in(project: Project, path: str) -> list[list[Copy]]:
    return _groups(project).get(path, [])
