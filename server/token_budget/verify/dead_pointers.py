"""The places at which instructions lead to a document that does not exist."""

import posixpath
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import unquote

from token_budget.agents.profile import MEMORY_OR_RULE
from token_budget.document.document import Document
from token_budget.document.text import Span
from token_budget.files.paths import folded, is_outside
from token_budget.model.context import is_prose
from token_budget.model.resolve import plain_path, resolve_import, resolve_read
from token_budget.model.steps import uses
from token_budget.project.file_lists import file_names
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.step import WRITES, Verb


class DeadPointer(NamedTuple):
    path: str
    line: int
    target: str  # as written


def dead_names(project: Project, paths: Iterable[str]) -> set[str]:
    """The last part of each path that some files name in vain. It stays the same when a link is adjusted."""
    documents = filter(None, map(project.document, paths))
    dead = (one for document in documents for one in document.written_paths if _is_dead(project, document, one))
    return set(map(posixpath.basename, dead))


def dead_pointers(project: Project, paths: Iterable[str], known: set[str]) -> Iterator[DeadPointer]:
    """Those whose target is not among the `known`."""
    for document in filter(None, map(project.document, paths)):
        unknown = (one for one in document.written_paths if posixpath.basename(one) not in known)
        dead = {one for one in unknown if _is_dead(project, document, one)}
        yield from dict.fromkeys(
            DeadPointer(document.path, document.line_of(span.start), document.slice(span))
            for span in (_pointing(project, document, dead) if dead else ())
        )


def _is_dead(project: Project, document: Document, written: str) -> bool:
    is_plain = is_prose(written) and plain_path(written) and (written.startswith("../") or not is_outside(written))
    finders = (resolve_read, resolve_import)  # as a model looks for it, and as a link counts
    return bool(is_plain) and not any(find(project, document.path, unquote(written)) for find in finders)


def _pointing(project: Project, document: Document, dead: set[str]) -> Iterator[Span]:
    """A read, a link or an import. Memory also points by naming a path, while a command mostly names its output."""
    accesses = uses(project, document.path).of_paths(dead.__contains__)
    written = {step.written for _, step in accesses if step.verb in WRITES}
    read = {span for span, step in accesses if step.verb is Verb.READ}
    is_memory = kind_of(project, document.path) in MEMORY_OR_RULE
    for span in document.paths:
        name, is_link = document.slice(span), document.body.endswith(("](", "@"), 0, span.start)
        is_found_by_name = "/" not in name and folded(name) in file_names(project)
        points = is_link or (span in read and not is_found_by_name) or (is_memory and "/" in name)
        if points and name in dead and name not in written and not document.in_fence(span.start):
            yield span
