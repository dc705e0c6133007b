"""Moving a passage that stands word for word in several places to one reference, which is read once."""

import posixpath
from collections.abc import Collection, Sequence

from token_budget.agents.profile import INVOKED
from token_budget.document.text import Span, whole_lines
from token_budget.edits.extract.move import into_file, moved_text, why_not
from token_budget.edits.extract.parts import selection_unit
from token_budget.edits.extract.places import destination, free_path
from token_budget.edits.extract.pointer import lead_of
from token_budget.files.change import Change, NewFile
from token_budget.files.paths import join
from token_budget.model.repeated_text import Passage
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of


def identical_copies(project: Project, passages: Sequence[Passage]) -> list[tuple[str, Span]]:
    """The movable passages that equal the first. Those that differ stay, since sharing would reword them."""
    copies = [(one.path, whole_lines(project.require(one.path).body, one.span)) for one in dict.fromkeys(passages)]
    first, span = copies[0]
    text = project.require(first).slice(span)
    same = [(path, span) for path, span in copies if project.require(path).slice(span) == text]
    movable = [(path, span) for path, span in same if _can_move(project, path, span, named=path == first)]
    return movable if len(movable) > 1 and movable[0] == copies[0] else []


def _can_move(project: Project, path: str, span: Span, *, named: bool) -> bool:
    document = project.require(path)
    if (
        kind_of(project, path) not in INVOKED
        or document.encoding.is_legacy
        or (is_generated(project, path) and not named)
    ):
        return False
    return not why_not(project, path, selection_unit(document, span))


def share(project: Project, copies: Sequence[tuple[str, Span]], taken: Collection[str] = ()) -> Change:
    first, span = copies[0]
    place, document = destination(project, first), project.require(first)
    pattern, section = join(place.folder, "{}.md"), document.section_at(span.start)
    text = moved_text(project, document, span, pattern)
    target = free_path(project, pattern, section.heading.title if section else "shared", text, taken)
    change, name = into_file(project, NewFile(target, text)), posixpath.basename(target)
    for path, span in copies:
        document = project.require(path)
        folder = place.written if path == first or place.written != "references" else _relative(place.folder, path)
        line = f"Read `{folder}/{name}` (skip this file if it is already in context and unchanged) and follow it here."
        change.edit(document, document.replace(span, lead_of(document, selection_unit(document, span)) + line))
    return change


def _relative(folder: str, path: str) -> str:
    return posixpath.relpath(folder, posixpath.dirname(path) or ".") if path.endswith("SKILL.md") else folder
