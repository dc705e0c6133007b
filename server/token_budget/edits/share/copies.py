"""Moving a passage that stands word for word in several places to one reference, which is read once."""

from collections.abc import Collection, Sequence

from token_budget.agents.profile import INVOKED
from token_budget.document.encoding import normalise
from token_budget.document.text import Span, whole_lines
from token_budget.edits.extract.move import into_file, moved_text, why_not
from token_budget.edits.extract.names import free_path
from token_budget.edits.extract.parts import selection_unit
from token_budget.edits.extract.places import reference_pattern, written_in
from token_budget.edits.extract.pointer import lead_of
from token_budget.edits.privacy import why_git_objects
from token_budget.files.change import Change, NewFile
from token_budget.model.repeated_text import Passage
from token_budget.model.resolve import resolve_read
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, roles_of


def identical_copies(project: Project, passages: Sequence[Passage]) -> list[tuple[str, Span]]:
    """The movable passages that equal the first. Those that differ stay, since sharing would reword them."""
    copies = [(one.path, whole_lines(project.require(one.path).body, one.span)) for one in dict.fromkeys(passages)]
    first, span = copies[0]
    text = project.require(first).slice(span)
    same = [(path, span) for path, span in copies if project.require(path).slice(span) == text]
    movable = [
        (path, span)
        for path, span in same
        if _can_move(project, path, span, named=path == first) and _can_be_served(project, (path, span), copies[0])
    ]
    is_worth_it = len(movable) > 1 and movable[0] == copies[0]
    return movable if is_worth_it and not any(why_git_objects(project, [[path for path, _ in movable]])) else []


def _can_move(project: Project, path: str, span: Span, *, named: bool) -> bool:
    document = project.require(path)
    if (
        kind_of(project, path) not in INVOKED
        or document.encoding.is_legacy
        or (is_generated(project, path) and not named)
    ):
        return False
    return not why_not(project, path, selection_unit(document, span))


def _can_be_served(project: Project, copy: tuple[str, Span], first: tuple[str, Span]) -> bool:
    """Whether the reference of the first copy goes wherever this one goes, and leads to the same files."""
    pattern = reference_pattern(project, first[0])
    packages = [{role.package for role in roles_of(project, path)} - {""} for path, _ in (copy, first)]
    return packages[0] == packages[1] and _meaning(project, *copy, pattern) == _meaning(project, *first, pattern)


def _meaning(project: Project, path: str, span: Span, pattern: str) -> tuple[str, list[str | None]]:
    """The text with its links adjusted, and the files that it names."""
    document = project.require(path)
    named = [resolve_read(project, path, document.slice(at)) for at in document.paths if span.covers(at)]
    return normalise(moved_text(project, document, span, pattern)), named


def share(project: Project, copies: Sequence[tuple[str, Span]], taken: Collection[str] = ()) -> Change:
    first, span = copies[0]
    document, pattern = project.require(first), reference_pattern(project, first)
    text, section = moved_text(project, document, span, pattern), document.section_at(span.start)
    target = free_path(project, pattern, section.heading.title if section else "shared", text, taken)
    change = into_file(project, NewFile(target, text))
    for path, span in copies:
        document, written = project.require(path), written_in(project, path, target)
        line = f"Read `{written}` (skip this file if it is already in context and unchanged) and follow it here."
        change.edit(document, document.replace(span, lead_of(document, selection_unit(document, span)) + line))
    return change
