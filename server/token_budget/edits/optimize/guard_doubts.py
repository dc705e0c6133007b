"""When a guard may go against its author's wish, or read badly. Such a guard is theirs to decide."""

import posixpath
import re

from token_budget.agents import profile
from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.document import Document
from token_budget.document.text import Span
from token_budget.edits.guard.read import guard, guard_edit
from token_budget.model.memory import always_on_files
from token_budget.model.memory_sources import sent_text
from token_budget.model.repeated_reads import RepeatedRead, repeated_reads_in
from token_budget.model.steps import located_steps, place_of
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of
from token_budget.reading.cues import cues_for

# Brackets in or beside brackets, two guards, "read X (read this file", or a list that goes on in the next line
_CLUMSY = re.compile(r"\([^()]*\(|\) \(|\(skip.*\(skip|\bread\b.*\(read this file|(?:,| and)\s*$", re.IGNORECASE)
_NEARBY = 2  # lines on each side


def doubt_about(project: Project, repeat: RepeatedRead) -> str:
    """What to check; empty if nothing."""
    path, document = repeat.site.path, project.require(repeat.site.path)
    span, step = located_steps(project, path)[repeat.site.step]
    if kind_of(project, path) not in INVOKED:
        return "Check that the line orders a read, and is no reminder."
    if kind_of(project, repeat.target) is Kind.REFERENCE or cues_for("").moves_on.search(document.body):
        return "Check that the file cannot have changed by then."
    if step.sent_by and not repeat.always_on_for:
        return "Check that the command works without the attachment when it is run alone."
    if doubt := doubt_about_stripped_text(project, repeat):
        return doubt
    if repeat.restated_at:
        return "Check each of the lines that it changes."
    if not is_constitution(project, repeat.target) and _may_insist(_around(document, span)):
        return "Check that you do not want it read anew."
    return (
        "Check the wording in the diff." if _reads_badly(project, repeat) or _shares_its_line(project, repeat) else ""
    )


def doubt_about_stripped_text(project: Project, repeat: RepeatedRead) -> str:
    """A read gets all of a file, and memory may come without its comments and front matter."""
    for session in always_on_files(project).get(repeat.target, ()):
        document, agent = project.require(repeat.target), profile(session.agent)
        if sent_text(agent.memory, document).split() != document.text.split():
            return f"Check that no command needs the comments or front matter that {agent.name} strips from the file."
    return ""


def _may_insist(text: str) -> bool:
    """Only English has cues for that, so any other language leaves it open."""
    cues = cues_for(text)
    return bool(cues.insists.search(text)) or not cues.is_english


def _shares_its_line(project: Project, repeat: RepeatedRead) -> bool:
    """With another repeat, which would get a guard of its own."""
    sites = [site for one in repeated_reads_in(project, repeat.site.path) for site in (one.site, *one.restated_at)]
    for own in (repeat.site, *repeat.restated_at):
        beside = (site for site in sites if place_of(project, site)[:2] == place_of(project, own)[:2])
        if len({guard_edit(project, site) for site in beside}) > 1:
            return True
    return False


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
