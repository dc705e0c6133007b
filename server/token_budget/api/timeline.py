"""`timeline`: a run step by step with a running total, or the list of runs."""

from collections.abc import Iterable
from typing import Literal, TypedDict

from token_budget import bounds
from token_budget.agents import profile
from token_budget.api.page import Page, page
from token_budget.api.requests import TimelineRequest
from token_budget.model.agent_settings import Session
from token_budget.model.attachments import injects_output
from token_budget.model.commands import display_name
from token_budget.model.context import Outcome
from token_budget.model.loads import Load, Via
from token_budget.model.runs import Run, Source, every_run, find_run, long_runs, sessions_running
from token_budget.model.steps import place_of, steps
from token_budget.model.totals import Charge, charges
from token_budget.model.trace import Trace
from token_budget.project.project import Project
from token_budget.reading.step import Certainty
from token_budget.tokens import o200k


class RunTotal(TypedDict):
    name: str
    source: Source
    path: str
    tokens: int  # of the certain and ordered loads, in all contexts
    own: int  # of those, what is not always on
    up_to: int  # with the possible ones
    at_least: bool  # `note` says what is not counted
    peak: int
    repeated: int
    contexts: int
    commands: int


class Line(TypedDict):
    path: str
    line: int


TimelineItem = TypedDict(
    "TimelineItem",
    {
        "kind": Literal["always-on", "body", "read"],
        "certainty": Certainty,
        "name": str,
        "path": str,
        "tokens": int,
        "size": int,
        "running_total": int,
        "context": int,
        "depth": int,
        "status": Outcome | Literal["conditional"] | None,
        "repeat": bool,
        "from": Line | None,
    },
)


class RunList(Page[RunTotal]):
    tokenizer: str


class Timeline(Page[TimelineItem]):
    tokenizer: str
    agent: str | None
    run: RunTotal
    alternatives: dict[str, list[str]]  # for each command, those that it may go on to
    note: str | None


def list_runs(project: Project, request: TimelineRequest) -> RunList:
    totals = [total for _, total in runs_by_size(project, request.agent)]
    return {"tokenizer": o200k.NAME, **page(totals, request.limit)}


def runs_by_size(project: Project, agent: str | None) -> list[tuple[Run, RunTotal]]:
    """The runs of several commands, and before them each single command that loads more than any of those."""

    def with_totals(runs: Iterable[Run]) -> list[tuple[Run, RunTotal]]:
        found = ((run, _traced(project, run, _session(project, run, agent))[0]) for run in runs)
        return sorted(found, key=lambda pair: -pair[1]["peak"])

    long = with_totals(long_runs(project))
    known = {run for run, _ in long}
    single = with_totals(
        run for run in every_run(project) if long and run.source is Source.COMMAND and run not in known
    )
    return [*(pair for pair in single if pair[1]["peak"] > long[0][1]["peak"]), *long]


def timeline(project: Project, request: TimelineRequest) -> Timeline:
    return timeline_of(project, find_run(project, request.name or "", request.agent), request.agent, request.limit)


def timeline_of(project: Project, run: Run, agent: str | None, limit: int | None) -> Timeline:
    session = _session(project, run, agent)
    total, traced = _traced(project, run, session)
    taken = {charge.load.command for charge in traced if not charge.load.is_possible}
    items = [_item(project, charge) for charge in traced if _is_listed(project, charge, taken)]
    return {
        "tokenizer": o200k.NAME,
        "agent": session.agent or None,
        "run": total,
        "alternatives": _alternatives(
            project, [charge.load for charge in traced], taken, {item["path"] for item in items}
        ),
        "note": _what_is_missing(project, traced) if total["at_least"] else None,
        **page(items, limit),
    }


def _session(project: Project, run: Run, agent: str | None) -> Session:
    session = sessions_running(project, run.first)[0]
    return session._replace(agent=profile(agent).id) if agent else session


def _traced(project: Project, run: Run, session: Session) -> tuple[RunTotal, list[Charge]]:
    trace = Trace(project, session)
    traced = charges(project, session, trace.of_run(run))
    taken = [charge for charge in traced if not charge.load.is_possible]
    tokens = sum(charge.tokens for charge in taken)
    total: RunTotal = {
        "name": run.name,
        "source": run.source,
        "path": run.first,
        "tokens": tokens,
        "own": sum(one.tokens for one in taken if one.load.via not in (Via.ALWAYS_ON, Via.INHERITED)),
        "up_to": tokens + sum(charge.possible for charge in traced),
        "at_least": trace.is_cut or _with_shell_output(project, traced) is not None,
        "peak": max(charge.running_total for charge in taken),
        "repeated": sum(charge.size for charge in taken if charge.load.outcome is Outcome.REPEAT),
        "contexts": max(charge.load.context for charge in taken),
        "commands": sum(charge.load.via is Via.BODY for charge in taken),
    }
    return total, traced


def _with_shell_output(project: Project, traced: list[Charge]) -> str | None:
    bodies = (charge.load.path for charge in traced if charge.load.via is Via.BODY and not charge.load.is_possible)
    return next((path for path in bodies if injects_output(project, path)), None)


def _what_is_missing(project: Project, traced: list[Charge]) -> str:
    if len(traced) <= bounds.RUN_LOADS and (path := _with_shell_output(project, traced)):
        return f"The output of the shell commands in {path} is not counted."
    return f"This run is traced only to its first {bounds.RUN_LOADS:,} loads."


def _is_listed(project: Project, charge: Charge, taken: set[str]) -> bool:
    """Of a branch, only the step that opens it and what it would repeat. A read that is named twice stands once.

    What memory has read for some topics is no step of this run. `context` lists it.
    """
    load = charge.load
    if load.outcome is Outcome.REPEAT or not load.is_possible:
        return load.outcome is not Outcome.RESTATED
    if load.at_start:
        return False
    if load.via is Via.BODY and load.site and load.site.path in taken and load.path not in taken:
        return steps(project, load.site.path)[load.site.step].is_skippable
    is_a_branch = load.site is not None and steps(project, load.site.path)[load.site.step].rule == "labelled-case"
    return load.opens_branch and (charge.possible > 0 or is_a_branch or load.outcome is Outcome.SKIPPED)


def _alternatives(project: Project, loads: list[Load], taken: set[str], listed: set[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for load in loads:
        if load.via is Via.BODY and load.site and load.path not in taken | listed:
            found.setdefault(display_name(project, load.site.path), []).append(display_name(project, load.path))
    return found


def _item(project: Project, charge: Charge) -> TimelineItem:
    load = charge.load
    place = place_of(project, load.site) if load.site else None
    names = {Via.ALWAYS_ON: "always on", Via.INHERITED: "inherited", Via.BODY: display_name(project, load.path)}
    is_branch = load.via is Via.BRANCH
    is_conditional = load.is_possible and load.outcome.sends_text
    return {
        "kind": "body" if load.via is Via.BODY else "always-on" if load.via in names else "read",
        "certainty": load.certainty,
        "name": "one of these branches (the smallest)" if is_branch else names.get(load.via, load.path),
        "path": "" if is_branch else load.path,
        "tokens": charge.tokens,
        "size": charge.size,
        "running_total": charge.running_total,
        "context": load.context,
        "depth": load.depth,
        "status": "conditional" if is_conditional else None if load.outcome is Outcome.NEW else load.outcome,
        "repeat": load.outcome is Outcome.REPEAT,
        "from": {"path": place.path, "line": place.line} if place else None,
    }
