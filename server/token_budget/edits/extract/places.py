"""Where extracted text goes, and under what name."""

import posixpath
import re
from collections.abc import Collection
from typing import NamedTuple

from token_budget.agents import profile, profiles
from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.errors import Refusal
from token_budget.files.paths import folded, join
from token_budget.model.shipping import shipper
from token_budget.project.file_lists import STATE_FILE
from token_budget.project.packages import calls_with_prefix
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import role_of, roles_of

MOVABLE = (*INVOKED, *MEMORY_OR_RULE)

_NUMBERING = re.compile(r"^\W*(?:(?:step|phase|stage)\s+)?[\d.]*\d[a-z]?\b", re.IGNORECASE)  # "Step 2.1b"
# "(if it fails)", "(optional)", "(a, b)"
_ASIDE = re.compile(r"\([^()]*(?:\b(?:if|when|optional|conditional|always)\b|[,/*])[^()]*\)", re.IGNORECASE)
_WORD = re.compile(r"[^\W_]+")
_FILLER = re.compile(r"an?|the|of|to|for|and|or|in|on|with|is|are|has|was|this|that|which|using|if|when|e|g")
_DEVICES = ("con", "aux", "nul", "prn", *(f"{port}{number}" for port in ("com", "lpt") for number in "0123456789¹²³"))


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
        folder = join(role.base, "references", name if role.kind is not Kind.MEMORY else "")
        return Destination(folder, folder)
    written = join(profile(role.agent).references, name)
    return Destination(join(role.base, written), written)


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


def stem_for(title: str) -> str:
    bare = _ASIDE.sub(" ", title).replace("'", "")
    words = _WORD.findall(_NUMBERING.sub("", bare).lower()) or _WORD.findall(title.lower())
    words = [word for word in words if not _FILLER.fullmatch(word)] if len(words) > 4 else words
    stem = "-".join(words[:5])[:48].strip("-") or "section"
    return stem + "-notes" if _is_reserved(stem) else stem


def free_path(project: Project, pattern: str, title: str, text: str, taken: Collection[str] = ()) -> str:
    """A path for `text`, with `{}` in `pattern` for its name. A file that holds this text already is used again."""
    stem = stem_for(title)
    for number in range(1, 10_000):
        path = pattern.replace("{}", stem + (f"-{number}" if number > 1 else ""))
        saved = project.saved_text(path) if project.real(path) == path else None
        if path not in taken and (saved == text or not _is_taken_in_any_case(project, path)):
            return path
    raise Refusal(f"{posixpath.dirname(pattern)} has no free name for {stem}.")


def _is_taken_in_any_case(project: Project, path: str) -> bool:
    folder, name = posixpath.split(path)
    real = project.real_folder(folder)
    entries = None if real is None else project.entries(real)
    names = (*entries.files, *entries.folders, *entries.links) if entries else ()
    return folded(name) in map(folded, names)


def _is_reserved(stem: str) -> bool:
    """A name that would turn the file into something else, on Windows or where letter case is ignored too."""
    memory = (name for one in profiles().values() for group in one.memory.groups for name in group)
    telling = {name.lower() for name in (*memory, "SKILL.md", "constitution.md", STATE_FILE)}
    return stem in _DEVICES or f"{stem}.md" in telling
