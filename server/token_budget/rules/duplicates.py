"""What the two rules on files loaded twice share."""

import posixpath
from collections.abc import Iterator
from functools import partial

from token_budget.agents import profile
from token_budget.edits.action import Action
from token_budget.edits.guard.read import guard, guard_edit
from token_budget.model.commands import display_name
from token_budget.model.costs import file_tokens
from token_budget.model.repeated_reads import RepeatedRead, repeated_reads_in
from token_budget.model.steps import place_of, steps
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution
from token_budget.rules.finding import Finding
from token_budget.wording import cap, counted

_CHAIN = 8


def _how(project: Project, repeat: RepeatedRead) -> str:
    earlier, place = repeat.earlier, place_of(project, repeat.earlier)
    if repeat.always_on_for:
        name = profile(repeat.always_on_for).name
        if earlier.step < 0:
            return f"{name} loads it on every turn"
        imported = steps(project, earlier.path)[earlier.step].sent_by
        return f"{place} imports it for {name} on every turn" if imported else f"{place} has it read in every session"
    if len(repeat.chain) < 2:
        return f"line {place.line} reads it" if earlier.path == repeat.site.path else f"{place} reads it earlier"
    chain = cap(repeat.chain, _CHAIN, noun="commands", rest="`token-budget timeline` has the run.")
    names = " → ".join(display_name(project, step) for step in chain.items) + (f". {chain.hint}" if chain.hint else "")
    return (
        f"{place} reads it earlier in the run ({names})"
        if earlier.step >= 0
        else f"it is a command of the run ({names})"
    )


def repeats_of(project: Project, path: str, *, constitution: bool) -> Iterator[Finding]:
    for repeat in repeated_reads_in(project, path):
        if is_constitution(project, repeat.target) == constitution:
            what = "The constitution" if constitution else repeat.target
            yield Finding(
                place_of(project, repeat.site),
                f"{what} is already in context: {_how(project, repeat)}. Loading it again wastes"
                f" {counted(file_tokens(project, repeat.target), 'token')}. Guard this read.",
                ((place_of(project, repeat.earlier), "Loaded here first"),),
                subject=repeat.target,
                step=repeat.site.step,
            )


def guard_fix(project: Project, finding: Finding) -> Iterator[Action]:
    if guard_edit(project, finding.site):
        title = f"Guard this read of {posixpath.basename(finding.subject)}"
        yield Action(f"guard:{finding.step}", title, partial(guard, project, finding.site))
