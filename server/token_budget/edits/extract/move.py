"""Extract: move text verbatim to a reference, and leave one line that says when to read it."""

import posixpath
import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from token_budget.agents import profile, profiles
from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.document.document import Document
from token_budget.document.prose import ITEM
from token_budget.document.text import Span, line_around
from token_budget.edits.extract.links import relink
from token_budget.edits.extract.obstacles import obstacle
from token_budget.edits.extract.parts import Need, Unit
from token_budget.errors import Refusal
from token_budget.files.change import Change, NewFile
from token_budget.files.paths import join
from token_budget.project.packages import calls_with_prefix
from token_budget.project.project import Project
from token_budget.project.roles import STATE_FILE, role_of

MOVABLE = (*INVOKED, *MEMORY_OR_RULE)

_NUMBERING = re.compile(r"^\W*(?:(?:step|phase|stage)\s+)?[\d.]*\d[a-z]?\b", re.IGNORECASE)  # "Step 2.1b"
# "(if it fails)", "(optional)", "(a, b)"
_ASIDE = re.compile(r"\([^()]*(?:\b(?:if|when|optional|conditional|always)\b|[,/*])[^()]*\)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_FILLER = frozenset({"a", "an", "the", "of", "to", "for", "and", "or", "in", "on", "with", "is", "this", "using"})
_DEVICES = ("con", "aux", "nul", "prn", *(f"{port}{number}" for port in ("com", "lpt") for number in range(10)))


class Destination(NamedTuple):
    folder: str
    written: str  # that folder as a pointer spells it


def destination(project: Project, path: str) -> Destination:
    """Beside a skill or a memory file. For a command or a rule, outside the folder from which the agent loads."""
    role = role_of(project, path)
    if role is None or role.kind not in MOVABLE:
        raise Refusal(f"{path} is not a skill, command, subagent, rule or memory file.")
    if role.kind is Kind.SKILL:
        return Destination(join(posixpath.dirname(path), "references"), "references")
    name = role.name.replace(":", "-") or posixpath.splitext(posixpath.basename(path))[0].lstrip(".")
    if role.package:
        variable = profile(role.agent).plugins.root_variable if calls_with_prefix(project, role) else ""
        return Destination(join(role.base, "references", name), join(variable or role.base, "references", name))
    if role.kind is Kind.MEMORY or not role.agent:
        folder = join(role.base, "references", name if role.kind is not Kind.MEMORY else "")
        return Destination(folder, folder)
    written = join(profile(role.agent).references, name)
    return Destination(join(role.base, written), written)


def file_name(project: Project, folder: str, title: str, taken: Collection[str] = ()) -> str:
    """A free name for a reference."""
    bare = _ASIDE.sub(" ", title).replace("'", "")
    words = _WORD.findall(_NUMBERING.sub("", bare).lower()) or _WORD.findall(title.lower())
    words = [word for word in words if word not in _FILLER] if len(words) > 5 else words
    stem = "-".join(words[:5])[:48].strip("-") or "section"
    stem += "-notes" if _is_reserved(stem) else ""
    for number in range(1, 10_000):
        name = f"{stem}{f'-{number}' if number > 1 else ''}.md"
        path = join(folder, name)
        if path not in taken and not project.is_taken(path):
            return name
    raise Refusal(f"{folder} has no free name for {stem}.md.")


def _is_reserved(stem: str) -> bool:
    """A name that would turn the file into something else, on Windows or where letter case is ignored too."""
    memory = (name for one in profiles().values() for group in one.memory.groups for name in group)
    telling = {name.lower() for name in (*memory, "SKILL.md", "constitution.md", STATE_FILE)}
    return stem in _DEVICES or f"{stem}.md" in telling


def pointer(unit: Unit, written: str, *, in_memory: bool = False) -> str:
    if unit.when:
        return f"{unit.when}, read `{written}`" + ("." if unit.need == Need.MATERIAL else " and follow it.")
    if in_memory:
        topic = f"“{unit.title.rstrip(':')}”" if unit.head and unit.title else "this section"
        return f"When the task concerns {topic}, read `{written}` and follow it."
    return f"Read `{written}` now and follow it."


def lead_of(document: Document, unit: Unit) -> str:
    """What goes before the pointer on its line, so that it stays in the list item that it replaces or belongs to."""
    line = document.slice(line_around(document.body, unit.span.start))
    item = ITEM.match(line)
    if item and not line.lstrip().startswith("#"):
        return re.sub(r"[^\t>]", " ", re.sub(r"\[.\] $", "", item[0])) if unit.head else item[0]
    return "" if line.lstrip().startswith("#") else line[: len(line) - len(line.lstrip(" \t>"))]


def why_not(project: Project, path: str, unit: Unit) -> str | None:
    """Why a unit cannot be extracted; None if it can."""
    document = project.require(path)
    if not document.body[unit.span.start + unit.head : unit.span.end].strip():
        return "it is empty"
    text = document.slice(unit.span)
    if "references/" in text and len(text[unit.head :].strip().splitlines()) == 1:
        return "it is a pointer to a reference already"
    if (
        not unit.head
        and document.body[: unit.span.start].rstrip().rpartition("\n")[2].strip() == text.partition("\n")[0].strip()
    ):
        return "its first line repeats the line above, so it could not be inlined again"
    if document.toml and document.toml.quote == "'":
        return "the prompt is a one-line TOML string"
    if document.toml and document.encoding.is_legacy:
        return "the file is not UTF-8, which TOML must be"
    return obstacle(project, path, unit.span)


def extract(project: Project, path: str, units: Sequence[Unit], taken: Collection[str] = ()) -> Change:
    """Move units that do not overlap. `taken` are paths that another change will create."""
    document, place = project.require(path), destination(project, path)
    in_memory = (role := role_of(project, path)) is not None and role.kind not in INVOKED
    change = Change()
    for unit in sorted(units):
        if reason := why_not(project, path, unit):
            raise Refusal(f"{path}:{document.line_of(unit.span.start)}: “{unit.title}” cannot move: {reason}.")
        unit = _in_ascii(unit) if document.encoding.is_legacy else unit
        name = file_name(project, place.folder, unit.title, [*taken, *(new.path for new in change.new_files)])
        line = lead_of(document, unit) + pointer(unit, f"{place.written}/{name}", in_memory=in_memory)
        change.new_files.append(reference_file(project, document, unit.span, join(place.folder, name)))
        change.destinations.add(join(place.folder, name))
        change.edit(
            document,
            document.replace(Span(unit.span.start + unit.head, unit.span.end), "\n\n" * bool(unit.head) + line),
        )
    return change


def _in_ascii(unit: Unit) -> Unit:
    """The text's own words cannot be copied from a file whose code page is unknown."""
    title = " ".join(word for word in unit.title.split() if word.isascii())
    return unit._replace(title=title, when=unit.when if unit.when.isascii() else "")


def reference_file(project: Project, document: Document, span: Span, path: str) -> NewFile:
    return NewFile(path, relink(project, document.verbatim(span), document.path, path) + document.newline)
