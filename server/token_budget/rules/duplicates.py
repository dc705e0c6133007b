"""What the two rules on files loaded twice share."""

import re
from collections.abc import Iterator
from functools import partial

from token_budget.agents import profile
from token_budget.edits import Action
from token_budget.edits.guard.read import add_guard_line, guard, guard_edit, guard_line_files
from token_budget.model.costs import file_tokens
from token_budget.model.repeated_reads import Origin, reloads_in
from token_budget.model.resolve import display_name
from token_budget.model.steps import step_place, steps
from token_budget.project.discovery import is_constitution, kind_of
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.speckit import is_generated
from token_budget.rules.finding import Finding
from token_budget.wording import cap, counted

_CHAIN = 8
_ONLY_IMPORTS = re.compile(r"\s*+(?:@\S++\s*+){1,2}")


@query
def _only_imports(project: Project, path: str) -> bool:
    """Reading a file that holds nothing but `@AGENTS.md` costs less than a guard would."""
    document = project.document(path)
    return kind_of(project, path) == "memory" and bool(document and _ONLY_IMPORTS.fullmatch(document.body[:400]))


def _how(project: Project, path: str, target: str, origin: Origin) -> str:
    place = step_place(project, origin.path, origin.step)
    if origin.agent:
        name = profile(origin.agent).name
        if origin.step < 0:
            return f"{name} loads it on every turn"
        imported = steps(project, origin.path)[origin.step].inlined
        return f"{place} imports it for {name} on every turn" if imported else f"{place} has it read in every session"
    verb = "may have read" if origin.condition else "reads"
    if origin.path == path:
        return f"line {place.line} {verb} it"
    commands = [step for step in origin.chain if kind_of(project, step) != "reference"]
    if not commands:
        return f"{place} {verb} it earlier"
    chain = cap(commands, _CHAIN, noun="commands", rest="`token-budget timeline` has the run.")
    names = " → ".join(display_name(project, step) for step in chain.items)
    return f"{place} {verb} it earlier in the run ({names}{f'. {chain.hint}' if chain.hint else ''})"


def reloads_of(project: Project, path: str, *, constitution: bool) -> Iterator[Finding]:
    for index, target, origin in reloads_in(project, path):
        if is_constitution(project, target) == constitution and not _only_imports(project, target):
            tokens = file_tokens(project, target)
            yield Finding(
                step_place(project, path, index),
                f"{'The constitution' if constitution else target} is already in context:"
                f" {_how(project, path, target, origin)}. Loading it again wastes {counted(tokens, 'token')}. Guard"
                " this read.",
                ((step_place(project, origin.path, origin.step), "Loaded here first"),),
                subject=target,
                data=index,
            )


def guard_fixes(project: Project, finding: Finding) -> Iterator[Action]:
    path, index = finding.place.path, finding.data
    in_words = is_constitution(project, finding.subject) and not steps(project, path)[index].inlined
    if in_words and is_generated(project, path) and (files := guard_line_files(project, path)):
        title = f"Guard the constitution for all commands, with one line in {' and '.join(files)}"
        yield Action(title, partial(add_guard_line, project, path))
    if guard_edit(project, path, index):
        name = finding.subject.rpartition("/")[2]
        yield Action(f"Guard this read of {name}", partial(guard, project, path, index), automatic=True)
