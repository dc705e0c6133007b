"""Finding the lines that Extract leaves behind."""

import re
from typing import NamedTuple

from token_budget.document.document import Document
from token_budget.document.text import Span, line_around, occurrences
from token_budget.edits.extract.links import relink
from token_budget.edits.extract.pointer import parse_pointer
from token_budget.model.resolve import resolve_read
from token_budget.project.project import Project
from token_budget.project.roles import roles_of
from token_budget.reading.cues import cues_for

_FIRST_CONDITIONS = ("When the task concerns this section", "If you need an example")  # that version 0.1 added
_WORD = re.compile(r"\w+")
_LONGEST = 600


class Pointer(NamedTuple):
    span: Span  # what the reference's text replaces: the line, and the heading above if the reference repeats it
    written: str
    reference: Document


def pointer_at(project: Project, path: str, offset: int) -> Pointer | None:
    """The pointer on a line, if the line says nothing that would be lost with it."""
    document = project.require(path)
    line = line_around(document.body, offset)
    found = parse_pointer(document.slice(line)) if line.end - line.start < _LONGEST else None
    if not found or document.in_fence(offset):
        return None
    when, written = found
    target = resolve_read(project, path, written) if "references/" in written or _is_ours(document, line) else None
    if target and roles_of(project, target):
        return None  # a rule or a skill, which an agent loads by itself
    reference = project.document(target) if target and target != path else None
    if reference is None:
        return None
    text = relink(project, reference.text, reference.path, path)
    if (top := _repeated_head(document.body, line, text)) is not None:
        return Pointer(Span(top, line.end), written, reference)
    known = set(_WORD.findall(f"{document.body[max(line.start - _LONGEST, 0) : line.start]} {text}".lower()))
    loses_nothing = known.issuperset(_WORD.findall(when.lower())) or when in _FIRST_CONDITIONS
    return Pointer(line, written, reference) if loses_nothing else None


def _is_ours(document: Document, line: Span) -> bool:
    return bool(cues_for("").pointer_end.search(document.slice(line)))


def _repeated_head(body: str, line: Span, reference: str) -> int | None:
    """Where the line above a pointer starts, if the reference opens with it. An underlined heading has two lines."""
    above = line_around(body, max(len(body[: line.start].rstrip()) - 1, 0))
    for top in (above, line_around(body, max(above.start - 1, 0))):
        kept = body[top.start : above.end]
        if above.end < line.start and kept.strip() and reference.startswith(kept + "\n"):
            return top.start
    return None


def pointers(project: Project, path: str) -> list[Pointer]:
    body = project.require(path).body
    starts = dict.fromkeys(line_around(body, at).start for at in occurrences(body, ".md`"))
    return [found for start in starts if (found := pointer_at(project, path, start))]
