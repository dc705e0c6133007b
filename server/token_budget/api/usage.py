"""`usage`: what the agents' own transcripts say of this project's instructions."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from operator import itemgetter
from typing import TypedDict

from token_budget.agents.profile import Kind
from token_budget.api.check import Progress
from token_budget.api.page import Page, page
from token_budget.api.requests import UsageRequest
from token_budget.errors import UserError, unknown
from token_budget.files import git
from token_budget.model.agent_settings import Session
from token_budget.model.instruction_files import instruction_files
from token_budget.model.start import has_guard_line
from token_budget.model.steps import steps
from token_budget.model.usage import Counting, FileUse, Tally
from token_budget.project.project import Project
from token_budget.project.roles import agents_of, is_constitution, kind_of
from token_budget.reading.step import Verb
from token_budget.transcripts.events import Request
from token_budget.transcripts.readers import READERS
from token_budget.transcripts.scope import Scope

_DAYS = re.compile(r"(\d{1,4})d")
_OFTEN = 3  # invocations, from which on "every time" says something


class UsageItem(TypedDict):
    path: str
    invocations: int
    reads: int
    repeated_reads: int
    carried: int
    sessions: int
    sessions_with_repeats: int


class ReadBy(TypedDict):
    command: str
    path: str
    times: int


class Skipped(TypedDict):
    records: int
    files: dict[str, str]  # each with the cause


class Usage(Page[UsageItem]):
    period: str  # in words, as in "in 30 days"
    sessions: int
    requests: int
    usage: dict[str, int]
    compactions: int
    subagents: int
    never_invoked: list[str]  # skills
    never_read: list[str]  # references
    always_read: list[ReadBy]  # behind a condition, and read on every invocation all the same
    repeated_despite_guard: list[ReadBy]
    skipped: Skipped
    looked_in: list[str]


def usage(project: Project, request: UsageRequest, progress: Progress = lambda labels, _: labels) -> Usage:
    if request.agent and request.agent not in READERS:
        raise unknown("agent with transcripts", request.agent, list(READERS))
    since, period = _period(request.since)
    scope = Scope(project.location.home, git.work_trees(project.location.root), since)
    threads = [thread for agent, read in READERS.items() if request.agent in (None, agent) for thread in read(scope)]
    counting = Counting(project, scope.roots, since.isoformat()[:19] if since else "")
    for thread, _ in zip(threads, progress([thread.agent for thread in threads], "Reading transcripts"), strict=True):
        counting.add(thread)
    tally, name_of = counting.tally, project.location.name_of
    files = sorted(tally.files.items(), key=lambda one: (-one[1].carried, one[0]))
    return {
        "period": period,
        "sessions": tally.sessions.total(),
        "requests": len(tally.requests),
        "usage": {name: sum(map(itemgetter(at), tally.requests.values())) for at, name in enumerate(Request._fields)},
        "compactions": tally.compactions,
        "subagents": tally.subagents,
        **page([_item(path, use) for path, use in files], request.limit),
        "never_invoked": _unused(project, tally, Kind.SKILL),
        "never_read": _unused(project, tally, Kind.REFERENCE),
        "always_read": list(_always_read(project, tally)),
        "repeated_despite_guard": list(_despite_a_guard(project, tally)),
        "skipped": {
            "records": scope.skipped_records,
            "files": {name_of(path): cause for path, cause in scope.skipped_files.items()},
        },
        "looked_in": list(map(name_of, scope.looked_in)),
    }


def _item(path: str, use: FileUse) -> UsageItem:
    return {"path": path, **asdict(use)}  # type: ignore[typeddict-item]


def _period(since: str) -> tuple[datetime | None, str]:
    if since == "all":
        return None, "in all"
    if days := _DAYS.fullmatch(since):
        return datetime.now(UTC) - timedelta(int(days[1])), f"in {days[1]} days"
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(since).astimezone(UTC), f"since {since}"
    raise UserError(f"Bad value for since: {since}. Expected days such as 30d, a date such as 2026-01-31, or all.")


def _unused(project: Project, tally: Tally, kind: Kind) -> list[str]:
    """Only what an agent with recorded sessions could have used."""
    found = (path for path in instruction_files(project) if kind_of(project, path) is kind and path not in tally.files)
    return [path for path in found if any(tally.sessions[agent] for agent in agents_of(project, path))]


def _always_read(project: Project, tally: Tally) -> Iterator[ReadBy]:
    for (command, path), times in sorted(tally.followed.items()):
        if command and times >= _OFTEN and times == tally.files.get(command, FileUse()).invocations:
            reads = [step for step in steps(project, command) if (step.verb, step.target) == (Verb.READ, path)]
            if reads and all(step.is_possible and not step.partial and not step.sent_by for step in reads):
                yield {"command": command, "path": path, "times": times}


def _despite_a_guard(project: Project, tally: Tally) -> Iterator[ReadBy]:
    by_line = any(has_guard_line(project, Session(agent)) for agent in tally.sessions)
    for (command, path), times in sorted(tally.repeated_in.items()):
        reads = [step for step in steps(project, command) if step.target == path] if command else []
        if any(step.guarded or (by_line and is_constitution(project, path)) for step in reads):
            yield {"command": command, "path": path, "times": times}
