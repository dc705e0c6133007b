"""Where the concise block is, and which file gets it."""

from typing import NamedTuple

from token_budget.agents import profile, profiles
from token_budget.agents.profile import MEMORY_OR_RULE
from token_budget.document.markers import ConciseBlocks, Markers, find_concise_blocks, toggled_at
from token_budget.files.paths import is_outside, join
from token_budget.model.agent_settings import Session
from token_budget.model.memory import always_on_paths
from token_budget.project.detection import SHARED_MEMORY, agents_with_commands, detected_agents
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import roles


class Status(NamedTuple):
    files: tuple[str, ...]  # those that hold a block
    file: str  # the first of them, or the one that would get it
    toggled: str | None
    problem: str | None

    @property
    def on(self) -> bool:
        return bool(self.files)


def markers(project: Project) -> Markers:
    return Markers(project.settings().concise_marker_begin, project.settings().concise_marker_end)


@query
def blocks_in(project: Project, path: str) -> ConciseBlocks:
    document = project.document(path)
    return find_concise_blocks(document, markers(project)) if document else ConciseBlocks([], None)


def _as_file(project: Project, path: str) -> str:
    """An agent's own file, such as `.clinerules`, may be a folder of rules."""
    return join(path, "token-budget.md") if project.is_folder(path) and not path.endswith(".md") else join(path)


def side_file(host: str) -> str:
    """`CLAUDE.concise.md`: where the block of a memory file stands if only some of that file's agents are to get it."""
    return f"{host.removesuffix('.md')}.concise.md"


@query
def candidates(project: Project) -> list[str]:
    """Every existing file in which a block is looked for."""
    names = [
        *project.settings().concise_memory_files,
        SHARED_MEMORY,
        *(agent.own_file for agent in profiles().values()),
    ]
    names += [role.alias for role in roles(project) if role.kind in MEMORY_OR_RULE and not role.base]
    names += [path for agent in detected_agents(project) for path in always_on_paths(project, Session(agent))]
    found = (project.real(_as_file(project, name)) for name in names)
    return [path for path in dict.fromkeys(found) if path and not is_outside(path)]


def has_several_agents(project: Project) -> bool:
    return len(agents_with_commands(project)) > 1


@query
def choose_file(project: Project) -> str:
    settings, agents = project.settings(), agents_with_commands(project)
    if has_several_agents(project):
        preferred = [SHARED_MEMORY]
    else:
        preferred = [] if settings.concise_prefer_agent else [SHARED_MEMORY]
        if agents == (settings.concise_prefer_agent,):
            preferred.append(profile(agents[0]).own_file)
        preferred += settings.concise_memory_files
    for name in preferred:
        path = _as_file(project, name)
        if real := project.real(path):
            return real
        if path != join(name):  # the folder exists, and that counts
            return path
    return project.real(SHARED_MEMORY) or SHARED_MEMORY


@query
def status(project: Project, file: str | None) -> Status:
    """Of one file, or of all candidates."""
    files, toggled, problem = [], None, None
    for path in [file, side_file(file)] if file else candidates(project):
        found = blocks_in(project, path)
        if found.damage and not problem:
            problem = f"{path}:{project.require(path).line_of(found.damage.span.start)}: {found.damage.cause}"
        if found.blocks:
            files.append(path)
            toggled = toggled or toggled_at(project.require(path).slice(found.blocks[0]))
    return Status(tuple(files), files[0] if files else file or choose_file(project), toggled, problem)
