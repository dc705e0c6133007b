"""What an edit to memory or to the listing saves, and for which work. It is tried out, and the bills are compared."""

from collections.abc import Collection
from typing import NamedTuple

from token_budget.agents import profile
from token_budget.bounds import TRIALS
from token_budget.edits.extract.choice import Choice
from token_budget.edits.gate import checked
from token_budget.edits.optimize.item import WORTH_A_FILE, Item
from token_budget.edits.optimize.ranking import ranked
from token_budget.errors import UserError
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.history import History
from token_budget.model.memory import always_on_files, sent_memory
from token_budget.model.work import Loaded, loaded, pointed_among, scoped_texts
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project

_TRIED = ("move", "scope", "hide", "import")
_MOST_TASKS = 0.5


class _Bill(NamedTuple):
    always_on: int
    scoped: dict[str, Loaded]

    def tokens_of(self, path: str) -> int:
        return self.scoped[path].sent.tokens if path in self.scoped else 0


def measured(project: Project, items: list[Item], history: History) -> list[Item]:
    """Each trial takes a pass over the file, so beyond the largest ones an item keeps the figures of its own text."""
    items = ranked(_averaged(item, history) for item in items)
    untried = [number for number, item in enumerate(items) if item.is_listed and item.kind in _TRIED]
    before = _bills(project) if untried else {}
    cutting = {path: _cutting(project, path) for path in {items[number].path for number in untried}}
    for number in untried[:TRIALS]:
        item = _measure(project, items[number], before, cutting[items[number].path], history)
        items[number] = item._replace(evidence=item.evidence if _holds_up(project, item) else "")
    for number in untried[TRIALS:]:
        items[number] = items[number]._replace(evidence="")
    return [item._replace(is_listed=item.is_listed and max(item.saving, item.scoped) > 0) for item in items]


def _holds_up(project: Project, item: Item) -> bool:
    """Whether it saves enough, most tasks go without the text, and the gate would let the change pass."""
    is_small = item.kind == "move" and item.saving < WORTH_A_FILE and not item.clears_error
    if not item.evidence or is_small or (item.scoped < 0 and (item.share or 0) > _MOST_TASKS):
        return False
    try:
        return not checked(project, item.trial or item.make(Choice(), ())).warnings
    except UserError:
        return False


def _averaged(item: Item, history: History) -> Item:
    return item._replace(share=history.share(*item.scopes) if item.scopes and history.is_telling else None)


def _bills(project: Project, new_files: Collection[str] = ()) -> dict[str, _Bill]:
    return {
        agent: _Bill(
            always_on_tokens(project, Session(agent)),
            loaded(pointed_among(project, agent, new_files) if new_files else ()) | scoped_texts(project, agent),
        )
        for agent in detected_agents(project)
    }


def _cutting(project: Project, path: str) -> list[str]:
    """The agents that have no room for all their memory. What leaves this file lets other text in."""
    return [one.agent for one in always_on_files(project).get(path, ()) if sent_memory(project, one).cuts]


def _measure(project: Project, item: Item, before: dict[str, _Bill], cutting: list[str], history: History) -> Item:
    """With the figures of the agent that gains least, of those that gain."""
    try:
        with project.trying(trial := item.trial or item.make(Choice(), ())):
            after = _bills(project, [new.path for new in trial.new_files])
            item = item._replace(clears_error=bool(cutting) and not _cutting(project, item.path))
    except UserError:
        return item
    agents = (agent for agent in before if agent in after and agent not in cutting)
    each = (_for_agent(item._replace(agent=agent), before[agent], after[agent]) for agent in agents)
    if gaining := [_averaged(one, history) for one in each if one.per_turn > 0 or one.scoped > 0]:
        return min(gaining, key=lambda one: (one.per_turn <= 0, one.saving, one.scoped))
    if cutting and not item.clears_error:
        remark = f"{profile(cutting[0]).name} cuts its memory, so its bill falls only once all of that fits."
        return item._replace(decision=f"{item.decision} {remark}")
    return item._replace(is_listed=item.is_listed and (item.clears_error or not before))


def _for_agent(item: Item, before: _Bill, after: _Bill) -> Item:
    """Another file that only gets more room, where an agent cuts its memory, is left out."""
    texts, own = before.scoped | after.scoped, {item.path, *(before.scoped.keys() ^ after.scoped.keys())}
    drops = {path: drop for path in sorted(own) if (drop := before.tokens_of(path) - after.tokens_of(path))}
    scopes = tuple(scope for path in drops for scope in texts[path].scopes)
    return item._replace(per_turn=before.always_on - after.always_on, scoped=sum(drops.values()), scopes=scopes)
