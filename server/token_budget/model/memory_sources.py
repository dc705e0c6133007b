"""The memory and rule files that an agent picks up at its start, in its order."""

import posixpath
from collections.abc import Iterator, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from token_budget.agents.profile import Kind, Matching, Memory, Profile, Rules
from token_budget.document.document import Document
from token_budget.document.frontmatter import Fields, text_of
from token_budget.document.imports import Syntax, without_block_comments
from token_budget.files.paths import folders_down_to, is_outside, join
from token_budget.model.agent_settings import Session, config_value, configured
from token_budget.model.shipping import package_roles
from token_budget.project.file_lists import all_files
from token_budget.project.globs import exact, split
from token_budget.project.memo import query, stable_query
from token_budget.project.project import Project
from token_budget.project.roles import roles, roles_of
from token_budget.project.tables import strings
from token_budget.project.walk import glob_outside


class Applies(StrEnum):
    ALWAYS = "always"
    SCOPED = "scoped"  # to some files, or when the model or the user asks
    NEVER = "never"  # it lacks the front matter that says when
    OFF = "off"


class Source(NamedTuple):
    path: str
    alias: str
    kind: Literal["memory", "rule", "extra"]
    applies: Applies = Applies.ALWAYS
    personal: bool = False
    rules: int = -1  # the index of its set in the profile
    by_hook: bool = False


def sent_text(memory: Memory, document: Document) -> str:
    """A memory file's text after what the agent strips from it."""
    text = document.body if memory.strip_front_matter and not document.toml else document.text
    return without_block_comments(text) if memory.strip_comments else text


def syntax_in(memory: Memory, alias: str) -> Syntax:
    """How the agent finds imports in a file that it has by this name."""
    return "" if exact(tuple(memory.literal_in)).fullmatch(alias) else memory.imports


@query
def sources(project: Project, session: Session) -> list[Source]:
    profile = configured(project, session.agent)
    found = list(_personal(project, profile)) if session.personal else []
    found += _from_packages(project, session)
    if not session.elsewhere:
        found += [
            *_in_folders(project, session, {one.path for one in found if one.personal}),
            *_extra(project, session),
        ]
    # An agent that goes by the text sends a link again, if its imports come out differently there.
    return _distinct(project, session, found, by_alias=profile.memory.imports_per_file)


@query
def nested_sources(project: Project, session: Session, folder: str) -> list[Source]:
    """Those of one folder below the working folder."""
    profile = configured(project, session.agent)
    memory = profile.memory
    if memory.walk == "root":
        return []
    above = [] if memory.nested_picks_afresh else folders_down_to(session.cwd)
    found = _picked(project, memory, [*above, folder], set())[folder]
    found += [*_existing(project, folder, [*memory.besides, *memory.on_the_way]), *_rules(project, profile, folder)]
    return _distinct(project, session, found, by_alias=False)


def _distinct(project: Project, session: Session, found: list[Source], *, by_alias: bool) -> list[Source]:
    """Each once, less those that the agent's settings exclude."""
    excluded = exact(tuple(strings(config_value(project, session, "excluded_files"))))
    unique: dict[str, Source] = {}
    for source in found:
        if not (excluded.fullmatch(source.alias) or excluded.fullmatch("root/" + source.alias)):
            unique.setdefault(source.alias if by_alias else source.path, source)
    return list(unique.values())


def _in_folders(project: Project, session: Session, personal: set[str]) -> Iterator[Source]:
    profile = configured(project, session.agent)
    memory = profile.memory
    folders = [""] if memory.walk == "root" else folders_down_to(session.cwd)
    if session.personal and memory.walk == "filesystem":
        folders = ["/".join([".."] * up) for up in range(len(project.location.root.parents), 0, -1)] + folders
    picked = _picked(project, memory, folders, personal)
    for folder in reversed(folders) if memory.deepest_first else folders:
        last = [source for source in picked[folder] if posixpath.basename(source.alias) in memory.after_rules]
        yield from (source for source in picked[folder] if source not in last)
        if memory.on_the_way and folder in folders[1:-1]:
            yield from _existing(project, folder, memory.on_the_way)
        else:
            yield from (*_existing(project, folder, memory.besides), *_rules(project, profile, folder), *last)


def _from_packages(project: Project, session: Session) -> Iterator[Source]:
    profile = configured(project, session.agent)
    for role in package_roles(project, session):
        if role.kind is Kind.MEMORY:
            yield Source(role.path, role.alias, "memory", personal=is_outside(role.path))
        elif role.kind is Kind.RULE and profile.rules and (document := project.document(role.path)):
            yield Source(role.path, role.alias, "rule", _applies(profile, profile.rules[0], document), rules=0)


def _extra(project: Project, session: Session) -> Iterator[Source]:
    """The files that the agent's settings add, and those that our own say a hook adds."""
    folder = posixpath.dirname(next(iter(configured(project, session.agent).config_files), ""))
    named = [join(folder, name) for name in strings(config_value(project, session, "instructions_file"))]
    named += [*_matching(project, *strings(config_value(project, session, "extra_files")))]
    named += [*_picked_by(project, session, "style", Kind.STYLE), *_main_agent(project, session)]
    yield from (Source(path, alias, "extra") for alias in named if (path := project.real(alias)))
    hooked = [*_matching(project, *project.settings().always_on_extra), *map(join, project.settings().always_on_extra)]
    yield from (Source(path, alias, "extra", by_hook=True) for alias in hooked if (path := project.real(alias)))


@stable_query
def _matching(project: Project, *globs: str) -> list[str]:
    return list(filter(exact(tuple(map(join, globs))).fullmatch, all_files(project))) if globs else []


def _main_agent(project: Project, session: Session) -> Iterator[str]:
    """The subagent that the settings run as the main one, and its own memory."""
    own_memory = configured(project, session.agent).subagents.own_memory
    for path in _picked_by(project, session, "main_agent", Kind.SUBAGENT):
        fields = project.require(path).fields
        yield path
        if memory := own_memory.get(text_of(fields, "memory")):
            yield join(memory.format(name=text_of(fields, "name")))


def _picked_by(project: Project, session: Session, setting: str, kind: Kind) -> list[str]:
    """The output style or subagent that a setting names, by its declared name or its file's."""
    if not (wanted := "".join(strings(config_value(project, session, setting))).rpartition(":")[2]):
        return []
    profile = configured(project, session.agent)
    own = (role for role in roles(project) if role.agent == session.agent and not role.package)
    paths = [role.path for role in (*own, *package_roles(project, session)) if role.kind is kind]
    globs = (profile.styles if kind is Kind.STYLE else profile.subagents.files) if session.personal else ()
    paths += [path for glob in globs if glob.startswith("~/") for path in glob_outside(project, "~", glob[2:])]
    for document in filter(None, map(project.document, paths)):
        if wanted in (text_of(document.fields, "name"), posixpath.basename(document.path).removesuffix(".md")):
            return [document.path]
    return []


def _existing(project: Project, folder: str, names: Sequence[str]) -> list[Source]:
    aliases = (join(folder, name) for name in names)
    return [Source(path, alias, "memory") for alias in aliases if (path := project.real(alias))]


def _personal(project: Project, profile: Profile) -> Iterator[Source]:
    files = _existing(project, "", profile.memory.personal)
    for source in [
        *files[: 1 if profile.memory.personal_pick == "first-file" else None],
        *_rules(project, profile, "~"),
    ]:
        yield source._replace(personal=True)


def _picked(project: Project, memory: Memory, folders: list[str], personal: set[str]) -> dict[str, list[Source]]:
    """The memory files that count in each folder."""

    def existing(folder: str, names: Sequence[str]) -> list[Source]:
        return [source for source in _existing(project, folder, names) if source.path not in personal]

    if memory.pick == "first-group":
        groups = [{folder: existing(folder, group) for folder in folders} for group in memory.groups]
        return next((group for group in groups if _hides_later_groups(project, memory, group)), groups[0])
    names = [name for group in memory.groups for name in group]
    return {folder: existing(folder, names)[: 1 if memory.pick == "first-file" else None] for folder in folders}


def _hides_later_groups(project: Project, memory: Memory, group: dict[str, list[Source]]) -> bool:
    files = (source for here in group.values() for source in here)
    return any(memory.empty_counts or _has_text(project, memory, source.path) for source in files)


def _has_text(project: Project, memory: Memory, path: str) -> bool:
    document = project.document(path)
    return document is None or bool(sent_text(memory, document).strip())


@query
def _rule_files(project: Project, agent: str) -> dict[str, list[str]]:
    by_base: dict[str, list[str]] = {}
    for role in roles(project):
        if role.kind is Kind.RULE and role.agent == agent and not role.package:
            by_base.setdefault(role.base, []).append(role.alias)
    return by_base


def _rules(project: Project, profile: Profile, folder: str) -> list[Source]:
    found: list[Source] = []
    for index, rules in enumerate(profile.rules):
        for alias in _rule_aliases(project, profile, rules, folder) if not (rules.fallback and found) else ():
            if (path := project.real(alias)) and (document := project.document(path)):
                found.append(Source(path, alias, "rule", _applies(profile, rules, document), rules=index))
    return found


def _rule_aliases(project: Project, profile: Profile, rules: Rules, folder: str) -> list[str]:
    globs = tuple(glob.removeprefix("~/") for glob in rules.files if glob.startswith("~/") == (folder == "~"))
    if is_outside(folder):
        return [alias for glob in globs for alias in glob_outside(project, folder, glob)]
    candidates = _rule_files(project, profile.id).get(folder, ())
    return [alias for alias in candidates if exact(globs).fullmatch(alias, len(folder) + bool(folder))]


def _applies(profile: Profile, rules: Rules, document: Document) -> Applies:
    fields = document.front_matter.as_parsed_by(rules.front_matter or profile.front_matter)
    if any(text_of(fields, key).lower() == value for key, value in rules.off_if.items()):
        return Applies.OFF
    written = text_of(fields, rules.key) or text_of(fields, rules.other_key)
    values = [value.strip(" \"'[]").lower() for value in written.split(",") if value.strip()]
    matches = [value in rules.always_if for value in values]
    if not rules.key or (all(matches) if rules.always_without_key else any(matches)):
        return Applies.ALWAYS
    return Applies.SCOPED if values or any(text_of(fields, key) for key in rules.scoped_by) else Applies.NEVER


def written_globs(rules: Rules, fields: Fields) -> list[str]:
    key = next((line.partition(":")[0] for line in rules.scope_header.split("\n") if "{" in line), rules.key)
    key = key if text_of(fields, key) else rules.other_key
    if isinstance(value := fields.get(key), list) and not rules.splits_lists:
        return strings(value)
    written = text_of(fields, key).removeprefix('["').removesuffix('"]')
    return list(filter(None, (glob.strip(" \"'") for glob in split(written))))


def rule_folder(project: Project, source: Source) -> str:
    """The folder to whose files a rule is confined."""
    return next((role.start for role in roles_of(project, source.path) if role.alias == source.alias), "")


def rule_globs(project: Project, agent: str, source: Source) -> tuple[str, ...]:
    """The files with which a scoped rule comes, counted from the root."""
    rules, base = configured(project, agent).rules[source.rules], rule_folder(project, source)
    globs = written_globs(rules, project.require(source.path).fields)
    return tuple(from_root(base, glob, rules.matching) for glob in globs)


def from_root(base: str, glob: str, matching: Matching) -> str:
    """A glob that is written in a folder, as it counts from the root."""
    if not base or matching == "glob":
        return glob
    bare = glob.removeprefix("!")
    name = bare.removesuffix("/**").rstrip("/") if matching == "gitignore" else bare
    return f"{'!' * (bare != glob)}{base}/{'**/' * ('/' not in name)}{bare.lstrip('/')}"
