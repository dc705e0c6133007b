"""Skills and memory that no agent gets, because of their place, their name or their front matter."""

import posixpath
import re
from collections.abc import Iterator

from token_budget.agents import profile, profiles
from token_budget.agents.profile import Kind, Profile
from token_budget.files.paths import folders_down_to, join
from token_budget.model.agent_settings import Session, configured
from token_budget.model.instruction_files import instruction_files
from token_budget.model.listing import why_dropped
from token_budget.model.memory import always_on_files, always_on_paths
from token_budget.project.detection import detected_agents
from token_budget.project.file_lists import telling_files
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_sample, is_template
from token_budget.project.project import Project
from token_budget.project.roles import roles_by_path, roles_of

# A file in an agent's folder of skills: `.claude/skills/ops/deploy/SKILL.md`
_AMONG_SKILLS = re.compile(r"(\.[\w-]+)/(skills?)/(.+\.md)", re.IGNORECASE)
# `_old/`, `.system/`, `archive/`
_SET_ASIDE = re.compile(r"(?:^|/)(?:[_.]|(?:archived?|disabled|deprecated|old|drafts?|templates?)/)", re.IGNORECASE)


@query
def overlooked(project: Project) -> dict[str, str]:
    """Each such file, with the cause and the remedy."""
    memory, misplaced = _by_their_paths(project)
    placed = (path for path, roles in roles_by_path(project).items() if any(one.kind is Kind.SKILL for one in roles))
    skills = misplaced | {path: cause for path in placed if (cause := _why_dropped(project, path))}
    return {
        path: cause
        for path, cause in (memory | skills).items()
        if not project.is_excluded(path)
        and project.document(path)
        and not _is_pointed_to(project, path, path in memory and "/" not in path)
    }


def is_only_shown(path: str) -> bool:
    """Whether a path lies among samples, or in a template under any spelling, such as `Shop.Template/`."""
    return is_sample(path) or is_template(path.lower().replace(".", "-"))


@query
def _by_their_paths(project: Project) -> tuple[dict[str, str], dict[str, str]]:
    """Memory and skills. It goes through all files, and so stands apart from what a keystroke changes."""
    return dict(_misnamed_memory(project)), dict(_misplaced_skills(project))


@stable_query
def _is_pointed_to(project: Project, path: str, in_every_session: bool) -> bool:
    name = "/".join(path.split("/")[-2:])
    others = always_on_files(project) if in_every_session else instruction_files(project)
    return any(name in (project.text(other) or "") for other in others if other != path)


def _misnamed_memory(project: Project) -> Iterator[tuple[str, str]]:
    near_root = [
        path for path in telling_files(project) if "/" not in path or (path[0] == "." and path.count("/") == 1)
    ]
    for agent in (one for one in profiles().values() if one.evidence != "unverified"):
        wanted = [name for name in agent.memory.groups[0] if "override" not in name and "local" not in name][:1]
        for path, name in ((path, name) for path in near_root for name in wanted):
            is_meant = _is_meant_as(agent, path, name) and _is_first_choice(project, agent, name)
            if is_meant and not project.real(name) and (project.real(path) or path) not in always_on_files(project):
                if path.lower() == name.lower():
                    yield path, f"{agent.name} does not load this file on a case-sensitive disk. Rename it to {name}."
                elif not _is_copy_of_home(project) and not project.real(join(posixpath.dirname(path), "package.json")):
                    yield path, f"{agent.name} does not load this file when a session starts. Move it to ./{name}."


def _is_copy_of_home(project: Project) -> bool:
    """Whether several agents' folders hold what belongs in the user's home."""
    personal = {path.removeprefix("~/") for one in profiles().values() for path in one.memory.personal}
    return len(list(filter(project.real, personal))) > 1


def _is_meant_as(agent: Profile, path: str, name: str) -> bool:
    folder, own = posixpath.split(path)
    is_near = folder in ("", posixpath.dirname(name)) or f"{folder}/" in agent.signs
    return is_near and own.lower() == posixpath.basename(name).lower()


def _is_first_choice(project: Project, agent: Profile, name: str) -> bool:
    """Whether this agent is the one to name: it has no memory, and is detected or has the name to itself."""
    if agent.id in detected_agents(project):
        return not always_on_paths(project, Session(agent.id))
    return name in agent.signs and name == agent.own_file


def _misplaced_skills(project: Project) -> Iterator[tuple[str, str]]:
    for path in telling_files(project):
        found = _AMONG_SKILLS.fullmatch(path) if path[0] == "." else None
        if found and not _SET_ASIDE.search(found[3]) and not _is_offered(project, path):
            agent = _owner(project, found[1])
            if agent and (cause := _why_not_found(project, path, found[2], found[3])):
                yield path, f"{agent.name} does not find this skill: {cause.format(folder=found[1])}."


def _is_offered(project: Project, path: str) -> bool:
    """By an agent or a package, or as part of a skill."""
    roles = roles_of(project, project.real(path) or path)
    if any(role.agent in detected_agents(project) or role.package for role in roles):
        return True
    skills = (join(folder, "SKILL.md") for folder in folders_down_to(posixpath.dirname(path))[1:])
    return any(skill != path and project.real(skill) for skill in skills)


def _owner(project: Project, folder: str) -> Profile | None:
    agents = (profile(agent) for agent in detected_agents(project))
    return next((one for one in agents if f"{folder}/" in one.signs and one.evidence == "recordings"), None)


def _why_not_found(project: Project, path: str, folder: str, below: str) -> str:
    name, depth = posixpath.basename(below), below.count("/")
    if name == "SKILL.md" and folder != "skills":
        return "it looks in {folder}/skills. Rename the folder"
    if name == "SKILL.md":
        return "it looks for {folder}/skills/NAME/SKILL.md, at that depth only. Move the skill there"
    if name.lower() == "skill.md":
        return "on a case-sensitive disk the name must be SKILL.md. Rename it"
    document = project.document(path) if depth == 0 else None
    is_skill = document is not None and "description" in document.fields
    return "each needs a folder of its own. Move it to {folder}/skills/NAME/SKILL.md" if is_skill else ""


@stable_query
def _why_dropped(project: Project, path: str) -> str:
    detected = detected_agents(project)
    own = [role for role in roles_of(project, path) if role.kind is Kind.SKILL and role.agent in detected]
    if not own or not project.document(path) or _SET_ASIDE.search(f"{own[0].name}/"):
        return ""
    lacking, agent = [why_dropped(project, role) for role in own], configured(project, own[0].agent)
    is_dropped = all(lacking) and agent.evidence in ("recordings", "source")
    return f"{agent.name} skips this skill. Give it {lacking[0]}." if is_dropped else ""
