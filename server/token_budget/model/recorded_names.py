"""Which file of the project a transcript means. Nothing else of a conversation gets past this."""

import os
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from token_budget.agents.profile import Kind
from token_budget.files.paths import join
from token_budget.model.commands import commands_by_name, name_key
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path, roles_of

_DOCUMENTS = (".md", ".mdc")
_IN_A_WORKTREE = re.compile(r"^(?:\.\w+/)?\.?worktrees/[^/]+/?")  # ".claude/worktrees/fix/", which may be gone by now
# What an agent's program replaces in a command: "$ARGUMENTS", "$1", "{{args}}", "!`ls`", "@a.md"
_EXPANDED = re.compile(r"\$ARGUMENTS|\$\d|\$@|\$\{[^}]*\}|\{\{args\}\}|!`[^`]*`|[!@]\{[^}]*\}")
_LINES_COMPARED = 40
_SAME = 0.8  # of a command's text, since it may have been edited after the session


class RecordedNames:
    def __init__(self, project: Project, roots: Sequence[str]) -> None:
        self._project, self._roots = project, sorted(roots, key=len, reverse=True)
        self.file = cache(self._file)
        self.command = cache(self._command)
        self._texts = cache(self._command_texts)

    def _relative(self, absolute: str) -> str | None:
        path = Path(os.path.normpath(absolute))
        root = next((root for root in self._roots if path.is_relative_to(root)), None)
        return None if root is None else join(_IN_A_WORKTREE.sub("", path.relative_to(root).as_posix()) or ".")

    def _file(self, absolute: str) -> str | None:
        path = self._relative(absolute) if absolute.endswith(_DOCUMENTS) else None
        real = self._project.real(path) if path else None
        return None if real is None or self._project.is_excluded(real) else real

    def folder(self, absolute: str) -> str:
        """The root, for one that is gone."""
        return self._project.real_folder(self._relative(absolute) or "") or ""

    def _command(self, agent: str, name: str) -> str | None:
        """One that this agent finds. A skill wins over a command of its name."""
        roles = (
            role for role in commands_by_name(self._project).get(name_key(name), ()) if self._is_for(agent, role.path)
        )
        ranked = sorted(roles, key=lambda role: (bool(role.package), role.kind is not Kind.SKILL))
        return next((role.path for role in ranked if role.kind is not Kind.SUBAGENT), None)

    def _is_for(self, agent: str, path: str) -> bool:
        return any(role.agent == agent for role in roles_of(self._project, path))

    def expanded(self, agent: str, prompt: str) -> str | None:
        """The command of which a prompt is the text."""
        best, most = None, 0
        for path, pieces in self._texts(agent).items():
            found = sum(len(piece) for piece in pieces if piece in prompt)
            if found > most and found >= _SAME * sum(map(len, pieces)):
                best, most = path, found
        return best

    def _command_texts(self, agent: str) -> dict[str, list[str]]:
        texts = {}
        for path, roles in roles_by_path(self._project).items():
            is_own = any((role.agent, role.kind) == (agent, Kind.COMMAND) for role in roles)
            if is_own and (document := self._project.document(path)):
                pieces = (piece.strip() for piece in _EXPANDED.sub("\n", document.body).split("\n"))
                texts[path] = list(filter(None, pieces))[:_LINES_COMPARED]
        return texts
