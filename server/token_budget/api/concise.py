"""`concise`: the mode's state, and the change that switches it."""

from typing import TypedDict

from token_budget.agents import profile
from token_budget.api.requests import ConciseRequest
from token_budget.edits.concise.location import blocks_in, status
from token_budget.edits.concise.reach import reach_actions, reach_all, unreached_agents
from token_budget.edits.concise.toggle import turn_off, turn_on
from token_budget.edits.make_loaded import memory_file_of
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.project.project import Project
from token_budget.rules.checks.concise_unreachable import unreached


class ConciseState(TypedDict):
    concise: bool
    memoryFile: str
    lastToggled: str | None
    damage: str | None
    unreachable: list[str]


def concise_state(project: Project, file: str | None) -> ConciseState:
    current = status(project, file)
    return {
        "concise": current.on,
        "memoryFile": current.file,
        "lastToggled": current.toggled,
        "damage": current.problem,
        "unreachable": [finding.message for finding in unreached(project, file)],
    }


def wants_on(project: Project, request: ConciseRequest) -> bool:
    return request.state == "on" or (request.state == "toggle" and not status(project, request.file).on)


def switch(project: Project, request: ConciseRequest) -> Change:
    return (turn_on if wants_on(project, request) else turn_off)(project, request.file)


def unreached_names(project: Project, file: str | None) -> list[str]:
    return [profile(agent).name for agent in unreached_agents(project, file)]


def files_that_lack_the_block(project: Project, file: str | None) -> list[str]:
    """The own memory files of the agents that will not see it."""
    hosts = dict.fromkeys(memory_file_of(project, agent) for agent in unreached_agents(project, file))
    return [host for host in hosts if not blocks_in(project, host).blocks]


def make_it_reach(project: Project, file: str | None, action_id: str | None = None) -> Change:
    """Get the block to every agent that will not see it, or with `action_id` take one fix of that finding."""
    if action_id is None:
        return reach_all(project, file)
    for agent in unreached_agents(project, file):
        for action in reach_actions(project, agent, status(project, file).file):
            if action.id == action_id:
                return action.make().merge(Change(notes=[f"✓ {action.title}."]))
    raise Refusal("This action no longer applies. Nothing was changed.")
