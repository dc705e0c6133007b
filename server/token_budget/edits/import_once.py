"""Imports that one agent follows and another does not. Claude Code follows `**@a.md**`, and Copilot CLI leaves it."""

import posixpath
from collections.abc import Iterable

from token_budget.agents import profile
from token_budget.document.imports import SYNTAXES
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session
from token_budget.model.memory import always_on_files
from token_budget.model.sent_twice import SecondCopy, would_repeat
from token_budget.project.project import Project


def import_line(agent: str, host: str, target: str, *, alone: bool) -> str:
    """An import that the agent follows. To be for it `alone`, it is in bold if the agent follows that."""
    written = posixpath.relpath(target, posixpath.dirname(host) or ".")
    bold, scan = f"**@{written}**", SYNTAXES[profile(agent).memory.imports]
    return bold if alone and [found.target for found in scan(bold)] == [written] else f"@{written}"


def import_for(project: Project, session: Session, host: str, target: str) -> str:
    """The import that brings `target` to one agent through `host`, and to no other a second time."""
    return import_line(session.agent, host, target, alone=would_repeat(project, host, target, session.cwd))


def send_once(project: Project, copies: Iterable[SecondCopy]) -> Change:
    change = Change()
    for copy in copies:
        document = project.require(copy.importer)
        change.edit(document, document.insert(copy.span.start, "**"), document.insert(copy.span.end, "**"))
    return change


def can_send_once(project: Project, copy: SecondCopy) -> bool:
    """Whether every other agent that gets the importing file would import just what it does now."""
    before = project.require(copy.importer)
    after = send_once(project, [copy]).after(before)
    others = {session.agent for session in always_on_files(project).get(copy.importer, ())} - {copy.agent}
    return all(
        [found.target for found in before.imports(syntax)] == [found.target for found in after.imports(syntax)]
        for syntax in {profile(agent).memory.imports for agent in others}
    )
