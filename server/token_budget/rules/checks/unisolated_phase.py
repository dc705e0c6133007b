"""A command that invokes others carries over `limits.run_tokens` of instructions in one context.

Its first steps could run in a subagent, whose context is dropped before the later steps start. `token-budget isolate`
rewrites the command that way. No boundary is suggested from the first to the last of the steps in `keep_together`,
nor in a command that uses a subagent for some step already.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import dropwhile, takewhile
from typing import NamedTuple

from token_budget.agents.profile import Kind
from token_budget.edits.action import Action
from token_budget.model.agent_settings import Session
from token_budget.model.commands import answers_to, display_name
from token_budget.model.loads import Load
from token_budget.model.runs import Run, Source
from token_budget.model.steps import Site, located_steps, place_of, steps
from token_budget.model.totals import charges
from token_budget.model.trace import traced_runs
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, roles_by_path
from token_budget.reading.cues import cues_for
from token_budget.reading.step import Verb
from token_budget.rules.finding import Finding, Rule

_WORTHWHILE_SHARE = 0.1
_OPENING = 600  # characters in which a command says how it is meant to run


class _Phase(NamedTuple):
    steps: list[int]
    tokens: int
    total: int  # in the command's context


def _calls(project: Project, path: str) -> dict[int, str]:
    """The commands that a pipeline calls, by step. None if it has a subagent already, or must stay in one piece."""
    own = steps(project, path) if kind_of(project, path) in (Kind.COMMAND, Kind.SKILL) else ()
    calls = {index: step for index, step in enumerate(own) if step.verb is Verb.CALL and not step.is_possible}
    calls = {index: step for index, step in calls.items() if kind_of(project, step.target) is not Kind.SUBAGENT}
    calls = dict(sorted({step.target: (index, step) for index, step in reversed(calls.items())}.values()))
    if len(calls) < 2 or any(step.subagent for step in calls.values()) or _stays_together(project, path):
        return {}
    return {index: step.target for index, step in calls.items()}


def _stays_together(project: Project, path: str) -> bool:
    return any(answers_to(project, path, name) for name in project.settings().keep_together)


def _can_run_apart(project: Project, path: str, index: int) -> bool:
    """Not know-how that the caller needs, nor a step that asks the user, unless its caller says not to."""
    step = steps(project, path)[index]
    if project.document(step.target) is None or step.helps_caller:
        return False
    opening = project.require(path).text[:_OPENING]
    return not _asks_the_user(project, step.target) or bool(cues_for(opening).unattended.search(opening))


@query
def _asks_the_user(project: Project, path: str) -> bool:
    """Remembered, or an edit to one step would scan the whole body of every other."""
    body = project.require(path).body
    cues = cues_for(body)
    return bool(cues.asks.search(body) or cues.may_ask.search(body))


def _phase(project: Project, path: str, session: Session, loads: list[Load]) -> _Phase | None:
    calls, cost = _calls(project, path), Counter[int]()
    for charge in charges(project, session, (load for load in loads if load.context == 1)):
        cost[charge.load.phase] += charge.tokens
    if (total := cost.total()) <= project.settings().for_path(path).limits_run_tokens:
        return None
    is_movable = partial(_can_run_apart, project, path)
    boundary = next((index for index, target in calls.items() if _stays_together(project, target)), None)
    before = [index for index in list(calls)[:-1] if boundary is None or index < boundary]
    phase = list(takewhile(is_movable, dropwhile(lambda index: not is_movable(index), before)))
    while boundary is None and len(phase) > 1 and sum(cost[index] for index in phase[:-1]) >= total / 2:
        phase.pop()
    tokens = sum(cost[index] for index in phase)
    return _Phase(phase, tokens, total) if tokens >= total * _WORTHWHILE_SHARE else None


@query
def _phases(project: Project) -> dict[str, _Phase | None]:
    """One query for all pipelines, since one each would remember every file of every run."""
    runs = [Run("", Source.COMMAND, (path,)) for path in roles_by_path(project) if _calls(project, path)]
    found: dict[str, _Phase | None] = {}
    for run, session, loads in traced_runs(project, runs):
        found[run.first] = found.get(run.first) or _phase(project, run.first, session, loads)
    return found


def check(project: Project, path: str) -> Iterator[Finding]:
    if (calls := _calls(project, path)) and (phase := _phases(project).get(path)):
        names = [display_name(project, calls[index]) for index in phase.steps]
        yield Finding(
            place_of(project, Site(path, phase.steps[0])),
            f"This run carries {phase.total:,} tokens of instructions in one context (limit "
            f"{project.settings().for_path(path).limits_run_tokens:,}), {phase.tokens:,} of them for "
            f"{' and '.join(names) if len(names) < 3 else f'{len(names)} steps'}. Run that phase in a subagent: "
            f"`token-budget isolate {path} --steps {','.join(names)}`.",
            size=phase.total,
        )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    # Imported here, since a check needs no edit.
    from token_budget.edits.isolate.actions import isolate_action

    if phase := _phases(project)[path := finding.place.path]:
        yield isolate_action(project, path, [located_steps(project, path)[index] for index in phase.steps])


RULE = Rule(__doc__, "info", check_file=check, fix="Isolate", fixes=fixes)
