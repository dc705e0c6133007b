"""The largest bodies and memory files, each against its limit, and the agents that are sent the same text."""

from typing import NamedTuple

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.api.context import AgentTotal, Item, agent_total, always_on_items
from token_budget.document.document import Document
from token_budget.model.agent_settings import Session
from token_budget.model.instruction_files import instruction_files
from token_budget.model.memory import always_on_files, with_imports
from token_budget.project.project import Project
from token_budget.project.roles import kind_of


class Sized(NamedTuple):
    tokens: int
    limit: int  # 0 where none applies
    path: str
    kind: Kind
    words: int = 0
    word_limit: int = 0
    imported: int = 0  # of the tokens
    folder: str | None = None  # in which it is always on; None if it is nowhere


class EveryTurn(NamedTuple):
    """Agents that are sent the same parts; or one package, as if it were installed."""

    agents: list[AgentTotal]
    items: list[Item]
    package: str = ""

    @property
    def total(self) -> AgentTotal:
        return self.agents[0]


def costliest_files(project: Project) -> list[Sized]:
    found = []
    for document in filter(None, map(project.document, instruction_files(project))):
        kind, settings = kind_of(project, document.path), project.settings().for_path(document.path)
        if kind in (*INVOKED, Kind.STYLE):
            words = document.body_words, settings.limits_body_words
            found.append(Sized(document.body_tokens, settings.limits_body_tokens, document.path, kind, *words))
        elif kind in MEMORY_OR_RULE:
            found.append(_memory(project, document, kind, settings.limits_memory_tokens))
    return sorted(found, key=lambda one: (-one.tokens, one.path))


def _memory(project: Project, document: Document, kind: Kind, limit: int) -> Sized:
    """As `oversized-memory` judges it: with its imports, for the agent that is sent the most."""
    path = document.path
    if not (sessions := always_on_files(project).get(path)):
        return Sized(document.tokens, limit if kind is Kind.MEMORY else 0, path, kind)
    by_agent = (with_imports(project, session.agent, path).files for session in sessions)
    texts = max(by_agent, key=lambda texts: sum(sent.tokens for sent in texts))
    tokens, imported = sum(sent.tokens for sent in texts), sum(sent.tokens for sent in texts if sent.path != path)
    return Sized(tokens, limit, path, kind, imported=imported, folder=min(session.cwd for session in sessions))


def every_turn(project: Project, sessions: list[Session]) -> list[EveryTurn]:
    """The costliest first."""
    found: dict[object, EveryTurn] = {}
    for session in sessions:
        total, items = agent_total(project, session), always_on_items(project, session)
        package = session.packages[0] if session.elsewhere else ""
        parts = frozenset((item["path"], item["kind"], item["tokens"]) for item in items)
        key = (package, parts, total["tokens"], total["at_least"], total["read_at_start"])
        found.setdefault(key, EveryTurn([], items, package)).agents.append(total)
    return sorted(found.values(), key=lambda one: -one.total["tokens"])
