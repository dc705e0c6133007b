"""How a file has grown since the commit that is checked out."""

from contextlib import suppress

from token_budget.agents.profile import INVOKED
from token_budget.document.document import Document
from token_budget.errors import Unreadable
from token_budget.project.memo import query
from token_budget.project.project import Project, decode_within_bounds
from token_budget.project.roles import kind_of


def change_since_head(project: Project, path: str) -> int:
    """In tokens, of a command's body or any other file as a whole. 0 for a file that the commit lacks."""
    of_body = kind_of(project, path) in INVOKED
    before, document = _tokens_at_head(project, path, of_body), project.require(path)
    return 0 if before is None else _tokens(document, of_body) - before


def _tokens(document: Document, of_body: bool) -> int:
    return document.body_tokens if of_body else document.tokens


@query
def _tokens_at_head(project: Project, path: str, of_body: bool) -> int | None:
    with suppress(Unreadable, KeyError):
        return _tokens(Document(path, *decode_within_bounds(project.committed([path])[path])), of_body)
    return None
