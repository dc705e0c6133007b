"""An agent's always-on total is over `limits.always_on_tokens`.

The total is memory with its imports, unconditional rules, and the listing of skills, commands and subagents. There is
one finding, for the agent that is sent the most. A plugin that the project only ships is judged by itself.
`token-budget context --detail standard` shows every part.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from token_budget.agents import profile
from token_budget.document.text import Place
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on, always_on_tokens
from token_budget.model.memory import SentText
from token_budget.model.shipping import has_start_hook, shipped_plugins
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule
from token_budget.tokens.o200k import may_exceed


def _over_limit(project: Project, sessions: Iterable[Session]) -> list[tuple[int, Session]]:
    limit, found = project.settings().limits_always_on_tokens, []
    for session in sessions:
        could_be_over = may_exceed(limit, *(sent.text for sent in always_on(project, session)))
        if could_be_over and (total := always_on_tokens(project, session)) > limit:
            found.append((total, session))
    return sorted(found, reverse=True)


def _place(project: Project, texts: list[SentText]) -> Place | None:
    """The first memory file, or else the largest entry of the listing."""
    texts = [sent for sent in texts if not project.is_excluded(sent.path) and project.document(sent.path)]
    if memory := next((sent for sent in texts if sent.kind != "listing"), None):
        return project.require(memory.path).line_place()
    return Place(max(texts, key=lambda sent: sent.tokens).path, end_column=3) if texts else None


def _advice(texts: list[SentText]) -> str:
    rules = [sent for sent in texts if sent.kind == "rule"]
    all_rules = f"{len(rules)} rules that are always on"
    parts = Counter[str]()
    for sent in texts:
        is_one_of_many = sent.kind == "rule" and len(rules) > 1
        parts["the listing" if sent.kind == "listing" else all_rules if is_one_of_many else sent.path] += sent.tokens
    largest, tokens = parts.most_common(1)[0]
    return f"{'Scope or trim' if largest == all_rules else 'Trim'} the largest part, {largest} ({tokens:,})."


def _finding(project: Project, total: int, session: Session, others: list[tuple[int, Session]]) -> Iterator[Finding]:
    texts, limit = always_on(project, session), project.settings().limits_always_on_tokens
    figure = f"{'≥' if has_start_hook(project, session) else ''}{total:,} tokens"
    fact = f"{profile(session.agent).name} is sent {figure} on every turn"
    if session.packages:
        fact = f"Installing {session.packages[0]} adds {figure} to every turn"
    if place := _place(project, texts):
        yield Finding(
            place,
            f"{fact} (limit {limit:,}). {_advice(texts)}",
            tuple((place, f"{profile(other.agent).name} is sent {size:,}") for size, other in others),
            subject="".join(session.packages),
            size=total,
        )


def check(project: Project) -> Iterator[Finding]:
    if over := _over_limit(project, map(Session, detected_agents(project))):
        yield from _finding(project, *over[0], over[1:])
    for total, session in _over_limit(project, shipped_plugins(project)):
        yield from _finding(project, total, session, [])


RULE = Rule(__doc__, "warning", check_project=check)
