"""A command that invokes others carries over `limits.run_tokens` of instructions in one context.

Its first steps could run in a subagent, whose context is dropped before the later steps start. `token-budget isolate`
rewrites the command that way. No boundary is suggested from the first to the last of the steps in `keep_together`,
nor in a command that uses a subagent for some step already.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.edits import Action
from token_budget.edits.isolate.wrap import answers_to, isolate
from token_budget.model.resolve import display_name
from token_budget.model.runs import Run, trace
from token_budget.model.steps import step_place, steps
from token_budget.model.totals import tally
from token_budget.project.discovery import INVOKED, kind_of
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule

_WORTHWHILE_SHARE = 0.1


@query
def _phase(project: Project, path: str) -> tuple[int, int, list[int]] | None:
    """The tokens in the command's context, those of the phase to isolate, and that phase's steps."""
    own = steps(project, path)
    calls = [index for index, step in enumerate(own) if step.verb == "call" and not step.condition]
    together = project.settings().keep_together
    if (
        len(calls) < 2
        or any(own[index].subagent for index in calls)
        or any(answers_to(project, path, name) for name in together)
    ):
        return None
    charges = [one for one in tally(project, trace(project, Run("", "command", (path,)))) if one.event.context == 1]
    total = charges[-1].running_total
    if total <= project.settings().for_path(path).limits_run_tokens:
        return None
    cost = {index: sum(one.tokens for one in charges if one.event.phase == index) for index in calls}
    kept = [index for index in calls if any(answers_to(project, own[index].target, name) for name in together)]
    phase = [index for index in calls[:-1] if not kept or index < kept[0]]
    while not kept and len(phase) > 1 and sum(cost[index] for index in phase[:-1]) >= total / 2:
        phase.pop()
    saved = sum(cost[index] for index in phase)
    return (total, saved, phase) if saved >= total * _WORTHWHILE_SHARE else None


def check(project: Project, path: str) -> Iterator[Finding]:
    if kind_of(project, path) in INVOKED and (found := _phase(project, path)):
        total, saved, phase = found
        names = [display_name(project, steps(project, path)[index].target) for index in phase]
        yield Finding(
            step_place(project, path, phase[0]),
            f"This run carries {total:,} tokens of instructions in one context (limit "
            f"{project.settings().for_path(path).limits_run_tokens:,}), {saved:,} of them for {' and '.join(names)}. "
            f"Run that phase in a subagent: `token-budget isolate {path} --steps {','.join(names)}`.",
            size=total,
            data=names,
        )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    yield Action(
        f"Isolate {' and '.join(finding.data)} in a subagent",
        partial(isolate, project, finding.place.path, finding.data),
    )


RULE = Rule("unisolated-phase", "info", __doc__, check_file=check, fixes=fixes)
