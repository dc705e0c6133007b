"""An agent's always-on total is over `limits.always_on_tokens`.

The total is memory with its imports, unconditional rules, and the listing of skills, commands and subagents. There is
one finding, for the agent that is sent the most. `token-budget context --detail standard` shows every part.
"""

from collections import Counter
from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.document.text import Place
from token_budget.model.agent_settings import Session, has_start_hook
from token_budget.model.costs import always_on, always_on_tokens
from token_budget.model.memory import SentText
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import sentence_list


def _over_limit(project: Project) -> list[tuple[int, Session]]:
    limit, found = project.settings().limits_always_on_tokens, []
    for session in map(Session, detected_agents(project)):
        # A token is at least one byte, so a small project needs no tokenizer.
        could_be_over = sum(len(sent.text.encode()) for sent in always_on(project, session)) > limit
        if could_be_over and (total := always_on_tokens(project, session)) > limit:
            found.append((total, session))
    return sorted(found, reverse=True)


def _place(project: Project, texts: list[SentText]) -> Place | None:
    """The first memory file, or else the largest entry of the listing."""
    texts = [sent for sent in texts if not project.is_excluded(sent.path)]
    if memory := next((sent for sent in texts if sent.kind != "listing"), None):
        return project.require(memory.path).line_place()
    return Place(max(texts, key=lambda sent: sent.tokens).path, end_column=3) if texts else None


def check(project: Project) -> Iterator[Finding]:
    if not (over := _over_limit(project)):
        return
    total, session = over[0]
    texts, parts = always_on(project, session), Counter[str]()
    for sent in texts:
        parts["the listing" if sent.kind == "listing" else sent.path] += sent.tokens
    names = [f"{name} ({tokens:,})" for name, tokens in parts.most_common()]
    others = "".join(f", {profile(other.agent).name} {tokens:,}" for tokens, other in over[1:])
    if place := _place(project, texts):
        yield Finding(
            place,
            f"{profile(session.agent).name} is sent {'≥' if has_start_hook(project, session.agent) else ''}{total:,}"
            f" tokens on every turn{others} (limit {project.settings().limits_always_on_tokens:,}). Trim the largest"
            " parts: " + sentence_list(names, 3, "`token-budget context --detail standard` lists all."),
            size=total,
        )


RULE = Rule(__doc__, "warning", check_project=check)
