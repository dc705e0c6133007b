"""The instruction files: those that agents find, and whatever these import or read."""

import posixpath

from token_budget.model.agent_settings import Setup
from token_budget.model.memory import loaded_paths
from token_budget.model.steps import is_followed, steps
from token_budget.project.discovery import detected_agents, roles_by_path
from token_budget.project.memo import query
from token_budget.project.project import Project, is_outside


@query
def working_folders(project: Project) -> list[str]:
    """The root, and each folder where an agent that starts there gets other memory."""
    roles = (role for found in roles_by_path(project).values() for role in found)
    return sorted({"", *(role.base for role in roles if role.kind in ("memory", "rule"))})


def setups_for(project: Project, path: str) -> list[Setup]:
    """Each detected agent, started where a memory or rule file applies."""
    bases = [role.base for role in roles_by_path(project).get(path, ()) if role.kind in ("memory", "rule")]
    folders = dict.fromkeys(bases or [""])
    return [Setup(agent, folder) for agent in detected_agents(project) for folder in folders]


@query
def memory_files(project: Project) -> dict[str, tuple[Setup, ...]]:
    """Each file that is always on somewhere, with the shallowest start of each agent that loads it."""
    found: dict[str, dict[str, Setup]] = {}
    for folder in sorted(working_folders(project), key=lambda folder: (folder.count("/"), folder)):
        for agent in detected_agents(project):
            for path in loaded_paths(project, Setup(agent, folder)):
                found.setdefault(path, {}).setdefault(agent, Setup(agent, folder))
    return {path: tuple(setups.values()) for path, setups in found.items()}


@query
def read_targets(project: Project, path: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(step.target for step in steps(project, path) if step.verb == "read" and step.target))


@query
def instruction_files(project: Project) -> list[str]:
    roles = roles_by_path(project)
    found = {
        path for path in (*roles, *memory_files(project)) if not is_outside(path) and not project.is_excluded(path)
    }
    pending = [
        path for path in sorted(found) if path not in roles or roles[path][0].kind not in ("state", "constitution")
    ]
    while pending:
        for target in read_targets(project, pending.pop()):
            if target not in found and is_followed(project, target):
                found.add(target)
                pending.append(target)
    return sorted(found, key=lambda path: posixpath.split(path))


def readers_of(project: Project, target: str) -> list[str]:
    return [path for path in instruction_files(project) if target in read_targets(project, path)]
