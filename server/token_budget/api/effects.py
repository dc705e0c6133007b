"""What `context` and `timeline` show now, and will show after a change."""

from collections import Counter
from collections.abc import Callable
from typing import Literal, NotRequired, TypedDict, get_args

from token_budget.api.timeline import runs_by_size
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.history import History, typical
from token_budget.model.work import loaded, pointed_among, scoped_texts
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project

EffectKind = Literal["always_on", "scoped", "typical", "run"]
_Figures = dict[tuple[EffectKind, str, str], int]  # by kind, name, and the agent or the run's first file


class Effect(TypedDict):
    kind: EffectKind
    name: str  # of an agent, of a run, or the work that a scoped text is for
    before: int
    after: int
    agent: NotRequired[str]  # of a scoped text


def effects(project: Project, change: Change, history: History) -> list[Effect]:
    """Only the figures that differ."""
    return _differences(project, change, lambda: {**_of_memory(project, history, change), **_of_runs(project)})


def scoped_effects(project: Project, change: Change, history: History) -> list[Effect]:
    """Those on memory, if a change moves text into or out of a scope. What that saves is not plain from the edit."""
    found = _differences(project, change, lambda: _of_memory(project, history, change))
    return found if any(one["kind"] == "scoped" for one in found) else []


def _differences(project: Project, change: Change, figures: Callable[[], _Figures]) -> list[Effect]:
    if not change:
        return []
    before = figures()
    with project.trying(change):
        after = figures()
    found: list[Effect] = []
    for key in sorted({**before, **after}, key=lambda key: get_args(EffectKind).index(key[0])):
        kind, name, whose = key
        is_comparable = kind == "scoped" or (key in before and key in after)
        if is_comparable and before.get(key) != after.get(key):
            found.append({"kind": kind, "name": name, "before": before.get(key, 0), "after": after.get(key, 0)})
            if kind == "scoped":
                found[-1]["agent"] = whose
    is_scoped = any(one["kind"] == "scoped" for one in found)
    return [one for one in found if is_scoped or one["kind"] != "typical"]


def _of_memory(project: Project, history: History, change: Change) -> _Figures:
    found, written = Counter[tuple[EffectKind, str, str]](), change.contents()
    for agent in detected_agents(project):
        pointed = pointed_among(project, agent, written)
        found["always_on", agent, ""] = always_on_tokens(project, Session(agent))
        for text in (loaded(pointed) | scoped_texts(project, agent)).values():
            found["scoped", text.work, agent] += text.sent.tokens
        if history.is_telling:
            found["typical", agent, ""] = typical(project, Session(agent), history, pointed).mean
    return found


def _of_runs(project: Project) -> _Figures:
    return {("run", run.name, run.first): total["tokens"] for run, total in runs_by_size(project, None)}
