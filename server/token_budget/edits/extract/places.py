"""Where extracted text goes, and how a pointer spells that."""

import posixpath
from typing import NamedTuple

from token_budget.agents import agent_folders, profile
from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.errors import Refusal
from token_budget.files.paths import folders_down_to, join
from token_budget.model.shipping import shipper
from token_budget.project.packages import calls_with_prefix
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import role_of, roles_of

MOVABLE = (*INVOKED, *MEMORY_OR_RULE)
_AGENTS_DOCS = ("agent_docs", "agent-docs", "docs/agents", ".agents/docs", ".claude/docs")


class Destination(NamedTuple):
    folder: str
    written: str  # that folder as a pointer spells it


def destination(project: Project, path: str) -> Destination:
    """Beside a skill or a memory file. For a command or a rule, outside the folder from which the agent loads."""
    role = role_of(project, path)
    if role is None or role.kind not in MOVABLE:
        raise Refusal(f"{path} is not a skill, command, subagent, rule or memory file.")
    if role.kind is Kind.SKILL:
        return Destination(join(posixpath.dirname(path), "references"), "references")
    name = role.name.replace(":", "-") or posixpath.splitext(posixpath.basename(path))[0].lstrip(".")
    if role.package and role.kind in INVOKED:
        return Destination(join(role.base, "references", name), join(_own_folder(project, path), "references", name))
    if role.kind is Kind.MEMORY or not role.agent:
        folder = _for_memory(project, role.base) if role.kind is Kind.MEMORY else join(role.base, "references", name)
        return Destination(folder, folder)
    written = join(profile(role.agent).references, name)
    return Destination(join(role.base, written), written)


def _for_memory(project: Project, base: str) -> str:
    """The folder in which the project keeps such files already, or else a new one."""
    own = (join(base, folder, "references") for folder in ("", ".agents", *sorted(agent_folders())))
    folders = (*own, *(join(base, folder) for folder in _AGENTS_DOCS))
    return next(filter(project.is_folder, folders), join(base, "references"))


def _own_folder(project: Project, path: str) -> str:
    """How a package's command names the package's folder, wherever that is installed; empty if it cannot."""
    names = (_installed_as(project, role) for role in roles_of(project, path) if role.agent)
    return next(filter(None, names), "" if shipper(project, path) else roles_of(project, path)[0].base)


def _installed_as(project: Project, role: Role) -> str:
    agent = profile(role.agent)
    if calls_with_prefix(project, role) or not agent.plugins.prefixed:
        return agent.plugins.root_variable
    return "~/" + posixpath.dirname(agent.references)  # a copy of the agent's folder in the home


def has_no_place(project: Project, path: str) -> bool:
    """A shipped command runs in its user's project, from where a plain relative path leads nowhere."""
    role = shipper(project, path)
    return role is not None and role.kind in (Kind.COMMAND, Kind.SUBAGENT) and not _own_folder(project, path)


def reference_pattern(project: Project, path: str) -> str:
    """Where a file's references lie, with `{}` for a name."""
    return real_place(project, join(destination(project, path).folder, "{}.md"))


def written_in(project: Project, path: str, target: str) -> str:
    """How a pointer in the file `path` spells the way to `target`."""
    place = destination(project, path)
    return join(place.written, posixpath.relpath(f"/{target}", f"/{place.folder}"))


def stays_with(project: Project, path: str, target: str) -> bool:
    """Whether `target` goes along when the package that holds `path`, if any, is installed."""
    return all(role.base in folders_down_to(target) for role in roles_of(project, path) if role.package)


def real_place(project: Project, path: str) -> str:
    """Where a file or a folder lies, or would come to lie, behind all links. Its folders need not exist."""
    if (real := project.real(path) or project.real_folder(path)) is not None:
        return real
    folder, name = posixpath.split(path)
    folder = real_place(project, folder)
    entries = project.entries(folder) if project.is_folder(folder) else None
    return join(folder, entries.links.get(name, name) if entries else name)
