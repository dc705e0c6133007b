"""What a change that is yet to be made would take from the agents. Here only the very same words count."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.document.text import Span
from token_budget.files.change import Change
from token_budget.model.instruction_files import instruction_files
from token_budget.model.reach import agents_in_play, led_to_from, named_files
from token_budget.project.project import Project
from token_budget.verify.dead_pointers import DeadPointer, dead_names, dead_pointers
from token_budget.verify.sight import Sight, View, best_of, left_out
from token_budget.verify.texts import Said, Text, text_at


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
    before, old_texts = Sight.of(project, agents_in_play(project)), _texts(project, touched)
    others = [path for path in instruction_files(project) if path not in touched]
    known, released = dead_names(project, touched), _led_to_by(project, change.gives_up)
    with project.trying(change):
        trial = _Trial(before, Sight.of(project, before.ways), _texts(project, touched), change.gives_up)
        lost = [loss for text in old_texts for loss in trial.losses_in(text, [])]
        for text in _texts(project, [path for path in others if path not in released and trial.changes_reach(path)]):
            lost += trial.losses_in(text, [text])
        lost = [loss for loss in lost if not (loss.agents and loss.said.path in released)]
        return Losses(lost, list(dead_pointers(project, touched, known)))


def _texts(project: Project, paths: list[str]) -> list[Text]:
    return [text for path in paths if (text := text_at(project, path))]


def _led_to_by(project: Project, given_up: list[tuple[str, Span]]) -> set[str]:
    """Whoever takes an import away means the agent to go without its file."""
    named = (target for path, span in given_up for at, target in named_files(project, path) if span.overlaps(at))
    return {path for target in named for path in led_to_from(project, target)}


class _Trial(NamedTuple):
    before: Sight
    after: Sight
    touched: list[Text]  # as the change leaves them
    given_up: list[tuple[str, Span]]

    def changes_reach(self, path: str) -> bool:
        return not View.of(path, self.before, path, self.before).is_like(View.of(path, self.after, path, self.before))

    def losses_in(self, text: Text, untouched: list[Text]) -> Iterator[Loss]:
        was, holders = View.of(text.path, self.before, text.path, self.before), [*untouched, *self.touched]
        views = {holder.path: View.of(holder.path, self.after, text.path, self.before) for holder in holders}
        given_up = [span for path, span in self.given_up if path == text.path]

        def without(old: Said, copies: list[Said]) -> list[str]:
            now = (views[new.path].reach(new.statement.span) for new in copies)
            return left_out(was.reach(old.statement.span), best_of(now, was.ways))

        now = next((holder for holder in holders if holder.path == text.path), None)
        is_safe = now and views[text.path].is_like(was) and not was.has_gaps
        for old in text:
            if (now and is_safe and now.copies_of(old)) or any(span.overlaps(old.statement.span) for span in given_up):
                continue
            copies = [new for holder in holders for new in holder.copies_of(old)]
            if not copies or without(old, copies):
                copies += _added_to(old, now) if now else []
            if not copies:
                yield Loss(old, [])
            elif agents := without(old, copies):
                yield Loss(old, agents, copies[0].path, copies[0].path == old.path and all(map(was.is_cut_for, agents)))


def _added_to(old: Said, now: Text) -> list[Said]:
    """Where a statement ends if its file has all its words in their order with new ones between, as after a guard."""
    words = deque(old.key.split())
    for said in (one for one in now if one.key not in old.text.by_key or one.key in old.key):
        for word in said.key.split():
            if word == words[0] and words.popleft() and not words:
                return [said]
    return []
