"""Putting a reference's text back, and deleting the file if nothing needs it any more."""

import posixpath
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from token_budget.document.text import occurrences
from token_budget.edits.extract.links import relink
from token_budget.edits.inline.pointers import Pointer
from token_budget.errors import Refusal
from token_budget.files.change import Change, Removal
from token_budget.model.resolve import locate_read, resolve_read
from token_budget.project.file_lists import all_files
from token_budget.project.project import Project
from token_budget.project.walk import tree

_FOLDERS_BEFORE = re.compile(r"[\w./%${}-]*$")  # "../a/references/" in "see (../a/references/"


def inline(project: Project, path: str, found: Pointer) -> Change:
    document, reference = project.require(path), found.reference
    if reference.encoding.is_legacy and not document.encoding.is_legacy:
        raise Refusal(f"{reference.path} is not UTF-8, and would garble {path}. Convert it first. Nothing was changed.")
    text = re.sub(r"(?:\r\n|\r|\n)\Z", "", relink(project, reference.raw, reference.path, path))
    if _has_one_kind(reference.raw, reference.newline) and _has_one_kind(document.raw, document.newline):
        text = text.replace(reference.newline, document.newline)
    return Change(gives_up=[(path, found.span)]).edit(document, document.replace(found.span, text, verbatim=True))


def _has_one_kind(text: str, newline: str) -> bool:
    return not re.search(r"[\r\n]", text.replace(newline, ""))


def inline_and_delete(project: Project, path: str, found: Sequence[Pointer]) -> Change:
    """Not for an editor, where an undo would bring back the pointer and not the file."""
    change = Change()
    for pointer in found:
        change.merge(inline(project, path, pointer))
    own = {one.reference.path: one.reference for one in found if _is_direct(project, path, one)}
    with project.trying(change):
        unused = [reference for reference in own.values() if not is_named(project, reference.path)]
    change.removals += [Removal(one, _folders_of_its_own(one.path)) for one in unused]
    return change


def _folders_of_its_own(reference: str) -> int:
    return reference.partition("references/")[2].count("/") + ("references/" in reference)


def _is_direct(project: Project, path: str, pointer: Pointer) -> bool:
    """Whether no link lies between a pointer and its file."""
    reference = pointer.reference.path
    folder = posixpath.dirname(reference)
    is_link = reference in tree(project).links or project.real_folder(folder) != folder
    return locate_read(project, path, pointer.written) == reference and not is_link


def is_named(project: Project, reference: str) -> bool:
    if any(project.real(link) == reference for link in tree(project).links):
        return True
    others = (path for path in all_files(project) if path != reference)
    return any(_names(project, path, reference) for path in others)


def _names(project: Project, path: str, reference: str) -> bool:
    """A file's name counts for the reference unless it clearly leads to another file."""
    text, name = project.text(path) or "", posixpath.basename(reference)
    for spelling in {name, quote(name, errors="replace")}:
        for at in occurrences(text, spelling):
            folders = _FOLDERS_BEFORE.search(text, max(at - 260, 0), at)
            written = unquote(folders[0] if folders else "") + name
            if resolve_read(project, path, written) in (None, reference):
                return True
    return False
