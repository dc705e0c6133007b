"""What each event of a run costs."""

from typing import NamedTuple

from token_budget.model.agent_settings import Setup
from token_budget.model.costs import always_on_tokens, body_tokens, file_tokens
from token_budget.model.runs import Event, Trace
from token_budget.project.discovery import role_of
from token_budget.project.project import Project


class Charge(NamedTuple):
    event: Event
    size: int
    tokens: int  # the size, or 0 for a read that is skipped or that only some runs make
    running_total: int  # of the event's context


def tally(project: Project, trace: Trace) -> list[Charge]:
    charges = []
    totals: dict[int, int] = {}
    for event in trace.events:
        if event.kind == "always-on":
            size = always_on_tokens(project, Setup(trace.agent)) if trace.agent else 0
        elif event.kind == "body" and (role := role_of(project, event.path)):
            size = body_tokens(project, role)
        else:
            size = file_tokens(project, event.path)
        tokens = 0 if event.status in ("skipped", "conditional") else size
        totals[event.context] = totals.get(event.context, 0) + tokens
        charges.append(Charge(event, size, tokens, totals[event.context]))
    return charges
