"""What a change that is yet to be made would take from the agents. Here only the very same words count."""

from collections.abc import Iterator
from typing import NamedTuple

from token_budget.document.text import Span
from token_budget.files.change import Change
from token_budget.model.instruction_files import instruction_files
from token_budget.model.reach import agents_in_play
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
    before = Sight.of(project, agents_in_play(project))
    old_texts = {path: text_at(project, path) for path in touched}
    paths, known = instruction_files(project), dead_names(project, touched)
    with project.trying(change):
        trial = _Trial(before, Sight.of(project, before.ways), _texts(project, touched), change.gives_up)
        affected = [path for path in paths if path not in old_texts and trial.changes_reach(path)]
        texts = [*filter(None, old_texts.values()), *_texts(project, affected)]
        lost = [loss for text in texts for loss in trial.losses_in(text, is_touched=text.path in old_texts)]
        return Losses(lost, list(dead_pointers(project, touched, known)))


def _texts(project: Project, paths: list[str]) -> list[Text]:
    return [text for path in paths if (text := text_at(project, path))]


class _Trial(NamedTuple):
    before: Sight
    after: Sight
    touched: list[Text]  # as the change leaves them
    given_up: list[tuple[str, Span]]

    def changes_reach(self, path: str) -> bool:
        return not View.of(path, self.before, path, self.before).is_like(View.of(path, self.after, path, self.before))

    def losses_in(self, text: Text, *, is_touched: bool) -> Iterator[Loss]:
        was, given_up = View.of(text.path, self.before, text.path, self.before), self._given_up_in(text.path)
        holders = self.touched if is_touched else [text, *self.touched]
        views = {holder.path: View.of(holder.path, self.after, text.path, self.before) for holder in holders}
        for old in text:
            if any(span.overlaps(old.statement.span) for span in given_up):
                continue
            copies = [new for holder in holders for new in holder.copies_of(old)]
            reach = was.reach(old.statement.span)
            if not copies or left_out(
                reach, best_of((views[new.path].reach(new.statement.span) for new in copies), reach)
            ):
                copies += _added_to(old, holders)
                now = best_of((views[new.path].reach(new.statement.span) for new in copies), reach)
                if not copies:
                    yield Loss(old, [])
                elif agents := left_out(reach, now):
                    is_cut = copies[0].path == old.path and all(was.is_cut_for(agent) for agent in agents)
                    yield Loss(old, agents, copies[0].path, is_cut)

    def _given_up_in(self, path: str) -> list[Span]:
        return [span for own, span in self.given_up if own == path]


def _added_to(old: Said, holders: list[Text]) -> Iterator[Said]:
    """A paragraph that has all the words in their order, with more between them, as after a guard."""
    words = old.key.split()
    for holder in holders:
        for key, first in holder.paragraphs:
            rest = iter(key.split()) if words[-1] in key else iter(())
            if all(word in rest for word in words) and not old.text.has_paragraph(key):
                yield first
