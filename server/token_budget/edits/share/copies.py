"""Moving a passage that stands word for word in several places to one reference, which is read once."""

import posixpath
from collections.abc import Sequence

from token_budget.document.text import Span, whole_lines
from token_budget.edits.extract.move import MOVABLE, destination, file_name, lead_of, reference_file, why_not
from token_budget.edits.extract.parts import selection_unit
from token_budget.files.change import Change
from token_budget.model.repeated_text import Passage
from token_budget.project.discovery import INVOKED, kind_of
from token_budget.project.project import Project, join
from token_budget.project.speckit import is_generated


def identical_copies(project: Project, passages: Sequence[Passage]) -> list[tuple[str, Span]]:
    """The movable passages that equal the first. Those that differ stay, since sharing would reword them."""
    found = []
    for passage in dict.fromkeys(passages):
        path, document = passage.path, project.require(passage.path)
        span = whole_lines(document.body, passage.span)
        editable = kind_of(project, path) in MOVABLE and (path == passages[0].path or not is_generated(project, path))
        if editable and not why_not(project, path, selection_unit(document, span)):
            found.append((path, span))
    text = project.require(passages[0].path).slice(
        whole_lines(project.require(passages[0].path).body, passages[0].span)
    )
    same = [(path, span) for path, span in found if project.require(path).slice(span) == text]
    in_commands = all(kind_of(project, path) in INVOKED for path, _ in same)
    return same if len(same) > 1 and same[0][0] == passages[0].path and in_commands else []


def share(project: Project, copies: Sequence[tuple[str, Span]]) -> Change:
    first, span = copies[0]
    place, document = destination(project, first), project.require(first)
    name = file_name(project, place.folder, selection_unit(document, span).title)
    target = join(place.folder, name)
    change = Change(new_files=[reference_file(project, document, span, target)])
    for path, span in copies:
        document = project.require(path)
        folder = place.written if path == first or place.written != "references" else _relative(place.folder, path)
        line = f"Read `{folder}/{name}` (skip this file if it is already in context and unchanged) and follow it here."
        change.edit(document, document.replace(span, lead_of(document, selection_unit(document, span)) + line))
    return change


def _relative(folder: str, path: str) -> str:
    return posixpath.relpath(folder, posixpath.dirname(path) or ".") if path.endswith("SKILL.md") else folder
