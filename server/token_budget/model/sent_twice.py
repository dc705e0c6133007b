"""Text that an agent's program sends twice, because it gives each memory file its own copy of what that imports."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from token_budget.agents import profile
from token_budget.agents.profile import Kind
from token_budget.document.text import Span
from token_budget.files.paths import folders_down_to
from token_budget.model.agent_settings import Session
from token_budget.model.memory import SentText, always_on_paths, sent_memory
from token_budget.model.memory_sources import syntax_in
from token_budget.model.scoped import scoped_parts
from token_budget.project.detection import detected_agents
from token_budget.project.memo import query
from token_budget.project.places import is_sample, is_template, roles_at
from token_budget.project.project import Project


class SecondCopy(NamedTuple):
    """An import of a file that the agent has anyway."""

    agent: str
    folder: str  # with whose files it comes; empty if it does on every turn
    importer: str
    span: Span
    first: SentText
    tokens: int  # with what that file imports


def pasting_agents(project: Project) -> list[str]:
    return [agent for agent in detected_agents(project) if profile(agent).memory.imports_per_file]


@query
def second_copies(project: Project) -> list[SecondCopy]:
    found: dict[tuple[str, Span], SecondCopy] = {}
    for session in map(Session, pasting_agents(project)):
        texts = {"": list(sent_memory(project, session).files)}
        for part in scoped_parts(project, session):
            if not (part.scope.globs or is_sample(part.path) or is_template(part.path)):
                texts.setdefault(part.scope.folder, []).extend(part.texts)
        for folder, own in texts.items():
            above = [sent for one in folders_down_to(folder)[:-1] for sent in texts.get(one, ())]
            for copy in _among(project, session._replace(cwd=folder), above, own):
                found.setdefault((copy.importer, copy.span), copy)
    return list(found.values())


def _among(project: Project, session: Session, above: list[SentText], own: list[SentText]) -> Iterator[SecondCopy]:
    """A file that the agent loads by itself is the first copy, wherever it stands."""
    first = {sent.path: sent for sent in reversed([*above, *sorted(own, key=lambda sent: sent.inline)])}
    again = {(sent.top, sent.path) for sent in own if sent.inline and first[sent.path].top != sent.top}
    for index, sent in enumerate(own):
        if (sent.top, sent.path) in again and (sent.top, sent.parent) not in again:
            imports = project.require(sent.parent).imports(profile(session.agent).memory.imports)
            span = next(found.span for found in imports if found.span.start == sent.at)
            tokens = sum(one.tokens for one in _with_its_imports(own[index:]) if (one.top, one.path) in again)
            yield SecondCopy(session.agent, session.cwd, sent.parent, span, first[sent.path], tokens)


def _with_its_imports(texts: Sequence[SentText]) -> list[SentText]:
    """The first of these texts, and those right after it that it leads to."""
    found = [texts[0]]
    for sent in texts[1:]:
        if all(sent.parent != one.path for one in found):
            break
        found.append(sent)
    return found


def would_repeat(project: Project, host: str, target: str, folder: str = "") -> bool:
    """Whether a plain import of `target` in a folder's memory file would be such a copy. Neither need exist yet."""
    return any(
        syntax_in(profile(agent).memory, host)
        and all(loads(project, Session(agent, folder), one) for one in (host, target))
        for agent in pasting_agents(project)
    )


def loads(project: Project, session: Session, path: str) -> bool:
    """Whether an agent has a file always on, or would have it beside the others if it were made."""
    if project.real(path):
        return project.real(path) in always_on_paths(project, session)
    own = (role for role in roles_at(path) if (role.agent, role.kind) == (session.agent, Kind.MEMORY))
    return profile(session.agent).memory.pick == "all" and any(role.base in ("", session.cwd) for role in own)


def equal_copies(project: Project, path: str) -> list[str]:
    """The other files with the same text, of which an agent sends one only while they stay the same."""
    agents = (agent for agent in detected_agents(project) if profile(agent).memory.copies_once)
    pairs = [pair for agent in agents for pair in sent_memory(project, Session(agent)).copies]
    data = document.data if pairs and (document := project.document(path)) else None
    return sorted({one for pair in pairs for one in pair if one != path and project.require(one).data == data})
