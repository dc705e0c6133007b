"""No detected agent loads this memory or rule file, or an agent gets none of the project's memory.

Claude Code skips AGENTS.md beside a CLAUDE.md, Gemini CLI reads only GEMINI.md, and Cursor ignores `.md` among its
rules. Import the file from one that the agent loads, or add the front matter that turns the rule on. If the file is
for an agent that was not detected, list that agent under `agents`.
"""

import posixpath
from collections.abc import Iterator

from token_budget.agents import profile
from token_budget.edits import Action
from token_budget.edits.make_loaded import load_actions
from token_budget.model.agent_settings import Setup, configured
from token_budget.model.instruction_files import instruction_files, memory_files, read_targets, setups_for
from token_budget.model.memory import loaded_paths, sent_memory
from token_budget.model.memory_files import sent_text, sources
from token_budget.project.discovery import Role, detected_agents, is_sample, roles_by_path
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule


def _is_used(project: Project, role: Role) -> bool:
    path, document = role.path, project.document(role.path)
    if path in memory_files(project) or document is None or not document.body.strip():
        return True
    for setup in setups_for(project, path):
        agent = configured(project, setup.agent)
        if any(source.path == path and source.status != "inert" for source in sources(project, setup)):
            return True
        if agent.evidence == "unverified" or any(cut.path == path for cut in sent_memory(project, setup).cuts):
            return True
        if role.base and agent.memory.nested_on_demand and agent.memory.walk == "root" and role.agent == agent.id:
            return True
        copy = sent_text(agent.memory, document).strip()
        if not copy or any(load.text.strip() == copy for load in sent_memory(project, setup).loads):
            return True
    return any(path in read_targets(project, other) for other in instruction_files(project) if other != path)


def _why(project: Project, role: Role, agent: str) -> str:
    name, loaded = profile(agent).name, sources(project, Setup(agent, role.base))
    if any(source.path == role.path for source in loaded):
        return f"{name} needs front matter that says when it applies"
    if role.kind == "rule" and role.agent == agent:
        return f"{name} ignores {posixpath.splitext(role.alias)[1]} files in this folder"
    is_known = any(found.agent == agent for found in roles_by_path(project)[role.path])
    winner = next((source.alias for source in loaded if source.kind == "memory"), None)
    return (
        f"{name} skips it because of {winner}"
        if is_known and winner
        else f"{name} does not read {posixpath.basename(role.alias)}"
    )


def check(project: Project) -> Iterator[Finding]:
    agents = detected_agents(project)
    roles = [
        found[0] for found in roles_by_path(project).values() if found[0].kind in ("memory", "rule") and found[0].agent
    ]
    roles = [role for role in roles if not is_sample(role.alias) and posixpath.basename(role.alias) != "README.md"]
    unused = [role for role in roles if agents and not _is_used(project, role)]
    for role in unused:
        concerned = [role.agent] if role.kind == "rule" and role.agent in agents else list(agents)
        yield Finding(
            project.require(role.path).line_place(),
            f"No detected agent loads this file: {'; '.join(_why(project, role, agent) for agent in concerned)}. "
            + ("Mend its front matter or its name" if role.kind == "rule" else "Import it from a file that is loaded")
            + ", or list the agent that it is for under `agents`.",
            data=[(agent, role.base) for agent in concerned],
        )
    shared = [role for role in roles if role.kind == "memory" and not role.base and role.path in memory_files(project)]
    left_out = [
        agent for agent in agents if profile(agent).evidence != "unverified" and not loaded_paths(project, Setup(agent))
    ]
    if shared and left_out:
        role = min(shared, key=lambda role: (role.alias != "AGENTS.md", "local" in role.alias))
        yield Finding(
            project.require(role.path).line_place(),
            f"{' and '.join(profile(agent).name for agent in left_out)} {'get' if left_out[1:] else 'gets'} none of the"
            f" project's memory: {'; '.join(_why(project, role, agent) for agent in left_out)}. Import or link it from"
            " a file that the agent reads.",
            subject=",".join(left_out),
            data=[(agent, "") for agent in left_out],
        )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    for agent, folder in finding.data:
        yield from load_actions(project, agent, finding.place.path, folder)


RULE = Rule("never-loaded", "warning", __doc__, check_project=check, fixes=fixes)
