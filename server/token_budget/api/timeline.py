"""`timeline`: a run step by step with a running total, or the list of runs."""

from token_budget import bounds
from token_budget.agents import profile
from token_budget.api import Answer
from token_budget.model.resolve import display_name
from token_budget.model.runs import Run, find_run, runs, trace
from token_budget.model.steps import step_place
from token_budget.model.totals import Charge, tally
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.wording import cap


def _totals(run: Run, charges: list[Charge]) -> Answer:
    return {
        "name": run.name,
        "source": run.source,
        "path": next(path for path in run.commands if path),
        "tokens": sum(charge.tokens for charge in charges),
        "peak": max(charge.running_total for charge in charges),
        "repeated": sum(charge.tokens for charge in charges if charge.event.status == "repeat"),
        "contexts": max(charge.event.context for charge in charges),
        "commands": sum(charge.event.kind == "body" for charge in charges),
    }


def _item(project: Project, charge: Charge) -> Answer:
    event = charge.event
    names = {"always-on": "always on", "body": display_name(project, event.path)}
    place = step_place(project, event.source, event.step) if event.source else None
    return {
        "kind": event.kind,
        "name": names.get(event.kind, event.path),
        "path": event.path,
        "tokens": charge.tokens,
        "size": charge.size,
        "running_total": charge.running_total,
        "context": event.context,
        "depth": event.depth,
        "status": event.status or None,
        "repeat": event.status == "repeat",
        "from": place and {"path": place.path, "line": place.line},
    }


def steps_of(project: Project, run: Run, agent: str | None, limit: int | None) -> Answer:
    traced = trace(project, run, profile(agent).id if agent else "")
    charges = tally(project, traced)
    choices: dict[str, list[str]] = {}
    for command, onward in traced.alternatives:
        if all(charge.event.path != onward for charge in charges):
            choices.setdefault(display_name(project, command), []).append(display_name(project, onward))
    return {
        "tokenizer": o200k.NAME,
        "agent": traced.agent or None,
        "run": _totals(run, charges),
        "alternatives": choices,
        "note": f"This run is traced only to its first {bounds.RUN_STEPS} steps and {bounds.RUN_DEPTH} levels."
        if traced.cut_short
        else None,
        **cap([_item(project, charge) for charge in charges], limit).as_json(),
    }


def runs_by_size(project: Project, agent: str | None = None) -> list[tuple[Run, Answer]]:
    found = ((run, tally(project, trace(project, run, profile(agent).id if agent else ""))) for run in runs(project))
    return sorted(((run, _totals(run, charges)) for run, charges in found), key=lambda pair: -pair[1]["peak"])


def timeline(project: Project, name: str | None, agent: str | None, limit: int | None) -> Answer:
    if name:
        return steps_of(project, find_run(project, name), agent, limit)
    return {"tokenizer": o200k.NAME, **cap([totals for _, totals in runs_by_size(project, agent)], limit).as_json()}
