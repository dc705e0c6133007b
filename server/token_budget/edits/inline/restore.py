"""Inline: put a reference's text back in place of the line that points to it."""

import re
from typing import NamedTuple

from token_budget.document.document import Document
from token_budget.document.text import Span, line_around
from token_budget.edits.extract.links import relink
from token_budget.files.change import Change, Removal
from token_budget.model.instruction_files import instruction_files
from token_budget.model.resolve import resolve_path
from token_budget.project.project import Project

_POINTER = re.compile(
    r"^[ \t>]*(?:(?:[-*+•]|[\d.]+[a-z]?[.)])[ \t]+(?:\[.\] )?)?(?:(?P<when>.+), read|Read) "
    r"`(?P<path>[^`\n]*references/[^`\n]+\.md)`(?: now)?(?: and follow it)?\.[ \t]*$",
    re.MULTILINE,
)
_GENERATED_CONDITION = "When the task concerns this section"


class Pointer(NamedTuple):
    span: Span  # what the reference's text replaces: the line, and the heading above if the reference repeats it
    reference: Document


def pointer_at(project: Project, path: str, offset: int) -> Pointer | None:
    """The pointer on a line, if the line says nothing that would be lost with it."""
    document = project.require(path)
    line = line_around(document.body, offset)
    found = _POINTER.match(document.body, line.start, line.end) if line.end - line.start < 600 else None
    target = found and not document.in_fence(offset) and resolve_path(project, path, found["path"])
    reference = project.document(target) if target and target != path else None
    if not found or not reference:
        return None
    above = line_around(document.body, max(len(document.body[: line.start].rstrip()) - 1, 0))
    head = relink(project, reference.text, reference.path, path)
    for top in (above, line_around(document.body, max(above.start - 1, 0))):  # an underlined heading has two lines
        kept = document.body[top.start : above.end]
        if above.end < line.start and kept.strip() and head.startswith(kept + "\n"):
            return Pointer(Span(top.start, line.end), reference)
    when = found["when"] or ""
    own_words = when.lower() not in head.replace("**", "").lower() and when not in (
        _GENERATED_CONDITION,
        "If you need an example",
    )
    return None if own_words else Pointer(line, reference)


def pointers(project: Project, path: str) -> list[Pointer]:
    body = project.require(path).body
    starts = dict.fromkeys(line_around(body, match.start()).start for match in re.finditer("references/", body))
    return [found for start in starts if (found := pointer_at(project, path, start))]


def inline(project: Project, path: str, found: Pointer) -> Change:
    """The reference goes too, unless anything else names it."""
    document, reference = project.require(path), found.reference
    text = re.sub(r"(?:\r\n|\r|\n)\Z", "", relink(project, reference.raw, reference.path, path))
    if _has_one_kind(reference.raw, reference.newline) and _has_one_kind(document.raw, document.newline):
        text = text.replace(reference.newline, document.newline)
    change = Change().edit(document, document.replace(found.span, text, verbatim=True))
    name = reference.path.rpartition("/")[2]
    others = (project.document(other) for other in instruction_files(project) if other not in (path, reference.path))
    if name not in change.after(document).body and not any(
        _names(project, other, reference.path) for other in others if other
    ):
        change.removals.append(Removal(reference, reference.path.partition("references/")[2].count("/") + 1))
    return change


def _has_one_kind(text: str, newline: str) -> bool:
    return not re.search(r"[\r\n]", text.replace(newline, ""))


def _names(project: Project, document: Document, target: str) -> bool:
    if target.rpartition("/")[2] not in document.body:
        return False
    written = map(document.slice, document.paths)
    return any(resolve_path(project, document.path, path) == target for path in written)
