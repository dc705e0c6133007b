"""What the two rules on files loaded twice share."""

import posixpath
from collections.abc import Iterator
from functools import partial

from token_budget.agents import profile
from token_budget.agents.profile import MEMORY_OR_RULE, Kind
from token_budget.edits.action import Action
from token_budget.model.commands import display_name
from token_budget.model.costs import file_tokens
from token_budget.model.repeated_reads import RepeatedRead, repeated_reads_in
from token_budget.model.steps import place_of, steps
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of
from token_budget.rules.finding import Finding
from token_budget.wording import counted

_CHAIN = 3  # commands between the two, from which on they are only counted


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
    first, *between, last = (display_name(project, step) for step in repeat.chain)
    names = " → ".join([first, *(between if len(between) < _CHAIN else [f"{len(between)} others"]), last])
    return (
        f"{place} reads it earlier in the run ({names})"
        if earlier.step >= 0
        else f"it is a command of the run ({names})"
    )


def _waste(project: Project, path: str) -> str:
    """A shipped command reads its user's constitution, whose size is unknown."""
    return f", so this wastes {counted(file_tokens(project, path), 'token')}" if project.real(path) else ""


def _advice(project: Project, repeat: RepeatedRead) -> str:
    """A rule that memory has read only for some work was meant to load on demand, and a guard would not do that."""
    is_for_some_work = not repeat.in_every_run and kind_of(project, repeat.site.path) in MEMORY_OR_RULE
    if is_for_some_work and repeat.always_on_for and kind_of(project, repeat.target) is Kind.RULE:
        return "To load it only for that work, give the rule a scope, or move it out of the rules folder."
    return "Guard this read."


def repeats_of(project: Project, path: str, *, constitution: bool) -> Iterator[Finding]:
    for repeat in repeated_reads_in(project, path):
        if is_constitution(project, repeat.target) == constitution:
            what = "The constitution" if constitution else repeat.target
            yield Finding(
                place_of(project, repeat.site),
                f"{what} is already in context: {_how(project, repeat)}{_waste(project, repeat.target)}.",
                ((place_of(project, repeat.earlier), "Loaded here first"),),
                subject=repeat.target,
                step=repeat.site.step,
                advice=_advice(project, repeat),
            )


def guard_fix(project: Project, finding: Finding) -> Iterator[Action]:
    # Imported here, since a check needs no edit.
    from token_budget.edits.guard.read import guard, guard_edit

    if finding.step >= 0 and guard_edit(project, finding.site):
        title = f"Guard this read of {posixpath.basename(finding.subject)}"
        yield Action(f"guard:{finding.step}", title, partial(guard, project, finding.site))
