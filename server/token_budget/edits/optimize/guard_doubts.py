"""When a guard may go against its author's wish, or read badly. Such a guard is theirs to decide."""

import posixpath
import re

from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.cues import cues_for
from token_budget.document.document import Document
from token_budget.document.text import Span
from token_budget.edits.guard.read import guard
from token_budget.model.repeated_reads import RepeatedRead
from token_budget.model.steps import located_steps
from token_budget.project.places import is_sample
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of

_SET_ASIDE = re.compile(r"(?:^|[/.-])(?:archived?|backups?|bak|old|orig(?:inal)?|deprecated)[/.]", re.IGNORECASE)
# Brackets in or beside brackets, two guards, "read X (read this file", or a list that goes on in the next line
_CLUMSY = re.compile(r"\([^()]*\(|\) \(|\(skip.*\(skip|\bread\b.*\(read this file|(?:,| and)\s*$", re.IGNORECASE)
_NEARBY = 2  # lines on each side


def doubt_about(project: Project, repeat: RepeatedRead) -> str:
    """What to check; empty if nothing."""
    path, document = repeat.site.path, project.require(repeat.site.path)
    span = located_steps(project, path)[repeat.site.step].span
    if is_sample(path) or _SET_ASIDE.search(path) or kind_of(project, path) not in (*INVOKED, Kind.MEMORY):
        return "Check that this file is in use, and that the line is an order."
    if cues_for("").moves_on.search(document.body):
        return "Check that the agent has this very file, as it is by then."
    if not is_constitution(project, repeat.target) and cues_for("").insists.search(_around(document, span)):
        return "Check that you do not want it read anew."
    return "Check the wording in the diff." if _reads_badly(project, repeat) else ""


def _around(document: Document, span: Span) -> str:
    """A read's line, its neighbours, and the title above."""
    above = document.body[: span.start].rsplit("\n", _NEARBY + 1)[-_NEARBY - 1 :]
    below = document.body[span.start :].split("\n", _NEARBY + 1)[: _NEARBY + 1]
    section = document.section_at(span.start)
    return " ".join([section.heading.title if section else "", *above, *below])


def _reads_badly(project: Project, repeat: RepeatedRead) -> bool:
    """Whether a guarded line is clumsy, or undone by another order for the same file."""
    change = guard(project, repeat.site)
    for document in change.edits:
        before, after = (set(one.body.split("\n")) for one in (document, change.after(document)))
        if any(map(_CLUMSY.search, after - before)) or _is_ordered_elsewhere(repeat.target, before & after):
            return True
    return False


def _is_ordered_elsewhere(target: str, lines: set[str]) -> bool:
    name, read = posixpath.basename(target), cues_for("").read
    naming = (line for line in lines if name in line and not cues_for("").guard.search(line))
    return not name.startswith("constitution") and any(read.search(line.partition(name)[0]) for line in naming)
