"""A step overwrites `session-state.md`, or the file has lost lines that were committed.

The file is append-only: each step adds its entry and keeps the earlier ones. A plain "write" counts when an earlier
step of the run has written the file already. The fix makes the step append.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from token_budget.agents.profile import Kind
from token_budget.document.text import Span, line_around
from token_budget.edits.action import Action
from token_budget.files.change import Change
from token_budget.model.state_file import around_writes, committed_state, differs_from_commit, state_steps
from token_budget.model.steps import located_steps, place_of
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.step import Verb
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import counted, shorten

_REDIRECT = re.compile(r"(>|\btee) *[\"']?$")  # what stands before the path in `echo a > "x"`
_PATH_END = re.compile(r"[`*\"']*")  # and after it in **`x`**


def check(project: Project, path: str) -> Iterator[Finding]:
    if kind_of(project, path) is Kind.STATE and differs_from_commit(project, path):
        yield from _lost_lines(project, path)
    for site, does in state_steps(project, path).items():
        around = around_writes(project).get(site) if does is Verb.WRITE else None
        if does is Verb.OVERWRITE or (around and around.is_written_before):
            message = (
                "This step overwrites the state file, so what earlier steps recorded is lost. Append to it instead."
            )
            yield Finding(place_of(project, site), message, step=site.step)


def _lost_lines(project: Project, path: str) -> Iterator[Finding]:
    document, before = project.require(path), committed_state(project, path)
    lost = Counter(before.split("\n")) - Counter(document.text.split("\n"))
    if lines := [line for line in lost.elements() if line.strip()]:
        yield Finding(
            document.line_place(),
            f"This append-only file has lost {counted(len(lines), 'committed line')}, the first"
            f" “{shorten(lines[0], 60)}”. Restore them from git.",
            size=len(lines),
        )


def _append(project: Project, path: str, index: int) -> Change:
    document, span = project.require(path), located_steps(project, path)[index].span
    if redirect := _REDIRECT.search(document.body, line_around(document.body, span.start).start, span.start):
        sign = Span(*redirect.span(1))
        edit = document.replace(sign, ">>" if redirect[1] == ">" else "tee -a")
        return Change(gives_up=[(path, sign)]).edit(document, edit)
    end = _PATH_END.match(document.body, span.end)
    edit = document.insert(end.end() if end else span.end, " (append only: keep every earlier entry)")
    return Change().edit(document, edit)


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    if finding.step >= 0:
        yield Action(
            f"append:{finding.step}", "Append to the state file instead", partial(_append, project, *finding.site)
        )


RULE = Rule(__doc__, "warning", check_file=check, checks_state=True, fix="Append", fixes=fixes)
