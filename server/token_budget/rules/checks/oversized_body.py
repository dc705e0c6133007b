"""The body of a command, skill, subagent or output style is over `limits.body_words` or `limits.body_tokens`.

The whole body enters the context on each invocation, and stays there. Move what only some runs need to references,
with Extract or `token-budget slim`, or have your agent trim it with `token-budget brief FILE`. Identical copies for
several agents get one finding. For a body that is large on purpose, raise its limit under `overrides`.
A stub that attaches a procedure over the token limit is reported too.
On a file that another tool generates, the level is info.
"""

import re
from collections.abc import Iterator

from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.document import Document
from token_budget.document.text import Place
from token_budget.model.commands import commands_by_name, display_name, name_key
from token_budget.model.steps import steps
from token_budget.project.generated import is_generated
from token_budget.project.places import is_for_people, is_template
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of
from token_budget.rules.finding import Finding, Rule
from token_budget.rules.sizes import advice_on_size, heaviest_places, size_fixes
from token_budget.tokens.o200k import may_exceed

_LIBRARY = re.compile(r"agents/[^/]+/")  # "agents/lib/": without front matter, a file there is read and never started


def check(project: Project, path: str) -> Iterator[Finding]:
    if kind_of(project, path) not in (*INVOKED, Kind.STYLE) or is_for_people(path):
        return
    document, settings = project.require(path), project.settings().for_path(path)
    if kind_of(project, path) is Kind.SUBAGENT and not document.fields and _LIBRARY.search(path):
        return
    most_words, most_tokens = settings.limits_body_words, settings.limits_body_tokens
    if document.body_words > most_words or (
        may_exceed(most_tokens, document.body) and document.body_tokens > most_tokens
    ):
        first, *others = _identical_copies(project, path)
        if first != path:
            return
        yield Finding(
            document.line_place(),
            f"The body has {document.body_words:,} words (limit {most_words:,}) and {document.body_tokens:,} tokens "
            f"(limit {most_tokens:,}).",
            (*heaviest_places(document), *((Place(other), "An identical copy") for other in others)),
            advice=advice_on_size(document, is_memory=False),
            size=document.body_tokens,
            lowered_to="info" if is_generated(project, path) else None,
        )
    elif "@" in document.body:
        yield from _with_attachments(project, document, most_tokens)


def _identical_copies(project: Project, path: str) -> list[str]:
    """Of one command or skill, with a source before what is made from it. It is among them."""
    namesakes = (role.path for role in commands_by_name(project).get(name_key(display_name(project, path)), ()))
    body, limits = project.require(path).body, project.settings().for_path(path)
    alike = (one for one in namesakes if not project.is_excluded(one) and project.settings().for_path(one) == limits)
    copies = {path, *(one for one in alike if (other := project.document(one)) and other.body == body)}
    return sorted(copies, key=lambda one: (is_generated(project, one), one))


def _attached_procedures(project: Project, path: str) -> list[Document]:
    """The instructions that the agent's program sends with a body. Files that have another use do not count."""
    files = dict.fromkeys(step.target for step in steps(project, path) if step.sent_by)
    own = (one for one in files if one.endswith(".md") and kind_of(project, one) is Kind.REFERENCE)
    own = (one for one in own if not (is_template(one) or is_for_people(one) or is_constitution(project, one)))
    return list(filter(None, map(project.document, own)))


def _with_attachments(project: Project, document: Document, limit: int) -> Iterator[Finding]:
    """A stub that attaches its procedure is as large as that."""
    largest = max(_attached_procedures(project, document.path), key=lambda one: len(one.text), default=None)
    if (
        largest
        and len(largest.text) > len(document.body)
        and may_exceed(limit, largest.text)
        and largest.tokens > limit
    ):
        yield Finding(
            document.line_place(),
            f"The body attaches {largest.path}, which has {largest.tokens:,} tokens (limit {limit:,}).",
            heaviest_places(largest),
            advice=f"To trim it, give `token-budget brief {document.path}` to your agent.",
            size=document.body_tokens + largest.tokens,
            lowered_to="info" if is_generated(project, document.path) else None,
        )


RULE = Rule(__doc__, "warning", check_file=check, is_quick=True, fix="Slim, Extract", fixes=size_fixes)
