"""Which agents a project uses."""

import posixpath
import re
from collections.abc import Sequence

from token_budget.agents import agent_folders, profiles
from token_budget.agents.profile import Kind, Profile
from token_budget.project.file_lists import files_at, telling_files
from token_budget.project.globs import translate
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_sample, roles_at
from token_budget.project.project import Project
from token_budget.project.walk import tree

SHARED_MEMORY = "AGENTS.md"

_BY_SHARED_MEMORY_ALONE = ("codex",)
_MOST_WITH_ONLY_SKILLS = 2  # more agents than that have copies of one set, made for distribution


@query
def detected_agents(project: Project) -> tuple[str, ...]:
    """The agents whose behaviour the rules judge by."""
    if project.settings().agents:
        return project.settings().agents
    names = {sign.rpartition("/")[2] for profile in profiles().values() for sign in profile.signs}
    endings = tuple(filter(None, names))
    files = _in_use(project, [path for path in telling_files(project) if path.endswith(endings)])
    hidden = (path for path in tree(project).folders if "." in path)
    folders = _in_use(project, [path for path in hidden if agent_folders().intersection(path.split("/")[-2:])])
    folders = [folder for folder in folders if not _is_another_products(project, folder)]
    agents = tuple(
        agent for agent, profile in profiles().items() if _matches(profile.signs, files, folders, "(?:.*/)?")
    )
    return agents or (_BY_SHARED_MEMORY_ALONE if _has_shared_memory(telling_files(project)) else ())


@stable_query
def _is_another_products(project: Project, folder: str) -> bool:
    """As a `.gemini/` that only configures the pull request bot."""
    theirs = tuple(path for profile in profiles().values() for path in profile.not_signs)
    if not any(posixpath.dirname(path) == posixpath.basename(folder) for path in theirs):
        return False
    files = files_at(project, folder)
    return bool(files) and all(path.endswith(theirs) for path in files)


@query
def agents_in_use(project: Project) -> tuple[str, ...]:
    """The detected agents that have files of their own at the root. A manifest or an installer is for other people."""
    detected = detected_agents(project)
    if project.settings().agents or len(detected) == 1:
        return detected
    files = [path for path in telling_files(project) if path.startswith(".") or "/" not in path]
    kinds = {agent: {kind for path in files for kind in _own_kinds(profiles()[agent], path)} for agent in detected}
    only_skills = [agent for agent in detected if kinds[agent] == {Kind.SKILL}]
    copies = only_skills if sum(not profiles()[agent].twin_of for agent in only_skills) > _MOST_WITH_ONLY_SKILLS else ()
    return tuple(agent for agent in detected if kinds[agent] and agent not in copies)


def _own_kinds(profile: Profile, path: str) -> list[Kind | None]:
    """What a file in an agent's own place is to it; None for its settings."""
    if path in (*profile.config_files, *profile.hook_files):
        return [None]
    is_under_sign = any(re.match(translate(sign.rstrip("/")) + "(?:/|$)", path) for sign in profile.signs)
    return [role.kind for role in roles_at(path) if role.agent == profile.id] if is_under_sign else []


def _in_use(project: Project, paths: list[str]) -> list[str]:
    return [path for path in paths if not is_sample(path) and not project.is_excluded(path)]


def _has_shared_memory(files: list[str]) -> bool:
    return any(any(roles_at(path)) for path in files if posixpath.basename(path) == SHARED_MEMORY)


@query
def agents_with_commands(project: Project) -> tuple[str, ...]:
    """The narrower detection by which the concise block's file is chosen."""
    if project.settings().agents:
        return project.settings().agents
    found = telling_files(project), tree(project).folders
    files, folders = ([path for path in paths if path.startswith(".")] for paths in found)
    return tuple(agent for agent, profile in profiles().items() if _matches(profile.layout, files, folders))


def _matches(globs: Sequence[str], files: Sequence[str], folders: Sequence[str], above: str = "") -> bool:
    """`above` is a pattern for the folders in which the globs may start."""
    for glob in globs:
        pattern = re.compile(above + translate(glob.rstrip("/")))
        if any(map(pattern.fullmatch, folders if glob.endswith("/") else files)):
            return True
    return False
