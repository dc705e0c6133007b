"""Guard: make a read conditional on the file not being in context yet. No word of the user's is removed."""

import re

from token_budget.document.cues import cues_for
from token_budget.document.document import Document
from token_budget.document.markers import CONSTITUTION_GUARD
from token_budget.document.text import Edit, Span, line_around
from token_budget.edits.make_loaded import memory_file_of
from token_budget.edits.memory_text import append_to_memory
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.model.repeated_reads import has_guard_line, reloads_in
from token_budget.model.steps import located_steps, steps
from token_budget.project.discovery import INVOKED, agents_of, kind_of
from token_budget.project.project import Project
from token_budget.project.speckit import is_generated

GUARD_LINE = (
    "When a command says to load the constitution and it is already in context and unchanged, skip that read. "
    + CONSTITUTION_GUARD
)

_INSTEAD_OF_INLINING = "`{}` (read this file unless it is already in context and unchanged)"
_IN_SHELL = "  # skip this file if it is already in context and unchanged"
_CLOSERS = re.compile(r"(?:#[\w-]+)?[`*\"'\]}]*")
_LINK_END = re.compile(r"(?:#[\w-]+)?\)\**")
_INJECTED_CAT = re.compile(r"!(?:`cat +\"?[^\s`\"]+\"?`|\{cat +[^\s{}]+\})")


def guard_edit(project: Project, path: str, index: int) -> Edit | None:
    """None for a read that words cannot guard, such as one inside a longer shell injection."""
    document = project.require(path)
    span, step = located_steps(project, path)[index]
    body, line = document.body, line_around(document.body, span.start)
    if step.inlined and step.form == "shell":
        injections = (Span(*found.span()) for found in _INJECTED_CAT.finditer(body, line.start, line.end))
        whole = next((injection for injection in injections if injection.covers(span)), None)
        return whole and document.replace(whole, _INSTEAD_OF_INLINING.format(step.written))
    if step.inlined:
        if document.in_fence(span.start) or body.count("`", line.start, span.start) % 2:
            return None
        return document.replace(span, _INSTEAD_OF_INLINING.format(step.written))
    if step.form == "shell" and document.in_fence(span.start):
        if document.slice(line).rstrip().endswith("\\"):
            return None
        others = [other for other, _ in located_steps(project, path) if line.covers(other) and other != span]
        return document.insert(line.end, _IN_SHELL.replace("this file", step.written) if others else _IN_SHELL)
    return document.insert(_after_markup(document, span, line), cues_for(document.slice(line)).guard_text)


def _after_markup(document: Document, span: Span, line: Span) -> int:
    body = document.body
    if body.count("`", line.start, span.start) % 2 and (close := body.find("`", span.end, line.end)) >= 0:
        span = Span(span.start, close)
    closers = (body.endswith("](", 0, span.start) and _LINK_END.match(body, span.end)) or _CLOSERS.match(body, span.end)
    return closers.end() if closers else span.end


def guard(project: Project, path: str, index: int) -> Change:
    """Guard a read, and the earlier reads of its chain that stand in commands, since commands are re-run."""
    change, seen = Change(), set()
    named = path
    while index >= 0 and (path, index) not in seen:
        seen.add((path, index))
        step, first = steps(project, path)[index], len(seen) == 1
        in_command = kind_of(project, path) in (*INVOKED, "reference") and not step.inlined
        may_edit = path == named or not is_generated(project, path)
        if (first or (in_command and may_edit and not step.guarded and not step.deliberate)) and (
            edit := guard_edit(project, path, index)
        ):
            change.edit(project.require(path), edit)
        origin = next((reload.origin for reload in reloads_in(project, path) if reload.step == index), None)
        if origin is None or origin.agent:
            break
        path, index = origin.path, origin.step
    return change


def guard_line_files(project: Project, path: str) -> list[str]:
    """The memory files that need the guard line, for the agents that run a command."""
    agents = [agent for agent in agents_of(project, path) if not has_guard_line(project, agent)]
    return list(dict.fromkeys(memory_file_of(project, agent) for agent in agents))


def add_guard_line(project: Project, path: str) -> Change:
    change = Change()
    for file in guard_line_files(project, path):
        change.merge(append_to_memory(project, file, GUARD_LINE))
    after = project.preview(change)
    if not all(has_guard_line(after, agent) for agent in agents_of(project, path)):
        raise Refusal(f"The guard line would not reach every agent that runs {path}. Nothing was changed.")
    return change
