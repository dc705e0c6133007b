"""Two states of a project side by side: which text is new, and how the agents get to a statement in each."""

from collections.abc import Iterator
from functools import cache

from token_budget.model.context import PROSE_ENDINGS
from token_budget.model.instruction_files import instruction_files
from token_budget.model.reach import Reach, agents_in_play, come_together, led_to_from
from token_budget.project.file_lists import all_files
from token_budget.project.project import Project
from token_budget.verify.sight import ByAgent, Sight, View
from token_budget.verify.texts import Said, Text, text_at


def markdown_of(project: Project) -> list[str]:
    """The instruction files, and all other documents. A link is no file of its own."""
    others = (path for path in all_files(project) if path.endswith(PROSE_ENDINGS) and project.is_own_file(path))
    return list(dict.fromkeys([*instruction_files(project), *others]))


class Comparison:
    def __init__(self, before: Project, after: Project) -> None:
        self.before, self.after = before, after
        agents = list(dict.fromkeys([*agents_in_play(before), *agents_in_play(after)]))
        self._was, self.now = Sight.of(before, agents), Sight.of(after, agents)
        self.changed: dict[str, None] = {}
        self._old_view = cache(lambda path: View.of(path, self._was, path, self._was))
        self._is_for_other_work = cache(self._serves_other_work)
        self._view = cache(lambda path, origin: View.of(path, self.now, origin, self._was))

    def find_changed_files(self) -> Iterator[None]:
        before, after = self.before, self.after
        for path in dict.fromkeys([*instruction_files(before), *markdown_of(after)]):
            if before.real(path) != after.real(path) or not before.has_the_same(path, after):
                self.changed[path] = None
            yield

    def may_differ(self, path: str) -> bool:
        return path in self.changed or not self._old_view(path).is_like(self._view(path, path))

    def text_now(self, path: str) -> Text | None:
        return text_at(self.after, path)

    def is_new(self, said: Said) -> bool:
        """Whether its file lacked these words before."""
        if said.path not in self.changed:
            return False
        earlier = text_at(self.before, said.path)
        return earlier is None or not earlier.has(said)

    def is_own(self, old: Said, new: Said) -> bool:
        """Whether `new` stands in the file of `old`, or in the one to which that has become a link."""
        return new.path == (self.after.real(old.path) or old.path)

    def leaves_git(self, old: Said, new: Said) -> bool:
        """Whether `old` was committed, and no commit would hold `new`."""
        is_ignored = self.before.is_beside_its_commit
        return new.path != old.path and is_ignored(new.path) and not is_ignored(old.path)

    def reach_before(self, old: Said) -> ByAgent:
        return self._old_view(old.path).reach(old.statement.span)

    def reach_of(self, new: Said, old: Said) -> ByAgent:
        """For those whom `old` served. Text for other work serves them only if `old` has been moved there."""
        view = self._view(new.path, old.path)
        reach = view.reach(new.statement.span)
        if self.leaves_git(old, new):
            return dict.fromkeys(reach, Reach.NONE)
        is_moved = self.is_new(new) and (new.key == old.key or not self.before.real(new.path))
        if new.path == old.path or is_moved:
            return reach
        return dict.fromkeys(reach, Reach.NONE) if self._is_for_other_work(new.path, old.path) else reach

    def _serves_other_work(self, path: str, origin: str) -> bool:
        """As the memory of a sibling folder does, or another command."""
        own, other = self._was.home(origin), self.now.home(path)
        if own is None or other is None or own.reach is not other.reach or own.reach is Reach.ALWAYS:
            return False
        return not come_together(self.after, own.globs, other.globs) and path not in led_to_from(self.after, own.path)
