"""Concise mode is on, but a detected agent will not see the block.

AGENTS.md does not reach every agent: Claude Code skips it beside a CLAUDE.md, Gemini CLI does not read it, and Codex
cuts its tail. The fixes put the block into a file that the agent loads, as `token-budget concise on --file=PATH` does,
import its file, or move it ahead of the cut. Switching the mode off takes each of them back.
"""

from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.document.text import line_around
from token_budget.edits.action import Action
from token_budget.edits.concise.location import blocks_in, status
from token_budget.edits.concise.reach import reach_actions, unreached_agents
from token_budget.edits.make_loaded import memory_file_of
from token_budget.model.agent_settings import Session
from token_budget.model.memory import sent_memory
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule


def unreached(project: Project, file: str | None = None) -> Iterator[Finding]:
    for agent in unreached_agents(project, file):
        path = status(project, file).file
        if cut := next((cut for cut in sent_memory(project, Session(agent)).cuts if cut.path == path), None):
            why = f"it cuts {path} at line {cut.line:,}. Move the block to the top"
        else:
            why = f"it does not load {path}. Put the block in {memory_file_of(project, agent)}"
        document = project.require(path)
        place = document.place(line_around(document.body, blocks_in(project, path).blocks[0].start))
        yield Finding(place, f"{profile(agent).name} will not see the concise block: {why}.", subject=agent)


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    return reach_actions(project, finding.subject, finding.place.path)


RULE = Rule(__doc__, "warning", check_project=unreached, fix="Import, copy or move the block", fixes=fixes)
