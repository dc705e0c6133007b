"""The largest bodies and memory files, each against its limit."""

from typing import NamedTuple

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE
from token_budget.model.instruction_files import instruction_files
from token_budget.project.project import Project
from token_budget.project.roles import kind_of


class Sized(NamedTuple):
    tokens: int
    limit: int
    path: str
    kind: str


def costliest_files(project: Project) -> list[Sized]:
    found = []
    for document in filter(None, map(project.document, instruction_files(project))):
        kind, settings = kind_of(project, document.path), project.settings().for_path(document.path)
        if kind in INVOKED:
            found.append(Sized(document.body_tokens, settings.limits_body_tokens, document.path, kind))
        elif kind in MEMORY_OR_RULE:
            found.append(Sized(document.tokens, settings.limits_memory_tokens, document.path, kind))
    return sorted(found, key=lambda one: (-one.tokens, one.path))
