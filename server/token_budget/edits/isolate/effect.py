"""What isolating gains and costs, in the figures that `timeline` shows for the run."""

from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.files.change import Change
from token_budget.model.costs import always_on_tokens
from token_budget.model.runs import run_of, sessions_running
from token_budget.model.totals import charges
from token_budget.model.trace import Trace
from token_budget.project.project import Project


def effect(project: Project, path: str, change: Change) -> Iterator[str]:
    peak, total = _peak_and_total(project, path)
    session = sessions_running(project, path)[0]
    with project.trying(change):
        new_peak, new_total = _peak_and_total(project, path)
        reloaded = always_on_tokens(project, session) if session.agent else 0
    yield (
        f"The run's fullest context goes from {peak:,} to {new_peak:,} tokens ({new_peak - peak:+,}),"
        f" and all its contexts together from {total:,} to {new_total:,}."
    )
    if session.agent and profile(session.agent).subagents.inherits_context:
        yield "The subagent starts with all that its parent holds."
    elif session.agent:
        yield f"The subagent loads the always-on text again: {reloaded:,} tokens."


def _peak_and_total(project: Project, path: str) -> tuple[int, int]:
    session = sessions_running(project, path)[0]
    found = charges(project, session, Trace(project, session, branches=False).of_run(run_of(project, path)))
    return max(charge.running_total for charge in found), sum(charge.tokens for charge in found)
