"""Where Inline is offered."""

import posixpath
from collections.abc import Iterator
from functools import partial

from token_budget.edits.action import Action, Cursor, Group
from token_budget.edits.inline.pointers import Pointer, pointer_at
from token_budget.edits.inline.restore import inline
from token_budget.files.change import Change
from token_budget.project.project import Project


def inline_actions(project: Project, cursor: Cursor) -> Iterator[Action]:
    """On a pointer, and on the heading above one."""
    document = cursor.document
    offsets = [cursor.span.start] if cursor.span.start >= 0 else []
    if cursor.section and cursor.span.start <= cursor.section.heading.end:
        offsets.append(min(cursor.section.heading.end + 2, len(document.body)))
    for found in filter(None, (pointer_at(project, document.path, offset) for offset in offsets)):
        title = f"Inline {posixpath.basename(found.reference.path)}"
        yield Action(f"inline:{found.span.start}", title, partial(_inline, project, document.path, found), Group.INLINE)


def _inline(project: Project, path: str, found: Pointer) -> Change:
    note = f"{found.reference.path} stays, so that an undo loses nothing. Delete it if nothing else needs it."
    return inline(project, path, found).merge(Change(notes=[note]))
