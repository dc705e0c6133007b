"""Reads and links that lead to no markdown file, where the evidence is firm.

Most paths that lead nowhere are outputs, examples or files of other projects. So a path counts only as a link or a
read, or in memory if it is plain where its file is now. Nothing may say that the file can be absent, or is written.
"""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE
from token_budget.document.document import Document
from token_budget.document.text import Span
from token_budget.model.instruction_files import instruction_files
from token_budget.model.namesakes import MARKDOWN, ends_a_name, folders_that_hold, likely_target, name_of
from token_budget.model.overlooked import is_only_shown
from token_budget.model.resolve import lies_among_instructions, places_of, plain_path, resolve_read
from token_budget.model.shipping import shipper
from token_budget.model.steps import uses
from token_budget.project.file_lists import state_names
from token_budget.project.generated import is_generated
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_artifact, is_for_people, places_by_name
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of
from token_budget.project.walk import may_be_elsewhere
from token_budget.reading.provisos import follows_a_command, is_an_example, may_be_absent
from token_budget.reading.step import WRITES, Form, Step, Verb

_LINK_OPENERS = ("](", "](mdc:", "#file:")  # markdown's, Cursor's and Copilot's
_OPENERS = (*_LINK_OPENERS, *" \n\t`*(\"'")  # after any other character, the path is the end of a longer one
# "OUT_DIR/a.md", "example.org/a.md", "notes.local.md"
_NOT_THE_PROJECTS = re.compile(r"(?:^|/)[A-Z]+_[A-Z_]+/|^[\w-]+\.\w+/|\.local\.")


class DeadEnd(NamedTuple):
    span: Span
    written: str
    meant: str  # the file, if that is plain


def dead_ends(project: Project, path: str) -> list[DeadEnd]:
    """The first place of each. A shipped file has none, since what it names may be its user's."""
    document = project.require(path)
    named = [] if shipper(project, path) else list(_candidates(project, document))
    missing = [span for span in named if _is_missing(project, path, document.slice(span))]
    if not missing or not _is_kept_up_here(project, path):
        return []
    found: dict[str, DeadEnd] = {}
    for span in missing:
        if document.slice(span) not in found and (end := _judged(project, document, span)):
            found[end.written] = end
    return [end for end in found.values() if not _may_be_absent(project, document, end.written)]


def _is_link(document: Document, span: Span) -> bool:
    return document.body.endswith(_LINK_OPENERS, 0, span.start)


def _may_be_absent(project: Project, document: Document, written: str) -> bool:
    """Whether any place that names the file allows for its absence."""
    places = (span for span in document.paths if document.slice(span).endswith(posixpath.basename(written)))
    return any(may_be_absent(uses(project, document.path).clause_at(span)) for span in places)


def _candidates(project: Project, document: Document) -> Iterator[Span]:
    """A bare name in a command is mostly an earlier step's output."""
    is_memory, body = kind_of(project, document.path) in MEMORY_OR_RULE, document.body
    for span in document.paths:
        if body.endswith(MARKDOWN, *span) and (span.start == 0 or body.endswith(_OPENERS, 0, span.start)):
            is_prose = not document.in_fence(span.start) and not document.in_comment(span.start)
            if is_prose and (is_memory or "/" in document.slice(span) or _is_link(document, span)):
                yield span


@query
def _is_missing(project: Project, source: str, written: str) -> bool:
    """Here, and on every other machine too."""
    if plain_path(written) != written or _NOT_THE_PROJECTS.search(written) or resolve_read(project, source, written):
        return False
    if is_constitution(project, written) or posixpath.basename(written) in state_names(project):
        return False
    places = places_of(project, source, written)
    return bool(places) and not any(project.real(one) or may_be_elsewhere(project, one) for one in places)


def _is_kept_up_here(project: Project, path: str) -> bool:
    is_for_agents = kind_of(project, path) in (*MEMORY_OR_RULE, *INVOKED) or lies_among_instructions(project, path)
    is_a_form = "template" in name_of(path)
    return is_for_agents and not (
        is_for_people(path) or is_only_shown(path) or is_a_form or is_generated(project, path)
    )


def _judged(project: Project, document: Document, span: Span) -> DeadEnd | None:
    kind, written, linked = kind_of(project, document.path), document.slice(span), _is_link(document, span)
    step = uses(project, document.path).step_at(span)
    is_read = step.verb is Verb.READ and step.form is not Form.AT
    is_named_in_memory = kind in MEMORY_OR_RULE and "/" in written
    if not (linked or is_read or is_named_in_memory):
        return None
    if is_an_example(uses(project, document.path).clause_at(span), is_read=is_read):
        return None
    if not linked and _is_within_sight(project, document, written):
        return None
    if meant := likely_target(project, document.path, written):
        is_firm = True
    elif kind not in (*MEMORY_OR_RULE, *INVOKED):
        is_firm = False  # a reference is often a page of someone else's manual
    elif linked:
        is_firm = not written.endswith("/SKILL.md")  # a sibling skill need not be installed
    else:
        is_firm = is_read and _is_standing(project, document, span, step)
    return DeadEnd(span, written, meant) if is_firm and not _is_written(project, name_of(written)) else None


def _is_within_sight(project: Project, document: Document, written: str) -> bool:
    """Whether the path counts from a folder that the text lies near or names, so that a model finds the file."""
    if "/" not in written:
        return ends_a_name(project, written)
    top, folders = document.path.partition("/")[0], folders_that_hold(project, written)
    return any(folder.partition("/")[0] == top or posixpath.basename(folder) in document.body for folder in folders)


def _is_standing(project: Project, document: Document, span: Span, read: Step) -> bool:
    """Whether a file that is read is a document of the project, and not one that some run leaves behind."""
    written = read.written
    if (
        is_artifact(written)
        or posixpath.basename(written) in places_by_name()
        or (read.never_repeats and "/" not in written)
    ):
        return False
    folders = map(posixpath.dirname, places_of(project, document.path, written))
    if written.startswith(".") and not written.startswith("./") and not any(map(project.is_folder, folders)):
        return False  # a tool's state, or a neighbouring project
    if kind_of(project, document.path) in INVOKED and follows_a_command(uses(project, document.path).clause_at(span)):
        return False
    return _is_only_pointed_to(project, name_of(written))


@stable_query
def _names_in(project: Project, path: str) -> frozenset[str]:
    document = project.document(path)
    return frozenset(map(name_of, document.written_paths)) if document else frozenset()


@query
def _naming(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in instruction_files(project):
        for name in _names_in(project, path):
            found.setdefault(name, []).append(path)
    return found


def _uses(project: Project, name: str) -> Iterator[tuple[Document, Span, Step]]:
    """Each place where instructions name a file, in whichever folder."""
    for document in map(project.require, _naming(project).get(name, ())):
        own = {one for one in document.written_paths if name_of(one) == name}
        spans = (span for span in document.paths if document.slice(span) in own)
        yield from ((document, span, uses(project, document.path).step_at(span)) for span in spans)


@stable_query
def _is_written(project: Project, name: str) -> bool:
    """By some step, at a path where it is missing now."""
    writes = ((document, one) for document, _, one in _uses(project, name) if one.verb in WRITES)
    return any(not resolve_read(project, document.path, one.written) for document, one in writes)


@stable_query
def _is_only_pointed_to(project: Project, name: str) -> bool:
    """A mere mention may be the one that says where the file comes from."""
    return all(step.verb or _is_link(document, span) for document, span, step in _uses(project, name))
