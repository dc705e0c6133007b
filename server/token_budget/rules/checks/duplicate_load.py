"""An unguarded read or import of a standing file, such as a memory file or a guide, that is already in context.

It is always on, or every run reads it in an earlier command. Within one command and its references, authors often name
a single read twice, so that never counts. Nor do a feature's artifacts (spec, plan, tasks), which may change between
steps, missing files, or paths with placeholders. Guard (`check --fix`) makes the read conditional.

Copilot CLI loads both AGENTS.md and CLAUDE.md, and pastes in what each imports. So `@AGENTS.md` in CLAUDE.md makes it
send AGENTS.md twice. Claude Code follows an import in bold, `**@AGENTS.md**`, and Copilot CLI does not. That fix is
offered where no other agent's imports would change.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.agents import profile
from token_budget.document.text import Place
from token_budget.edits.action import Action
from token_budget.edits.import_once import can_send_once, send_once
from token_budget.model.sent_twice import SecondCopy, second_copies
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.rules.duplicates import guard_fix, repeats_of
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import counted


def _place(project: Project, copy: SecondCopy) -> Place:
    return project.require(copy.importer).place(copy.span)


def _sent_twice(project: Project) -> Iterator[Finding]:
    """One finding for a file, and one for all nested memory, since a project with one such folder has many."""
    groups: dict[str, list[SecondCopy]] = {}
    for copy in second_copies(project):
        if not project.is_excluded(copy.importer):
            groups.setdefault("" if copy.folder else copy.importer, []).append(copy)
    return (_finding(project, copies[0], copies[1:]) for copies in groups.values())


def _finding(project: Project, copy: SecondCopy, others: list[SecondCopy]) -> Finding:
    name, written = profile(copy.agent).name, project.require(copy.importer).slice(copy.span)
    how = f"{copy.first.parent} imports it too" if copy.first.parent else "it also loads that file by itself"
    when = f"with the files of {copy.folder}/" if copy.folder else "on every turn"
    message = f"{name} sends {copy.first.path} twice, since {how}. This wastes {counted(copy.tokens, 'token')} {when}."
    if others:
        tokens = counted(sum(other.tokens for other in others), "token")
        message += f" The same goes for {counted(len(others), 'more import')} ({tokens})."
    bold = f"Write **{written}**, which {name} does not expand. The other agents get what they do now."
    return Finding(
        _place(project, copy),
        message,
        tuple((_place(project, other), f"{other.first.path} is sent twice") for other in others),
        subject=copy.first.path,
        advice=bold if can_send_once(project, copy) else "",
    )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    places = {finding.place, *(place for place, _ in finding.related if not is_generated(project, place.path))}
    named = (copy for copy in second_copies(project) if _place(project, copy) in places)
    if copies := [copy for copy in named if can_send_once(project, copy)]:
        what = f"these {len(copies)} imports" if copies[1:] else "this import"
        title = f"Put {what} in bold, which {profile(copies[0].agent).name} does not expand"
        yield Action(f"send-once:{copies[0].span.start}", title, partial(send_once, project, copies))


RULE = Rule(
    __doc__,
    "info",
    partial(repeats_of, constitution=False),
    _sent_twice,
    fix="Guard, or put the import in bold",
    fixes=fixes,
    automatic_fixes=guard_fix,
)
