"""The project's state in a glance, for a status bar."""

from typing import TypedDict

from token_budget.agents import profile
from token_budget.api.concise import ConciseState, concise_state, unreached_names
from token_budget.document.document import Document
from token_budget.document.markers import find_concise_blocks
from token_budget.edits.concise.location import blocks_in, candidates, markers
from token_budget.errors import Unreadable
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.instruction_files import instruction_files
from token_budget.model.scoped import texts_with
from token_budget.model.shipping import has_start_hook
from token_budget.project.detection import detected_agents
from token_budget.project.memo import query
from token_budget.project.project import Project


class AgentCost(TypedDict):
    agent: str
    name: str
    tokens: int
    atLeast: bool


class WorkCost(TypedDict):
    """What each turn costs while an agent works on one file."""

    file: str
    agents: list[AgentCost]
    scopedFiles: list[str]


class ProjectStatus(ConciseState):
    unsaved: bool  # the disk has another mode than the editor
    unsavedFiles: list[str]  # in which it has
    unreachedAgents: list[str]  # the name of the agent in each message of `unreachable`
    agent: str | None  # the costliest
    alwaysOnTokens: int
    atLeast: bool
    agents: list[AgentCost]
    instructionFiles: int


@query
def _is_saved_with_block(project: Project, path: str) -> bool:
    saved = project.saved(path)
    try:
        return saved is not None and bool(find_concise_blocks(Document(path, *saved), markers(project)).blocks)
    except Unreadable:
        return False


def _cost(project: Project, agent: str) -> AgentCost:
    tokens = always_on_tokens(project, Session(agent))
    at_least = has_start_hook(project, Session(agent))
    return {"agent": agent, "name": profile(agent).name, "tokens": tokens, "atLeast": at_least}


@query
def project_status(project: Project, file: str | None) -> ProjectStatus:
    """It holds o200k figures only, since it is worked out after each keystroke."""
    agents = sorted((_cost(project, agent) for agent in detected_agents(project)), key=lambda cost: -cost["tokens"])
    files = [file] if file else candidates(project)
    unsaved = [path for path in files if bool(blocks_in(project, path).blocks) != _is_saved_with_block(project, path)]
    return {
        **concise_state(project, file),
        "unsaved": bool(unsaved),
        "unsavedFiles": unsaved,
        "unreachedAgents": unreached_names(project, file),
        "agent": agents[0]["agent"] if agents else None,
        "alwaysOnTokens": agents[0]["tokens"] if agents else 0,
        "atLeast": bool(agents) and agents[0]["atLeast"],
        "agents": agents,
        "instructionFiles": len(instruction_files(project)),
    }


def work_cost(project: Project, file: str) -> WorkCost | None:
    """None if the file brings no scoped text."""
    agents, paths = [], dict[str, None]()
    for agent in detected_agents(project):
        texts, cost = texts_with(project, Session(agent), [file]), _cost(project, agent)
        paths |= dict.fromkeys(sent.path for sent in texts)
        cost["tokens"] += sum(sent.tokens for sent in texts)
        agents.append(cost)
    agents.sort(key=lambda cost: -cost["tokens"])
    return {"file": file, "agents": agents, "scopedFiles": list(paths)} if paths else None
