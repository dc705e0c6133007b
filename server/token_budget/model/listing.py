"""The always-on listing of skills, commands, subagents and rules that the model may ask for."""

import posixpath
import re
from typing import NamedTuple

from token_budget.agents.profile import Listed
from token_budget.document.frontmatter import is_true, text_of
from token_budget.model.agent_settings import Setup, configured
from token_budget.model.memory import Load
from token_budget.model.memory_files import find_outside, folders_down_to, sources
from token_budget.project.discovery import Role, below_glob, name_of, roles
from token_budget.project.memo import firewall, query
from token_budget.project.project import Project, join

_FIRST_LINE = re.compile(r"\s*(?:#+[ \t]+)?(.*)")
_BODY_DESCRIPTION = 100


class Entry(NamedTuple):
    role: Role
    name: str
    text: str  # empty if the model is not told of it
    description_chars: int  # before any cut


class Listing(NamedTuple):
    loads: list[Load]
    budgeted: list[Entry]  # the entries that share the agent's listing budget, at full length


@query
def available(project: Project, setup: Setup) -> list[Entry]:
    """Every skill, command and subagent that the agent offers, one for each name."""
    profile = configured(project, setup.agent)
    found: dict[object, Entry] = {}
    for kind in ("skill", "command", "subagent"):
        listed = profile.listed(kind)
        for role in _roles(project, setup, kind):
            if entry := _entry(project, role):
                key = role.path if listed.keeps_namesakes else (kind == "subagent", entry.name)
                found.setdefault(key, entry)
    return list(found.values())


def _roles(project: Project, setup: Setup, kind: str) -> list[Role]:
    listed = configured(project, setup.agent).listed(kind)
    reachable = folders_down_to(setup.cwd)

    def in_reach(role: Role) -> bool:
        folder = role.alias.removeprefix(role.base).lstrip("/").partition("/")[0]
        return bool(role.plugin) or role.base in (reachable[-1:] if folder in listed.cwd_only else reachable)

    found = [role for role in roles(project) if (role.agent, role.kind) == (setup.agent, kind) and in_reach(role)]
    for rank, glob in enumerate(listed.files):
        if setup.personal and glob.startswith("~/"):
            for alias in find_outside(project, "~", glob[2:]):
                name = name_of(kind, below_glob(glob, alias))
                found.append(Role(project.real(alias) or alias, alias, kind, setup.agent, "~", name, rank=rank))
    return sorted(found, key=lambda role: (role.rank, -len(role.base), role.alias))


@firewall
def _entry(project: Project, role: Role) -> Entry | None:
    profile, document = configured(project, role.agent), project.document(role.path)
    if document is None:
        return None
    listed = profile.listed(role.kind)
    fields = document.fields if document.toml else document.front_matter.as_parsed_by(profile.front_matter)
    if not all(text_of(fields, key) for key in listed.needs):
        return None
    own_name = text_of(fields, "name") if role.kind != "command" else ""
    name = role.name if listed.named_by_folder else own_name or role.name
    shown = f"{name} ({own_name})" if own_name and own_name != name else name
    if role.plugin:
        name, shown = f"{role.plugin}:{name}", f"{role.plugin}:{shown}"
    parts = [text_of(fields, key) for key in listed.describe_with]
    if not parts[0] and listed.describe_from_body and (first := _FIRST_LINE.match(document.body)):
        parts[0] = first[1] if len(first[1]) <= _BODY_DESCRIPTION else first[1][: _BODY_DESCRIPTION - 3] + "..."
    description = full = " - ".join(filter(None, parts))
    most = profile.limits.description_chars if role.kind != "subagent" else 0
    if 0 < most < len(description):
        description = description[: most - 1] + "…"
    if is_true(fields, listed.hidden_by) or _is_hidden_by_file(project, listed, role):
        return Entry(role, name, "", 0)
    tools = text_of(fields, "tools") or "All tools"
    text = listed.entry.format(name=shown, description=description, path=role.alias, tools=tools)
    return Entry(role, name, text and text + "\n", len(full))


def _is_hidden_by_file(project: Project, listed: Listed, role: Role) -> bool:
    if not listed.hidden_by_file:
        return False
    beside, pattern = listed.hidden_by_file
    return bool(re.search(pattern, project.text(join(posixpath.dirname(role.path), beside)) or ""))


@query
def listing(project: Project, setup: Setup) -> Listing:
    profile = configured(project, setup.agent)
    entries = [entry for entry in available(project, setup) if entry.text]
    budgeted = [entry for entry in entries if entry.role.kind != "subagent"]
    # Past the budget, entries keep their names and lose their descriptions.
    bare = {entry: f"- {entry.name}\n" for entry in budgeted}
    room = profile.limits.listing_chars - sum(map(len, bare.values()))
    loads = []
    for entry in entries:
        text = entry.text
        if profile.limits.listing_chars and entry in bare:
            if len(text) - len(bare[entry]) <= room:
                room -= len(text) - len(bare[entry])
            else:
                text = bare[entry]
        loads.append(Load(entry.role.path, "listing", text, name=entry.name))
    for source in sources(project, setup):
        if source.status in ("scoped", "inert") and (document := project.document(source.path)):
            rules, fields = profile.rules[source.rules], document.fields
            wanted = not rules.listed_with or text_of(fields, rules.listed_with)
            if rules.entry and wanted and not text_of(fields, rules.unlisted_with):
                text = rules.entry.format(path=source.alias, description=text_of(fields, "description"))
                loads.append(Load(source.path, "listing", text + "\n", name=posixpath.basename(source.alias)))
    return Listing(loads, budgeted)
