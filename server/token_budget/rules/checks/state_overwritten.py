"""A step overwrites `session-state.md`, or the file has lost lines that were committed.

The file is append-only: each step adds its entry and keeps the earlier ones. A plain "write" counts when an earlier
step of the run has written the file already. The fix makes the step append.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from token_budget.document.encoding import decode, normalise
from token_budget.document.text import Span, line_around
from token_budget.edits import Action
from token_budget.errors import Unreadable
from token_budget.files.change import Change
from token_budget.model.state_file import Neighbours, state_steps, writes_state
from token_budget.model.steps import located_steps, step_place
from token_budget.project.discovery import kind_of
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import counted, shorten

_REDIRECT = re.compile(r"(>|\btee) *[\"']?$")
_PATH_END = re.compile(r"[`*\"']*")


def check(project: Project, path: str) -> Iterator[Finding]:
    if kind_of(project, path) == "state":
        yield from _lost_lines(project, path)
    for index, verb in state_steps(project, path):
        if verb == "write":
            around = Neighbours(project, path, index)
            if not around.writes_before and not any(writes_state(project, file) for file in around.earlier):
                continue
        if verb in ("write", "overwrite"):
            message = (
                "This step overwrites the state file, so what earlier steps recorded is lost. Append to it instead."
            )
            yield Finding(step_place(project, path, index), message, data=index)


def _lost_lines(project: Project, path: str) -> Iterator[Finding]:
    document = project.require(path)
    try:
        before = normalise(decode(project.committed(path) or b"")[0])
    except Unreadable:
        return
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
        edit = document.replace(Span(*redirect.span(1)), ">>" if redirect[1] == ">" else "tee -a")
    else:
        end = _PATH_END.match(document.body, span.end)
        edit = document.insert(end.end() if end else span.end, " (append only: keep every earlier entry)")
    return Change().edit(document, edit)


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    if finding.data is not None:
        yield Action("Append to the state file instead", partial(_append, project, finding.place.path, finding.data))


RULE = Rule("state-overwritten", "warning", __doc__, check_file=check, fixes=fixes)
