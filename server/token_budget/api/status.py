"""The project's state in a glance, for a status bar."""

from token_budget.agents import profile
from token_budget.api import Answer
from token_budget.document.document import Document
from token_budget.document.markers import find_concise_blocks
from token_budget.edits.concise import location as concise_file
from token_budget.errors import Unreadable
from token_budget.model.agent_settings import Setup, has_start_hook
from token_budget.model.costs import always_on_tokens
from token_budget.model.instruction_files import instruction_files
from token_budget.project.discovery import detected_agents
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.rules.checks.concise_unreachable import unreached


@query
def _saved_with_block(project: Project, path: str) -> bool:
    stored = project.on_disk(path)
    try:
        return isinstance(stored, tuple) and bool(
            find_concise_blocks(Document(path, *stored), concise_file.markers(project)).blocks
        )
    except Unreadable:
        return False


@query
def status(project: Project, file: str | None = None) -> Answer:
    """It holds o200k figures only, since it is worked out after each keystroke."""
    concise = concise_file.status(project, file)
    totals = {agent: always_on_tokens(project, Setup(agent)) for agent in detected_agents(project)}
    agents = sorted(totals, key=lambda agent: -totals[agent])
    files = [file] if file else concise_file.candidates(project)
    return {
        "concise": concise.on,
        "memoryFile": concise.file,
        "lastToggled": concise.toggled,
        "unsaved": any((path in concise.files) != _saved_with_block(project, path) for path in files),
        "agent": agents[0] if agents else None,
        "alwaysOnTokens": totals[agents[0]] if agents else 0,
        "atLeast": bool(agents) and has_start_hook(project, agents[0]),
        "agents": [
            {
                "agent": agent,
                "name": profile(agent).name,
                "tokens": totals[agent],
                "atLeast": has_start_hook(project, agent),
            }
            for agent in agents
        ],
        "damage": concise.problem,
        "unreachable": [finding.message for finding in unreached(project, file)],
        "instructionFiles": len(instruction_files(project)),
    }
