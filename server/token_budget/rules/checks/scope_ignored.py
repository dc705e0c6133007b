"""A rule is scoped with a key that its agent ignores, so it is always on.

Each agent has a key of its own: `paths` for Claude Code, `globs` for Cursor, `applyTo` for Copilot. Roo Code and
Kilo Code have none. The fix adds the agent's key and keeps the other, so that a shared file works for both.
"""

import json
import re
from collections.abc import Iterator
from functools import partial

from token_budget.agents import profile
from token_budget.document.document import Document
from token_budget.document.frontmatter import is_true, text_of
from token_budget.document.text import Span
from token_budget.edits.action import Action
from token_budget.edits.make_loaded import add_front_matter
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session
from token_budget.model.memory_sources import Applies, sources
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import agents_of, roles_of
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import counted

_KEYS = ("paths", "globs", "applyTo", "path", "glob", "fileMatchPattern")
_EVERYTHING = {"*", "**", "**/*", "*.*", "**/*.*"}
_GLOB = re.compile(r"(?:\{[^{}]*\}|[^,\s\"'\[\]])+")  # `*.{ts,js}` in `["*.{ts,js}", "a/**"]`


def _globs(document: Document, key: str) -> list[str]:
    return _GLOB.findall(text_of(document.fields, key))


def _ignored_key(document: Document, role: Role) -> str | None:
    """The key by which the author scoped it, unless they also say that it always applies."""
    honoured = profile(role.agent).rules[0].scoped_elsewhere_by
    if is_true(document.fields, "alwaysApply") or text_of(document.fields, "trigger") == "always_on":
        return None
    keys = (key for key in _KEYS if key not in honoured and _globs(document, key))
    return next((key for key in keys if _EVERYTHING.isdisjoint(_globs(document, key))), None)


def _own_key(project: Project, role: Role) -> str | None:
    """The agent's key, or "" if it has none. None unless it sends this rule on every turn for want of that key."""
    agent = profile(role.agent)
    source = next((one for one in sources(project, Session(role.agent, role.start)) if one.path == role.path), None)
    if source is None or source.kind != "rule" or source.applies is not Applies.ALWAYS:
        return None
    key = agent.rules[source.rules].key
    is_known = agent.evidence in ("recordings", "source") and key not in project.require(role.path).fields
    return key if is_known else None


def _mistakes(project: Project, path: str) -> Iterator[tuple[Role, str, str]]:
    for role in roles_of(project, path):
        own = (
            _own_key(project, role) if role.agent in agents_of(project, path) and project.require(path).fields else None
        )
        if own is not None and (ignored := _ignored_key(project.require(path), role)):
            yield role, ignored, own


def check(project: Project, path: str) -> Iterator[Finding]:
    for role, ignored, own in list(_mistakes(project, path))[:1]:
        document = project.require(path)
        yield Finding(
            document.line_place(document.text.count("\n", 0, document.text.find(f"\n{ignored}") + 1) + 1),
            f"{profile(role.agent).name} ignores `{ignored}`, so this rule's {counted(document.body_tokens, 'token')}"
            " are sent on every turn.",
            size=document.body_tokens,
            advice=f"Scope it with `{own}`." if own else "Make it a skill, to load it on demand.",
        )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    path = finding.place.path
    for _, ignored, own in _mistakes(project, path):
        if own:
            line = f"{own}: {json.dumps(_globs(project.require(path), ignored), ensure_ascii=False)}"
            yield Action(f"scope:{own}", f"Add `{line}`", partial(_scope, project, path, line))


def _scope(project: Project, path: str, line: str) -> Change:
    """The author's own scope holds, even while no file matches it."""
    whole = Span(0, len(project.require(path).body))
    return add_front_matter(project, path, line).merge(Change(gives_up=[(path, whole)]))


RULE = Rule(__doc__, "warning", check_file=check, fix="Add the agent's key", fixes=fixes)
