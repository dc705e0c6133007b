"""The always-on listing of skills, commands, subagents and rules that the model may ask for."""

import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import NamedTuple

from token_budget.agents.profile import Kind, Listed, Profile
from token_budget.document.document import Document
from token_budget.document.encoding import without_undecoded
from token_budget.document.frontmatter import Fields, is_true, text_of
from token_budget.errors import unknown
from token_budget.files.paths import folders_down_to, is_outside, join
from token_budget.model.agent_settings import Session, config_table, config_value, configured
from token_budget.model.commands import name_key
from token_budget.model.memory import SentText
from token_budget.model.memory_sources import Applies, sources, written_globs
from token_budget.model.shipping import package_roles
from token_budget.project.globs import split
from token_budget.project.memo import query, stable_query
from token_budget.project.packages import calls_with_prefix
from token_budget.project.places import Role, below_glob, name_of
from token_budget.project.project import Project
from token_budget.project.roles import roles
from token_budget.project.tables import strings
from token_budget.project.walk import files_below, glob_outside

_FIRST_LINE = re.compile(r"\s*(?:#+[ \t]+)?(.*)")  # "Plan" in "# Plan"
_BODY_DESCRIPTION = 100
_PROSE_LINE = re.compile(r"^[ \t]*([^#\s].*)", re.MULTILINE)  # any but a blank line or "# Plan"
_PROSE_LINES = 3
# "name: 2024", "name: true" or "argument-hint: [file]". The group has the key.
_NOT_TEXT = re.compile(r"^([\w-]+): +(?:[-+]?\d+(?:\.\d+)?|true|false|null|~|\[.*\]|\{.*\}) *$", re.MULTILINE)


class Entry(NamedTuple):
    role: Role
    name: str
    text: str  # empty if the model is not told of it
    description_chars: int  # before any cut
    globs: tuple[str, ...] = ()  # if it has any, it is listed only once the agent works on such a file


class Listing(NamedTuple):
    sent: list[SentText]
    budgeted: list[Entry]  # the entries that share the agent's listing budget, at full length


@query
def available(project: Project, session: Session) -> list[Entry]:
    """Every skill, command and subagent that the agent offers, one for each name."""
    profile = configured(project, session.agent)
    found: dict[object, Entry] = {}
    states = config_table(project, session, "skill_states")
    for kind in (Kind.SKILL, Kind.COMMAND, Kind.SUBAGENT):
        for role in _roles(project, session, kind):
            if entry := _as_switched(_entry(project, role), states):
                entry = entry._replace(text="", description_chars=0) if entry.globs else entry
                key = role.path if profile.listed(kind).keeps_namesakes else (kind is Kind.SUBAGENT, entry.name)
                found.setdefault(key, entry)
    return list(found.values())


def listed_later(project: Project, session: Session) -> Iterator[Entry]:
    """The skills that are listed with certain files: those with globs, and those of the folders below."""
    if not configured(project, session.agent).skills.nested_on_demand:
        return
    states = config_table(project, session, "skill_states")
    own = (
        role for role in roles(project) if (role.agent, role.kind) == (session.agent, Kind.SKILL) and not role.package
    )
    below = [role for role in own if session.cwd in folders_down_to(role.base)[:-1]]
    for role in (*(entry.role for entry in available(project, session) if entry.globs), *below):
        if (entry := _as_switched(_entry(project, role), states)) and entry.text:
            yield entry


def _as_switched(entry: Entry | None, states: dict[str, object]) -> Entry | None:
    """The last setting that matches a skill's name holds."""
    if entry is None or entry.role.kind is Kind.SUBAGENT:
        return entry
    state = next((state for name, state in reversed(states.items()) if fnmatchcase(entry.name, name)), None)
    if state == "name-only" and entry.text:
        return entry._replace(text=f"- {entry.name}\n", description_chars=0)
    if state == "user-invocable-only":
        return entry._replace(text="", description_chars=0)
    return None if state in ("off", "deny") else entry


def find_entry(project: Project, session: Session, name: str) -> Entry:
    entries, key = available(project, session), name_key(name)
    exact = [entry for entry in entries if key in (name_key(entry.name), name_key(entry.role.name))]
    short = [one for one in entries if key == name_key(one.name.rpartition(":")[2]).removeprefix("speckit-")]
    if not exact and not short:
        raise unknown(
            f"command of {configured(project, session.agent).name}", name, sorted(one.name for one in entries)
        )
    return (exact or short)[0]


def _roles(project: Project, session: Session, kind: Kind) -> list[Role]:
    listed = configured(project, session.agent).listed(kind)
    reachable = folders_down_to(session.cwd)

    def in_reach(role: Role) -> bool:
        folder = role.alias.removeprefix(role.base).lstrip("/").partition("/")[0]
        return not role.package and role.base in (reachable[-1:] if folder in listed.cwd_only else reachable)

    found = [role for role in package_roles(project, session) if role.kind is kind]
    if not session.elsewhere:
        found += [
            role for role in roles(project) if (role.agent, role.kind) == (session.agent, kind) and in_reach(role)
        ]
        found += _in_further_folders(project, session) if kind is Kind.SKILL else ()
    if session.personal:
        found += _personal_roles(project, session.agent, kind)
    if listed.ends_search:
        folders = {posixpath.dirname(role.alias) for role in found}
        found = [role for role in found if folders.isdisjoint(folders_down_to(role.alias)[:-2])]
    return sorted(found, key=lambda role: (role.rank, -len(role.base), role.alias))


def _in_further_folders(project: Project, session: Session) -> Iterator[Role]:
    for folder in map(join, strings(config_value(project, session, "skill_folders"))):
        for alias in files_below(project, folder) if session.personal or not is_outside(folder) else ():
            if alias.endswith("/SKILL.md"):
                yield Role(
                    project.real(alias) or alias, alias, Kind.SKILL, session.agent, name=name_of(Kind.SKILL, alias)
                )


def _personal_roles(project: Project, agent: str, kind: Kind) -> Iterator[Role]:
    for rank, glob in enumerate(configured(project, agent).listed(kind).files):
        for alias in glob_outside(project, "~", glob[2:]) if glob.startswith("~/") else ():
            name = name_of(kind, below_glob(glob, alias))
            yield Role(project.real(alias) or alias, alias, kind, agent, "~", name, rank=rank)


@stable_query
def _entry(project: Project, role: Role) -> Entry | None:
    profile, document = configured(project, role.agent), project.document(role.path)
    if document is None:
        return None
    listed = profile.listed(role.kind)
    if why_dropped(project, role):
        return None
    fields = _fields(profile, document)
    name, shown = _names(role, listed, fields, f"{role.package}:" if calls_with_prefix(project, role) else "")
    is_hidden = is_true(fields, listed.hidden_by)
    is_off = any(text_of(fields, key).lower() == value for key, value in listed.hidden_if.items())
    if not listed.entry or is_hidden or is_off or _is_hidden_by_file(project, listed, role):
        return Entry(role, name, "", 0)
    whole = _description(listed, fields, document)
    most = profile.limits.description_chars if role.kind is not Kind.SUBAGENT else 0
    description = whole[: most - 1] + "…" if 0 < most < len(whole) else whole
    tools = text_of(fields, "tools") or "All tools"
    text = listed.entry.format(name=shown, description=description, path=without_undecoded(role.alias), tools=tools)
    return Entry(role, name, text + "\n", len(whole), tuple(split(text_of(fields, listed.scoped_by))))


def _fields(profile: Profile, document: Document) -> Fields:
    return document.fields if document.toml else document.front_matter.as_parsed_by(profile.front_matter)


@stable_query
def why_dropped(project: Project, role: Role) -> str:
    """What an agent misses in a file that it finds, as in "a description"; empty if it offers the file."""
    profile, document = configured(project, role.agent), project.require(role.path)
    listed, fields = profile.listed(role.kind), _fields(profile, document)
    if missing := next((key for key in listed.needs if not text_of(fields, key)), None):
        return "front matter that is valid YAML" if text_of(document.fields, missing) else f"a {missing}"
    if listed.needs_front_matter and not fields and (document.fields or listed.needs_front_matter == "always"):
        return "front matter that is valid YAML"
    typed = _NOT_TEXT.findall(document.front_matter.source) if listed.needs_text else ()
    if key := next((key for key in listed.needs_text if key in typed), None):
        return f"quotes around its {key}"
    if listed.name_pattern and not re.fullmatch(listed.name_pattern, text_of(fields, "name") or role.name):
        return "a short name of ASCII letters, digits and hyphens"
    if 0 < listed.longest_description < len(text_of(fields, "description")):
        return f"a description of at most {listed.longest_description:,} characters"
    if listed.name_is_folder and text_of(fields, "name") != role.name:
        return f"the name “{role.name}”, like its folder"
    return ""


def _names(role: Role, listed: Listed, fields: Fields, prefix: str) -> tuple[str, str]:
    """The name by which it is invoked, and how the listing shows that."""
    declared = text_of(fields, "name") if role.kind is not Kind.COMMAND else ""
    name = role.name if listed.named_by_folder else declared or role.name
    shown = f"{name} ({declared})" if declared and declared != name else name
    return prefix + name, prefix + shown


def _description(listed: Listed, fields: Fields, document: Document) -> str:
    parts = [text_of(fields, key) for key in listed.describe_with]
    if not parts[0] and listed.describe_from_body == "first-lines":
        lines = islice(_PROSE_LINE.finditer(document.body), _PROSE_LINES)
        parts[0] = " ".join(line[1].rstrip() for line in lines)[: listed.longest_description]
    elif not parts[0] and listed.describe_from_body and (first := _FIRST_LINE.match(document.body)):
        parts[0] = first[1] if len(first[1]) <= _BODY_DESCRIPTION else first[1][: _BODY_DESCRIPTION - 3] + "..."
    return " - ".join(filter(None, parts))


def _is_hidden_by_file(project: Project, listed: Listed, role: Role) -> bool:
    if not listed.hidden_by_file:
        return False
    beside, pattern = listed.hidden_by_file
    return bool(re.search(pattern, project.text(join(posixpath.dirname(role.path), beside)) or ""))


@query
def listing(project: Project, session: Session) -> Listing:
    entries = [entry for entry in available(project, session) if entry.text]
    budgeted = [entry for entry in entries if entry.role.kind is not Kind.SUBAGENT]
    profile = configured(project, session.agent)
    bare = (
        _past_first_misfit(budgeted, profile)
        if profile.limits.names_chars
        else _past_budget(budgeted, profile.limits.listing_chars)
    )
    sent = [SentText(entry.role.path, "listing", bare.get(entry, entry.text), name=entry.name) for entry in entries]
    return Listing([*(one for one in sent if one.text), *_listed_rules(project, session)], budgeted)


def _past_budget(entries: list[Entry], budget: int) -> dict[Entry, str]:
    """The entries that keep only their name, with the text that is sent for them."""
    bare = {entry: f"- {entry.name}\n" for entry in entries} if budget else {}
    room = budget - sum(map(len, bare.values()))
    for entry, text in list(bare.items()):
        if len(entry.text) - len(text) <= room:
            room -= len(entry.text) - len(bare.pop(entry))
    return bare


def _past_first_misfit(entries: list[Entry], profile: Profile) -> dict[Entry, str]:
    """The same, where the listing goes by name until it is full: skills, the agent's own, then commands."""
    bare, used, names = {}, 0, 0
    for entry in sorted(entries, key=lambda entry: (entry.role.kind is Kind.COMMAND, entry.name)):
        used += len(entry.text)
        if 0 < profile.limits.listing_chars < used + profile.built_in_listing_chars * (entry.role.kind is Kind.COMMAND):
            names += len(text := f"{entry.name}, ")
            bare[entry] = text if names <= profile.limits.names_chars else ""
    return bare


def _listed_rules(project: Project, session: Session) -> Iterator[SentText]:
    for source in sources(project, session):
        if source.applies in (Applies.SCOPED, Applies.NEVER) and (document := project.document(source.path)):
            rules, fields = configured(project, session.agent).rules[source.rules], document.fields
            is_wanted = not rules.listed_with or text_of(fields, rules.listed_with)
            if rules.entry and is_wanted and not text_of(fields, rules.unlisted_with):
                path, globs = without_undecoded(source.alias), ", ".join(written_globs(rules, fields))
                text = rules.entry.format(path=path, description=text_of(fields, "description"), globs=globs)
                yield SentText(source.path, "listing", text + "\n", name=posixpath.basename(source.alias))
