"""Which files instruct an agent, and as what."""

import posixpath
from functools import partial

from token_budget.agents import profiles
from token_budget.agents.profile import Kind
from token_budget.files.paths import join
from token_budget.project.detection import detected_agents
from token_budget.project.file_lists import all_files, files_at, memory_by_convention, state_names, telling_files
from token_budget.project.globs import exact, selects
from token_budget.project.memo import query
from token_budget.project.packages import declared_packages, role_in_catalogue, roles_in
from token_budget.project.places import Role, name_of, role_in_any_agents_folder, roles_at
from token_budget.project.project import Project
from token_budget.project.walk import tree

_TEXT = (".md", ".mdc", ".markdown", ".toml", ".txt")


def _is_named_constitution(project: Project, path: str) -> bool:
    return posixpath.basename(path).lower() == "constitution.md" or path == join(project.settings().constitution)


@query
def _constitution_links(project: Project) -> set[str | None]:
    return {project.real(path) for path in tree(project).links if _is_named_constitution(project, path)}


@query
def is_constitution(project: Project, path: str) -> bool:
    return _is_named_constitution(project, path) or path in _constitution_links(project)


def _role_by_name(project: Project, path: str) -> Role | None:
    """For a file that lies where no agent looks."""
    name = posixpath.basename(path)
    if role := role_in_any_agents_folder(path) or role_in_catalogue(project, path):
        return role
    if _is_named_constitution(project, path):
        return Role(path, path, Kind.CONSTITUTION)
    if name in state_names(project):
        return Role(path, path, Kind.STATE)
    if path in memory_by_convention(project):
        return Role(path, path, Kind.MEMORY)
    if exact(tuple(glob for profile in profiles().values() for glob in profile.mode_rules)).fullmatch(path):
        return Role(path, path, Kind.RULE)
    is_wanted = selects(project.settings().include, path) or path in project.named_files()
    if is_wanted and path.lower().endswith(_TEXT):
        return Role(path, path, Kind.COMMAND, name=name_of(Kind.COMMAND, name))
    return None


def _candidates(project: Project) -> list[str]:
    return all_files(project) if project.settings().include else [*telling_files(project), *project.named_files()]


def _is_meant(project: Project, role: Role) -> bool:
    """A name as common as CONTEXT.md is memory only where its agent is in use."""
    return role.alias not in profiles()[role.agent].memory.root_only or role.agent in detected_agents(project)


@query
def roles(project: Project) -> list[Role]:
    """Every role of every file, excluded files too: an agent loads them whatever our settings say."""
    found = [role for path in _candidates(project) for role in roles_at(path) if _is_meant(project, role)]
    found += [role for package in declared_packages(project) for role in roles_in(package, partial(files_at, project))]
    placed = {role.alias for role in found}
    found += filter(None, (_role_by_name(project, path) for path in _candidates(project) if path not in placed))
    links = set(tree(project).links)
    return [_with_real_path(project, role, links) for role in dict.fromkeys(found)]


def _with_real_path(project: Project, role: Role, links: set[str]) -> Role:
    folder = role.alias.rpartition("/")[0]
    is_direct = tree(project).real.get(folder) == folder and role.alias not in links
    return role if is_direct else role._replace(path=project.real(role.alias) or role.alias)


@query
def roles_by_path(project: Project) -> dict[str, list[Role]]:
    """The roles of each file that is not excluded, those of detected agents first."""
    detected = detected_agents(project)
    twins = {agent for agent, profile in profiles().items() if profile.twin_of}
    result: dict[str, list[Role]] = {}
    for role in sorted(
        roles(project), key=lambda one: (one.agent not in detected, not one.agent, one.agent in twins, one.rank)
    ):
        if not project.is_excluded(role.path) and not project.is_excluded(role.alias):
            result.setdefault(role.path, []).append(role)
    return dict(sorted(result.items()))


@query
def roles_of(project: Project, path: str) -> list[Role]:
    return roles_by_path(project).get(path, [])


def role_of(project: Project, path: str, agent: str = "") -> Role | None:
    """How one agent finds a file; failing that, its main role."""
    found = roles_of(project, path)
    return next((role for role in found if role.agent == agent), found[0]) if found else None


def kind_of(project: Project, path: str) -> Kind:
    found = roles_of(project, path)
    return found[0].kind if found else Kind.REFERENCE


@query
def agents_of(project: Project, path: str) -> tuple[str, ...]:
    """The detected agents that find a file by themselves; all of them for one that is in no agent's own place."""
    found = roles_of(project, path)
    owners = {role.agent for role in found}
    is_anyones = not any(role.agent or role.base or role.package for role in found)
    return tuple(agent for agent in detected_agents(project) if agent in owners or is_anyones)
