"""From a path or a command's name as written, to the file that is meant."""

import posixpath
import re
from collections.abc import Iterator

from token_budget.document.frontmatter import text_of
from token_budget.document.paths import PLACEHOLDER
from token_budget.project import speckit
from token_budget.project.discovery import INVOKED, Role, plugins, role_of, roles_by_path
from token_budget.project.memo import firewall, query
from token_budget.project.project import Project, is_outside, join
from token_budget.project.walk import agent_folders

# A leading variable that stands for a folder we know, such as ${CLAUDE_PLUGIN_ROOT} or {project-root}.
_KNOWN_FOLDER = re.compile(r"[$<{]+[\w-]*(?:root|skill[_-]?dir|project[_-]?dir|base[_-]?dir)[}>]*/", re.IGNORECASE)
_SEPARATORS = re.compile(r"[_.:/]")


def _bases(project: Project, path: str) -> Iterator[str]:
    """The folders against which a file's relative paths are tried, likeliest first."""
    folder, role = posixpath.dirname(path), role_of(project, path)
    parts = folder.split("/")
    base = next(("/".join(parts[:depth]) for depth, part in enumerate(parts) if part in agent_folders()), "")
    if role and role.kind in ("command", "subagent", "rule"):
        yield base
    yield folder
    if not role:
        skills = (parent for parent in _parents(folder) if project.real(join(parent, "SKILL.md")))
        yield from skills
    yield from (base, "")
    yield from (plugin.root for plugin in plugins(project) if path.startswith(plugin.root + "/"))


def _parents(folder: str) -> Iterator[str]:
    while folder := posixpath.dirname(folder).strip("/"):
        yield folder


def plain_path(written: str) -> str | None:
    """A written path without a leading known variable; None if it holds a placeholder or a glob."""
    known = _KNOWN_FOLDER.match(written)
    path = written[known.end() if known else 0 :].replace("\\", "/")
    return None if PLACEHOLDER.search(path) else path


@query
def resolve_path(project: Project, source: str, written: str) -> str | None:
    """The project file that `source` means by `written`; None if there is none."""
    if "." not in written:
        return constitution_for(project, source)
    path = plain_path(written)
    if path is None or path.startswith("~"):
        return None
    bases = list(dict.fromkeys(_bases(project, source)))
    if path.startswith("../"):
        bases.insert(0, posixpath.dirname(source))
    candidates = [join(base, path.lstrip("/")) for base in bases]
    if path.lstrip("/").lower() == "memory/constitution.md":
        candidates += [join(base, speckit.CONSTITUTION) for base in bases]
    for candidate in candidates:
        if not is_outside(candidate) and (real := project.real(candidate)):
            return real
    return constitution_for(project, source) if path.lower() == "constitution.md" else None


def constitution_for(project: Project, source: str) -> str | None:
    """What "the constitution" means in a file: the setting, Spec Kit's, or the only one there is."""
    named = [project.settings().constitution, *(join(base, speckit.CONSTITUTION) for base in _bases(project, source))]
    if real := next((real for path in named if path and (real := project.real(join(path)))), None):
        return real
    found = [path for path, roles in roles_by_path(project).items() if roles[0].kind == "constitution"]
    return found[0] if len(found) == 1 else None


def name_key(name: str) -> str:
    """One spelling for `speckit.plan`, `speckit-plan` and `/speckit:plan`."""
    return _SEPARATORS.sub("-", name.lower().lstrip("/$").removeprefix("skill:"))


@firewall
def _own_name(project: Project, path: str) -> str:
    document = project.document(path)
    return text_of(document.fields, "name") if document else ""


@query
def commands_by_name(project: Project) -> dict[str, list[Role]]:
    """Commands, skills and subagents under each name that they answer to. Full names come before short ones."""
    full: dict[str, list[Role]] = {}
    short: dict[str, list[Role]] = {}
    for path, roles in roles_by_path(project).items():
        role = roles[0]
        if role.kind in INVOKED:
            names = {role.name, f"{role.plugin}:{role.name}" if role.plugin else ""}
            names |= {other.name for other in roles} | {_own_name(project, path) if role.kind != "command" else ""}
            for name in filter(None, names):
                full.setdefault(name_key(name), []).append(role)
            if ":" in role.name:
                short.setdefault(name_key(role.name.rpartition(":")[2]), []).append(role)
    return {**short, **full}


def home_of(role: Role) -> str:
    """The plugin or agent folder that a command belongs to."""
    if role.plugin or not role.agent:
        return role.base
    return join(role.base, role.alias.removeprefix(role.base).lstrip("/").partition("/")[0])


def resolve_command(
    project: Project, source: str, name: str, *, kinds: tuple[str, ...] = ("command", "skill")
) -> str | None:
    """The command that `source` means by a name. Each agent's copy of a command calls its own siblings."""
    candidates = [role for role in commands_by_name(project).get(name_key(name), ()) if role.kind in kinds]
    caller = role_of(project, source)
    if len(candidates) > 1:
        homes = [role for role in candidates if source.startswith(home_of(role) + "/")]
        candidates = homes or [role for role in candidates if not caller or role.agent == caller.agent] or candidates
        candidates.sort(key=lambda role: kinds.index(role.kind))
    return candidates[0].path if candidates else None


def display_name(project: Project, path: str) -> str:
    role = role_of(project, path)
    return role.name if role and role.name else path
