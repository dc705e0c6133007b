"""Guarding one read. No word of the user's is removed."""

import re

from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.document import Document
from token_budget.document.text import Edit, Span, line_around
from token_budget.edits.guard.placing import words_for
from token_budget.files.change import Change
from token_budget.model.repeated_reads import repeated_reads_in
from token_budget.model.steps import Site, located_steps, steps
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.step import Form, Located

_INSTEAD_OF_ATTACHING = "`{}` (read this file unless it is already in context and unchanged)"
_IN_SHELL = "  # skip {} if it is already in context and unchanged"
_ONLY_CAT = re.compile(r"!(?:`cat +\"?[^\s`\"]+\"?`|\{cat +[^\s{}]+\})")  # !`cat a.md` or !{cat a.md}


def guard_edit(project: Project, site: Site) -> Edit | None:
    """None for a read that words cannot guard, such as one inside a longer shell injection."""
    document, located = project.require(site.path), located_steps(project, site.path)
    span, step = located[site.step]
    line = line_around(document.body, span.start)
    if step.sent_by:
        attachment = _attachment(document, located[site.step])
        return attachment and document.replace(attachment, _INSTEAD_OF_ATTACHING.format(step.written))
    if step.form is Form.SHELL and document.in_fence(span.start):
        shares_line = any(line.covers(other) and other != span for other, _ in located)
        comment = _IN_SHELL.format(step.written if shares_line else "this file")
        return None if document.slice(line).rstrip().endswith("\\") else document.insert(line.end, comment)
    repeats = (located[one.site.step] for one in repeated_reads_in(project, site.path))
    return words_for(document, span, [at for at, other in repeats if not other.sent_by])


def _attachment(document: Document, located: Located) -> Span | None:
    """What has a program attach a file. A program cannot skip one, so a guard tells the model to read it instead."""
    span, step = located
    line = line_around(document.body, span.start)
    if step.form is Form.SHELL:
        injections = (Span(*found.span()) for found in _ONLY_CAT.finditer(document.body, line.start, line.end))
        return next((whole for whole in injections if whole.covers(span)), None)
    in_code = document.in_fence(span.start) or document.body.count("`", line.start, span.start) % 2
    return None if in_code else span


def guard(project: Project, site: Site) -> Change:
    """Guard a read wherever it is ordered, and the earlier reads of its chain in commands, since those are re-run."""
    change = Change()
    again = (at for one in repeated_reads_in(project, site.path) if one.site == site for at in one.restated_at)
    for one in dict.fromkeys([*chain_of(project, site), *again]):
        if (one == site or _wants_guard(project, one, site.path)) and (edit := guard_edit(project, one)):
            document, located = project.require(one.path), located_steps(project, one.path)[one.step]
            change.edit(document, edit)
            if located.step.sent_by and (attachment := _attachment(document, located)):
                change.gives_up.append((one.path, attachment))
    return change


def chain_of(project: Project, site: Site) -> list[Site]:
    """A repeated read, and the reads before it, latest first."""
    chain = [site]
    while (earlier := _earlier_read(project, chain[-1])) and earlier not in chain:
        chain.append(earlier)
    return chain


def _earlier_read(project: Project, site: Site) -> Site | None:
    repeats = (one for one in repeated_reads_in(project, site.path) if one.site == site and not one.always_on_for)
    return next((one.earlier for one in repeats if one.earlier.step >= 0), None)


def _wants_guard(project: Project, site: Site, named: str) -> bool:
    step = steps(project, site.path)[site.step]
    if step.sent_by or step.guarded or step.deliberate or kind_of(project, site.path) not in (*INVOKED, Kind.REFERENCE):
        return False
    return site.path == named or not is_generated(project, site.path)
