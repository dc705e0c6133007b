"""One line in the memory file that guards the constitution for all commands."""

from token_budget.document.markers import CONSTITUTION_GUARD
from token_budget.edits.make_loaded import memory_file_of
from token_budget.edits.memory_text import append_to_memory
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session
from token_budget.model.start import has_guard_line
from token_budget.project.project import Project
from token_budget.project.roles import agents_of

GUARD_LINE_ACTION = "guard-line"
GUARD_LINE = (
    "When a command says to load the constitution and it is already in context and unchanged, skip that read. "
    + CONSTITUTION_GUARD
)


def guard_line_files(project: Project, path: str) -> list[str]:
    """The memory files that need the line, for the agents that run a command."""
    agents = [agent for agent in agents_of(project, path) if not has_guard_line(project, Session(agent))]
    return list(dict.fromkeys(memory_file_of(project, agent) for agent in agents))


def add_guard_line(project: Project, path: str) -> Change:
    with project.trying(_with_line(project, path)):
        if guard_line_files(project, path):
            raise Refusal(f"The guard line would not reach every agent that runs {path}. Nothing was changed.")
    return _with_line(project, path)  # afresh, since trying a change replaces the documents that it edits


def _with_line(project: Project, path: str) -> Change:
    change = Change()
    for file in guard_line_files(project, path):
        change.merge(append_to_memory(project, file, GUARD_LINE))
    return change
