"""Extract: move text verbatim to a reference, and leave one line that says when to read it."""

import posixpath
from collections.abc import Collection, Sequence

from token_budget.agents.profile import Kind
from token_budget.document.document import Document
from token_budget.document.encoding import normalise
from token_budget.document.frontmatter import text_of
from token_budget.document.text import Edit, Span, line_around, occurrences
from token_budget.edits.extract.links import misled_read, relink
from token_budget.edits.extract.names import free_path, holds, why_unfit
from token_budget.edits.extract.obstacles import must_stay, obstacle, standing_rules
from token_budget.edits.extract.parts import Stated, Unit
from token_budget.edits.extract.places import (
    destination,
    has_no_place,
    real_place,
    reference_pattern,
    stays_with,
    written_in,
)
from token_budget.edits.extract.pointer import lead_of, parse_pointer, pointer
from token_budget.edits.memory_text import insertion, safe_offset
from token_budget.errors import Objection, Refusal
from token_budget.files.change import Change, NewFile
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.wording import shorten

_LONGEST_NAME = 5  # words of a condition that can name a file
_READING_TOOLS = ("read", "bash", "shell", "search", "codebase", "*")


def why_not(project: Project, path: str, unit: Unit, *, force: bool = False, to: str = "") -> str | None:
    """Why a unit cannot move, by default to a reference; None if it can.

    `force` overrules what ought to stay, not what would break.
    """
    if reason := _why_impossible(project, project.require(path), unit) or obstacle(project, path, unit.span):
        return reason
    if written := misled_read(project, path, unit.span, to or reference_pattern(project, path)):
        return f"from another folder, its order to read `{written}` would not lead to that file"
    return None if force else must_stay(project, path, unit.span, behind_gate=unit.stated is Stated.GATE)


def _why_impossible(project: Project, document: Document, unit: Unit) -> str | None:
    content = document.slice(unit.content).strip()
    above = "" if unit.head else document.body[: unit.span.start].rstrip().rpartition("\n")[2]
    reasons = {
        "it is empty": not content,
        "it is a pointer to a reference already": "\n" not in content and parse_pointer(content[:600]),
        "its first line repeats the line above, so it could not be inlined again": not unit.head
        and above.strip() == content.partition("\n")[0].strip(),
        "the prompt is a one-line TOML string": document.toml and document.toml.quote == "'",
        "the file is not UTF-8, which TOML must be": document.toml and document.encoding.is_legacy,
        "it runs in its user's project, from where no path leads to a reference": has_no_place(project, document.path),
        "this subagent has no tool with which to read a reference": _cannot_read(project, document),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _cannot_read(project: Project, document: Document) -> bool:
    tools = text_of(document.fields, "tools").lower() if kind_of(project, document.path) is Kind.SUBAGENT else ""
    return bool(tools) and not any(tool in tools for tool in _READING_TOOLS)


def require_movable(project: Project, path: str, unit: Unit, *, force: bool, to: str = "") -> None:
    if reason := why_not(project, path, unit, force=force, to=to):
        what = f"{path}:{project.require(path).line_of(unit.span.start)}: “{unit.title}”"
        if why_not(project, path, unit, force=True, to=to):
            raise Refusal(f"{what} cannot move: {reason}.")
        raise Objection(
            f"{what} cannot move: {reason}. --force moves it all the same.",
            reason=f"{what} ought to stay: {reason}.",
            rules=standing_rules(project, path, unit.span),
        )


def extract(
    project: Project, path: str, units: Sequence[Unit], taken: Collection[str] = (), *, force: bool = False
) -> Change:
    """Move units that do not overlap. `taken` are paths to which another change moves text."""
    document, place, change = project.require(path), destination(project, path), Change()
    pattern = reference_pattern(project, path)
    for unit in sorted(units, key=lambda unit: unit.span):
        require_movable(project, path, unit, force=force)
        unit = _in_ascii(unit) if document.encoding.is_legacy else unit
        text = moved_text(project, document, unit.span, pattern)
        target = free_path(project, pattern, _name_of(document, unit), text, {*taken, *change.destinations})
        change.merge(into_file(project, NewFile(target, text)))
        change.edit(document, leave_pointer(document, unit, f"{place.written}/{posixpath.basename(target)}"))
    return change


def extract_to_file(
    project: Project, path: str, unit: Unit, target: str, taken: Collection[str] = (), *, force: bool
) -> Change:
    """To a path of the user's choice, counted from the project's root. A file that exists gets it at its end."""
    if reason := why_unfit(project, target) or why_unfit(project, real_place(project, target)):
        raise Refusal(f"The text cannot move to {shorten(target, 120)}: {reason}. Nothing was changed.")
    if not stays_with(project, path, target):
        raise Refusal(f"{target} would not be installed with {path}. Name a file in its package. Nothing was changed.")
    document, real = project.require(path), real_place(project, target)
    require_movable(project, path, unit, force=force, to=real)
    text = moved_text(project, document, unit.span, real)
    is_added = real != path and project.document(real) is not None and not holds(project, real, text)
    if real in taken or (project.is_taken(target) and not is_added and not holds(project, real, text)):
        raise Refusal(f"{target} exists already. Nothing was changed.")
    unit = _in_ascii(unit) if document.encoding.is_legacy else unit
    pointing = leave_pointer(document, unit, written_in(project, path, target))
    change = appended(project, real, text) if is_added else into_file(project, NewFile(real, text))
    change.destinations.add(real)
    return change.edit(document, pointing)


def into_file(project: Project, file: NewFile) -> Change:
    """Text that moves to a file, which may hold it already from an edit that was undone."""
    return Change(new_files=[] if project.real(file.path) else [file], destinations={file.path})


def leave_pointer(document: Document, unit: Unit, written: str) -> Edit:
    line = lead_of(document, unit) + pointer(document, unit, written)
    return document.replace(unit.content, "\n\n" * bool(unit.head) + line)


def _name_of(document: Document, unit: Unit) -> str:
    """A part without a title of its own is named after its condition, or its section."""
    section = document.section_at(unit.span.start)
    is_telling = unit.head and (unit.when or len(unit.title.split()) > 2 or not unit.title.endswith(":"))
    if is_telling or unit.stated is Stated.GATE:
        return unit.title
    opens_section = section and not document.body[section.heading.end : unit.span.start].strip()
    if section and opens_section and len(unit.when.split()) > _LONGEST_NAME:
        return section.heading.title
    return unit.when or (section.heading.title if section else unit.title)


def _in_ascii(unit: Unit) -> Unit:
    """The text's own words cannot be copied from a file whose code page is unknown."""
    title = " ".join(word for word in unit.title.split() if word.isascii())
    return unit._replace(title=title, when=unit.when if unit.when.isascii() else "")


def moved_text(project: Project, document: Document, span: Span, path: str, *, imports_from_root: bool = False) -> str:
    text = relink(project, document.verbatim(span), document.path, path, imports_from_root=imports_from_root)
    return text + document.newline


def appended(project: Project, path: str, text: str) -> Change:
    if not project.real(path):
        return Change(new_files=[NewFile(path, text)])
    document, text = project.require(path), normalise(text).rstrip("\n")
    if document.encoding.is_legacy and not text.isascii():
        raise Refusal(f"{path} is not UTF-8, so only ASCII can be added to it. Convert it first. Nothing was changed.")
    if any(_stands_alone(document, Span(at, at + len(text))) for at in occurrences(document.body, text)):
        return Change()
    return Change().edit(document, insertion(document, safe_offset(document), text))


def _stands_alone(document: Document, span: Span) -> bool:
    """As whole lines, outside fences and comments."""
    lines = Span(line_around(document.body, span.start).start, line_around(document.body, span.end).end)
    return lines == span and safe_offset(document, span.start) == span.start
