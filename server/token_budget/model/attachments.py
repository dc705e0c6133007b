"""The files that an agent's program sends along with a file: a command's attachments and a memory file's imports."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from token_budget import bounds
from token_budget.agents import profile
from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.document.document import Document
from token_budget.document.frontmatter import text_of
from token_budget.document.text import Span
from token_budget.model.memory import always_on_files
from token_budget.model.memory_sources import syntax_in
from token_budget.model.resolve import resolve_attachment, resolve_import, resolve_read
from token_budget.model.shipping import shipper
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, roles_of
from token_budget.reading.step import Form

_INJECTION = re.compile(r"!(?<!\S!)(?:`[^`\n]+`|\{[^\n]+\})")  # !`git diff` or !{git diff}
# The path in !`cat a.md` or !{test -f a.md && cat "a.md"}, unless the output goes on through a pipe.
_INJECTED_CAT = re.compile(
    r"""!(?<!\S!)[`{](?:[^`{}\n]{0,200}?(?:&&|;|then))? *cat +"?"""
    r"""((?:\$\{\w+\})?[^\s`"{}|;&]++)"?(?! *+(?:2>\S+ *+)?\|(?!\|))"""
)


class Attachment(NamedTuple):
    span: Span
    written: str
    path: str
    form: Form = Form.AT


def attachments(project: Project, role: Role, cwd: str | None = None) -> list[Attachment]:
    """What is sent along with a command's body. By default the agent starts where it finds the command."""
    document = project.document(role.path)
    if document is None or not role.agent:
        return []
    listed, start = profile(role.agent).listed(role.kind), role.start if cwd is None else cwd
    if own := listed.own_memory.get(text_of(document.fields, "memory")):
        written = own.format(name=text_of(document.fields, "name"))
        return [Attachment(Span(0, 0), written, path) for path in resolve_attachment(project, start, written)]
    if not listed.attachments:
        return []
    found = [
        Attachment(span, written, path)
        for span, written in document.imports(listed.attachments)[: bounds.IMPORTS]
        for path in _attached(project, role, start, written)
    ]
    if not listed.attaches_repeats:
        found = list({one.path: one for one in reversed(found)}.values())
    return sorted([*found, *_injected(project, document)])


def _attached(project: Project, role: Role, start: str, written: str) -> list[str]:
    """A shipped command attaches its user's files, unless it names its own folder."""
    agent = profile(role.agent)
    folders = {agent.plugins.root_variable: role.base} if role.package and agent.plugins.root_variable else {}
    for variable, folder in folders.items():
        if written.startswith(variable + "/"):
            return resolve_attachment(project, folder, written.removeprefix(variable + "/"))
    if written.startswith("~/") and role.package:
        return list(filter(None, [resolve_read(project, role.path, written)]))
    found = resolve_attachment(project, start, written, folders=agent.listed(role.kind).attaches_folders)
    return [path for path in found if not shipper(project, role.path) or is_constitution(project, path)]


def _injected(project: Project, document: Document) -> Iterator[Attachment]:
    for match in _INJECTED_CAT.finditer(document.body) if "cat " in document.body else ():
        if "." in match[1] and (path := resolve_read(project, document.path, match[1])):
            yield Attachment(Span(*match.span(1)), match[1], path, Form.SHELL)


def injects_output(project: Project, path: str) -> bool:
    """Whether the program runs a shell command of a body, and sends output whose size nobody knows."""
    document, roles = project.document(path), roles_of(project, path)
    if document is None or not any(role.agent and role.kind in (Kind.COMMAND, Kind.SKILL) for role in roles):
        return False
    starts = (found.start() for found in _INJECTION.finditer(document.body))
    return any(not _INJECTED_CAT.match(document.body, at) and not document.in_fence(at) for at in starts)


def sent_along(project: Project, document: Document) -> dict[Attachment, tuple[str, ...]]:
    """Every attachment or import of a file, with the agents whose programs send it."""
    found: dict[Attachment, tuple[str, ...]] = {}
    roles = roles_of(project, document.path)
    by_agent = {role.agent: attachments(project, role) for role in roles if role.kind in INVOKED}
    importers = [role.agent for role in roles if role.kind in MEMORY_OR_RULE and role.agent]
    if "@" in document.body:
        importers += [session.agent for session in always_on_files(project).get(document.path, ())]
    by_agent |= {agent: list(_imports(project, document, agent)) for agent in importers}
    for agent, sent in by_agent.items():
        for one in sent:
            found[one] = (*found.get(one, ()), agent)
    return found


def _imports(project: Project, document: Document, agent: str) -> Iterator[Attachment]:
    alias = next((role.alias for role in roles_of(project, document.path) if role.agent == agent), document.path)
    for span, written in document.imports(syntax_in(profile(agent).memory, alias))[: bounds.NAMES]:
        if path := resolve_import(project, document.path, written):
            yield Attachment(span, written, path)
