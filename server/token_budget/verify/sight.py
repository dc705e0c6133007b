"""What each agent can get to at one moment. It is plain data, so it outlasts a change to the project."""

from collections.abc import Iterable
from typing import NamedTuple

from token_budget.document.text import Span
from token_budget.model.reach import AT_ROOT, OTHER_AGENT, Home, Reach, Way, Ways, ways
from token_budget.project.project import Project

ByAgent = dict[str, Reach]


class Sight(NamedTuple):
    ways: dict[str, dict[str, Ways]]  # by agent and audience

    @staticmethod
    def of(project: Project, agents: Iterable[str]) -> "Sight":
        return Sight({agent: ways(project, agent) for agent in agents})

    def audience(self, agent: str, path: str) -> str:
        """Whom a file serves. What leaves it must still reach them."""
        return next((audience for audience, own in self.ways[agent].items() if path in own), AT_ROOT)

    def has_a_known_agent(self, path: str) -> bool:
        own = (
            ways for agent, by_audience in self.ways.items() if agent != OTHER_AGENT for ways in by_audience.values()
        )
        return any(path in ways for ways in own)

    def home(self, path: str) -> Home | None:
        """The file itself if some agent's program offers it, and else where the best way to it starts."""
        found = (own[path] for by_audience in self.ways.values() for own in by_audience.values() if path in own)
        best = min(found, key=lambda way: (not way.is_direct, way.home.reach.rank), default=None)
        return best and best.home

    def way(self, agent: str, audience: str, path: str) -> Way | None:
        """Every audience also has the ways of an agent at the root."""
        found = (self.ways[agent].get(one, {}).get(path) for one in {AT_ROOT: None, audience: None})
        return min(filter(None, found), key=lambda way: way.reach.rank, default=None)


class View(NamedTuple):
    """The ways to one file, for those whom some file served."""

    ways: dict[str, Way | None]  # by agent

    @staticmethod
    def of(path: str, sight: Sight, served: str, before: Sight) -> "View":
        found = {agent: sight.way(agent, before.audience(agent, served), path) for agent in before.ways}
        return View(found | {OTHER_AGENT: None} if OTHER_AGENT in found and before.has_a_known_agent(served) else found)

    def reach(self, span: Span) -> ByAgent:
        return {agent: way.to(span) if way else Reach.NONE for agent, way in self.ways.items()}

    @property
    def has_gaps(self) -> bool:
        """Whether some agent gets only a part of the file."""
        return any(way.cut_at is not None or (way.is_direct and way.home.stripped) for way in self.ways.values() if way)

    def is_cut_for(self, agent: str) -> bool:
        return (way := self.ways[agent]) is not None and way.cut_at is not None

    def is_like(self, other: "View") -> bool:
        """Whether a file that is the same has the same reach all through."""
        return list(map(_outline, self.ways.values())) == list(map(_outline, other.ways.values()))


def _outline(way: Way | None) -> object:
    return way and (way.reach, way.cut_at, way.is_direct and way.home.stripped)


def best_of(reaches: Iterable[ByAgent], agents: Iterable[str]) -> ByAgent:
    """Each agent may have its own copy."""
    best = dict.fromkeys(agents, Reach.NONE)
    for by_agent in reaches:
        best = {agent: min(reach, by_agent[agent], key=lambda one: one.rank) for agent, reach in best.items()}
    return best


def left_out(before: ByAgent, after: ByAgent) -> list[str]:
    """The agents that had something, and have no way to it now."""
    return [agent for agent, reach in before.items() if reach is not Reach.NONE and after[agent] is Reach.NONE]


def distance(before: ByAgent, after: ByAgent) -> int:
    """How much harder it has become to get to something, for all who had it."""
    steps = (after[agent].rank - reach.rank for agent, reach in before.items() if reach is not Reach.NONE)
    return sum(max(step, 0) for step in steps) + len(Reach) * len(left_out(before, after))
