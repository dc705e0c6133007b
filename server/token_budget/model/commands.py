"""From a command's name as written to the command that is meant. Skills and subagents are commands here."""

import posixpath
import re
from collections.abc import Sequence
from functools import lru_cache

from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.frontmatter import text_of
from token_budget.files.paths import is_outside, join
from token_budget.project import speckit
from token_budget.project.memo import query, stable_query
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import role_of, roles_by_path

_SEPARATORS = re.compile(r"[_.:/]")


@lru_cache(maxsize=8192)
def name_key(name: str) -> str:
    """One spelling for `speckit.plan`, `speckit-plan` and `/speckit:plan`."""
    return _SEPARATORS.sub("-", name.lower().lstrip("/$").removeprefix("skill:"))


@stable_query
def _declared_name(project: Project, path: str) -> str:
    document = project.document(path)
    return text_of(document.fields, "name") if document else ""


@query
def commands_by_name(project: Project) -> dict[str, list[Role]]:
    """Each command under every name that it answers to. Full names come before short ones."""
    full: dict[str, list[Role]] = {}
    short: dict[str, list[Role]] = {}
    for roles in roles_by_path(project).values():
        if (role := roles[0]).kind in INVOKED:
            for key in _keys(project, roles):
                full.setdefault(key, []).append(role)
            if role.name.endswith(".command"):
                short.setdefault(name_key(role.name.removesuffix(".command")), []).append(role)
            if ":" in role.name:
                short.setdefault(name_key(role.name.rpartition(":")[2]), []).append(role)
    return {**short, **full}


def _keys(project: Project, roles: Sequence[Role]) -> list[str]:
    role, names = roles[0], [one.name for one in roles]
    names += [f"{one.package}:{one.name}" for one in roles if one.package]
    names += [_declared_name(project, role.path)] if role.kind is not Kind.COMMAND else []
    return list(dict.fromkeys(map(name_key, filter(None, names))))


def home_of(role: Role) -> str:
    """The package's or the agent's folder that a command belongs to."""
    if role.package or not role.agent:
        return role.base or (posixpath.dirname(role.alias) if role.kind is Kind.COMMAND and not role.agent else "")
    return join(role.base, role.alias.removeprefix(role.base).lstrip("/").partition("/")[0])


def resolve_command(
    project: Project, source: str, name: str, kinds: Sequence[Kind] = (Kind.COMMAND, Kind.SKILL)
) -> str | None:
    """The command that `source` means by a name. Each agent's copy of a command calls its own siblings."""
    candidates = [role for role in commands_by_name(project).get(name_key(name), ()) if role.kind in kinds]
    if len(candidates) > 1:
        caller = role_of(project, source)
        if (
            caller
            and caller.kind is Kind.COMMAND
            and any(one.kind is Kind.SKILL and one.base == caller.base for one in candidates)
        ):
            candidates = [one for one in candidates if one.path != source]  # it starts the skill of its own name
        candidates.sort(
            key=lambda one: (
                -_nearness(one, source, caller),
                name_key(one.name) != name_key(name),
                kinds.index(one.kind),
            )
        )
    return candidates[0].path if candidates else None


def _nearness(role: Role, source: str, caller: Role | None) -> int:
    """A command of the same package comes first, then one in the same folder, then one of the same agent."""
    shared = (
        len(
            max(
                (posixpath.commonpath([one, source]) for one in (role.alias, role.path) if not is_outside(one)),
                key=len,
                default="",
            )
        )
        if not is_outside(source)
        else 0
    )
    same_package = bool(caller and caller.package and (caller.package, caller.base) == (role.package, role.base))
    return 10_000 * same_package + 2 * shared + bool(caller and caller.agent == role.agent)


def display_name(project: Project, path: str) -> str:
    role = role_of(project, path)
    return role.name if role and role.name else path


def answers_to(project: Project, path: str, name: str) -> bool:
    """Whether a user means this command by a name, with or without its namespace."""
    own, wanted = display_name(project, path), name_key(name.rpartition(":")[2])
    return name_key(name) == name_key(own) or name_key(own.rpartition(":")[2]) in (wanted, f"speckit-{wanted}")


def speckit_rank(project: Project, path: str) -> int | None:
    """A command's position in Spec Kit's order."""
    key = name_key(display_name(project, path))
    name = key.removeprefix("speckit-")
    is_known = name in speckit.ORDER and (name != key or project.is_folder(".specify"))
    return speckit.ORDER.index(name) if is_known else None
