"""An agent's always-on total is over `limits.always_on_tokens`.

The total is memory with its imports, unconditional rules, and the listing of skills, commands and subagents. There is
one finding, for the agent that is sent the most. `token-budget context --detail standard` shows every part.
"""

from collections import Counter
from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.document.text import Place
from token_budget.model.agent_settings import Setup, has_start_hook
from token_budget.model.costs import always_on, always_on_tokens
from token_budget.project.discovery import detected_agents
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import sentence_list


def check(project: Project) -> Iterator[Finding]:
    limit = project.settings().limits_always_on_tokens
    setups = [Setup(agent) for agent in detected_agents(project)]
    # A token is at least one byte, so a small project needs no tokenizer.
    setups = [setup for setup in setups if sum(len(load.text.encode()) for load in always_on(project, setup)) > limit]
    over = sorted(((always_on_tokens(project, setup), setup) for setup in setups), reverse=True)
    over = [(total, setup) for total, setup in over if total > limit]
    if not over:
        return
    total, setup = over[0]
    loads = always_on(project, setup)
    parts = Counter[str]()
    for load in loads:
        parts["the listing" if load.kind == "listing" else load.path] += load.tokens
    names = [f"{name} ({tokens:,})" for name, tokens in parts.most_common()]
    others = "".join(f", {profile(other.agent).name} {tokens:,}" for tokens, other in over[1:])
    places = [load for load in loads if not project.is_excluded(load.path)]
    for load in [load for load in places if load.kind != "listing"][:1] or sorted(
        places, key=lambda load: -load.tokens
    )[:1]:
        yield Finding(
            project.require(load.path).line_place() if load.kind != "listing" else Place(load.path, end_column=3),
            f"{profile(setup.agent).name} is sent {'≥' if has_start_hook(project, setup.agent) else ''}{total:,} tokens"
            f" on every turn{others} (limit {limit:,}). Trim the largest parts: "
            + sentence_list(names, 3, "`token-budget context --detail standard` lists all."),
            size=total,
        )


RULE = Rule("baseline-over-budget", "warning", __doc__, check_project=check)
