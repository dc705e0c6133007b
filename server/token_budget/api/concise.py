"""`concise`: the mode's state, and the change that switches it."""

from typing import TypedDict

from token_budget.api.requests import ConciseRequest
from token_budget.edits.concise.location import status
from token_budget.edits.concise.toggle import turn_off, turn_on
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
