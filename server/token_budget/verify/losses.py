"""What a change that is yet to be made would take from the agents. Here only the very same words count."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from token_budget.document.document import Document
from token_budget.document.text import Span
from token_budget.files.change import Change
from token_budget.model.instruction_files import instruction_files
from token_budget.model.reach import Reach, agents_in_play, led_to_from, named_files
from token_budget.project.project import Project
from token_budget.verify.dead_pointers import DeadPointer, dead_names, dead_pointers
from token_budget.verify.sight import Sight, View
from token_budget.verify.texts import Said, Text


class Loss(NamedTuple):
    said: Said
    agents: list[str]  # that have no way to it any more; none if its words would be in no file
    now_in: str = ""
    is_past_a_cut: bool = False  # in a file whose tail these agents were dropping already


class Losses(NamedTuple):
    statements: list[Loss]
    dead_pointers: list[DeadPointer]


def losses(project: Project, change: Change) -> Losses:
    touched = list(dict.fromkeys([*change.contents(), *sorted(change.destinations)]))
    before, old_documents = Sight.of(project, agents_in_play(project)), _documents(project, touched)
    named = (target for path in old_documents for _, target in named_files(project, path))
    others = [path for path in dict.fromkeys([*instruction_files(project), *named]) if path not in touched]
    known, released = dead_names(project, touched), _led_to_by(project, change.gives_up)
    with project.trying(change):
        trial = _Trial(before, Sight.of(project, before.ways), change)
        documents = _documents(project, touched)
        holders = [trial.text_of(new, old_documents.get(path)) for path, new in documents.items()]
        old_texts = (trial.text_of(old, documents.get(path)) for path, old in old_documents.items())
        lost = [loss for text in old_texts for loss in trial.losses_in(text, holders)]
        for text in map(Text, _documents(project, filter(trial.changes_reach, others)).values()):
            lost += trial.losses_in(text, [text, *holders])
        lost = [loss for loss in lost if not (loss.agents and loss.said.path in released)]
        return Losses(lost, list(dead_pointers(project, touched, known)))


def _documents(project: Project, paths: Iterable[str]) -> dict[str, Document]:
    return {path: document for path in paths if project.is_own_file(path) and (document := project.document(path))}


def _led_to_by(project: Project, given_up: list[tuple[str, Span]]) -> set[str]:
    """Whoever takes an import away means the agent to go without its file."""
    named = (target for path, span in given_up for at, target in named_files(project, path) if span.overlaps(at))
    return {path for target in named for path in led_to_from(project, target)}


class _Trial(NamedTuple):
    before: Sight
    after: Sight
    change: Change

    def _views(self, path: str) -> tuple[View, View]:
        return View.of(path, self.before, path, self.before), View.of(path, self.after, path, self.before)

    def changes_reach(self, path: str) -> bool:
        return not View.is_like(*self._views(path))

    def text_of(self, document: Document, other_version: Document | None) -> Text:
        """Sections that stand in both versions are left out, if all of the file reaches its agents as it did."""
        was, now = self._views(document.path)
        if other_version is None or document.path in self.change.destinations or was.has_gaps or not was.is_like(now):
            return Text(document)
        same = {segment.text for segment in other_version.segments}
        sections = (Span(*edges) for edges in pairwise(document.starts))
        return Text(document, [span for span in sections if document.slice(span) not in same])

    def losses_in(self, text: Text, holders: list[Text]) -> Iterator[Loss]:
        was, now = self._views(text.path)[0], next((one for one in holders if one.path == text.path), None)
        views = {holder.path: View.of(holder.path, self.after, text.path, self.before) for holder in holders}
        given_up = [span for path, span in self.change.gives_up if path == text.path]
        for old in (one for one in text if not any(span.overlaps(one.statement.span) for span in given_up)):
            reach, first = was.reach(old.statement.span), None
            agents = [agent for agent in reach if reach[agent] is not Reach.NONE]
            for new in _copies(old, now, holders):
                first, reached = first or new, views[new.path].reach(new.statement.span)
                if not (agents := [agent for agent in agents if reached[agent] is Reach.NONE]):
                    break
            if first is None:
                yield Loss(old, [])
            elif agents:
                yield Loss(old, agents, first.path, first.path == old.path and all(map(was.is_cut_for, agents)))


def _copies(old: Said, own: Text | None, holders: list[Text]) -> Iterator[Said]:
    """The likeliest first."""
    yield from own.copies_of(old) if own else ()
    yield from (new for holder in holders if holder is not own for new in holder.copies_of(old))
    yield from _added_to(old, own) if own else ()
    yield from (new for holder in holders for new in holder.whole.copies_of(old))


def _added_to(old: Said, now: Text) -> list[Said]:
    """Where a statement ends if its file has all its words in their order with new ones between, as after a guard."""
    words = deque(old.key.split())
    for said in (one for one in now if one.key not in old.text.by_key or one.key in old.key):
        for word in said.key.split():
            if word == words[0] and words.popleft() and not words:
                return [said]
    return []
