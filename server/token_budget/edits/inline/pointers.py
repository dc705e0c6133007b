"""Finding the lines that Extract leaves behind."""

import re
from typing import NamedTuple

from token_budget.document.document import Document
from token_budget.document.text import Span, line_around, occurrences
from token_budget.edits.extract.links import relink
from token_budget.model.resolve import resolve_read
from token_budget.project.project import Project

# "Read `references/a.md` now and follow it." or "- If it fails, read `references/a.md`."
_POINTER = re.compile(
    r"^[ \t>]*(?:(?:[-*+•]|[\d.]+[a-z]?[.)])[ \t]+(?:\[.\] )?)?(?:(?P<when>.+), read|Read) "
    r"`(?P<path>[^`\n]*references/[^`\n]+\.md)`(?: now)?(?: and follow it)?\.[ \t]*$",
    re.MULTILINE,
)
_OUR_CONDITIONS = ("When the task concerns this section", "If you need an example")
_LONGEST = 600


class Pointer(NamedTuple):
    span: Span  # what the reference's text replaces: the line, and the heading above if the reference repeats it
    written: str
    reference: Document


def pointer_at(project: Project, path: str, offset: int) -> Pointer | None:
    """The pointer on a line, if the line says nothing that would be lost with it."""
    document = project.require(path)
    line = line_around(document.body, offset)
    found = _POINTER.match(document.body, line.start, line.end) if line.end - line.start < _LONGEST else None
    if not found or document.in_fence(offset):
        return None
    target = resolve_read(project, path, found["path"])
    reference = project.document(target) if target and target != path else None
    if reference is None:
        return None
    text = relink(project, reference.text, reference.path, path)
    if (top := _repeated_head(document.body, line, text)) is not None:
        return Pointer(Span(top, line.end), found["path"], reference)
    when = found["when"] or ""
    is_in_reference = when.lower() in text.replace("**", "").lower() or when in _OUR_CONDITIONS
    return Pointer(line, found["path"], reference) if is_in_reference else None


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
    starts = dict.fromkeys(line_around(body, at).start for at in occurrences(body, "references/"))
    return [found for start in starts if (found := pointer_at(project, path, start))]
