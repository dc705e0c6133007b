"""The memory and rule files that an agent picks up at its start, in its order."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from token_budget.agents.profile import Memory, Profile, Rules
from token_budget.document.document import Document
from token_budget.document.frontmatter import text_of
from token_budget.document.imports import without_block_comments
from token_budget.model.agent_settings import Setup, config_values, configured
from token_budget.project.discovery import roles, strings
from token_budget.project.globs import exact
from token_budget.project.memo import query
from token_budget.project.project import Project, is_outside, join


class Source(NamedTuple):
    path: str
    alias: str
    kind: str  # memory, rule or extra
    status: str = "always"  # or, for a rule: scoped; inert (it lacks the front matter to be used); off
    personal: bool = False
    rules: int = -1  # the index of its set in the profile


def sent_text(memory: Memory, document: Document) -> str:
    """A memory file's text after what the agent strips from it."""
    text = document.body if memory.strip_front_matter and not document.toml else document.text
    return without_block_comments(text) if memory.strip_comments else text


def folders_down_to(cwd: str) -> list[str]:
    parts = cwd.split("/") if cwd else []
    return ["/".join(parts[:depth]) for depth in range(len(parts) + 1)]


def find_outside(project: Project, folder: str, glob: str) -> list[str]:
    """Files that match a glob below a folder that is not part of the project."""
    fixed = posixpath.dirname(glob.partition("*")[0].partition("{")[0])
    top = Path(project.absolute(join(folder, fixed) + "/"))
    found = (join(fixed, path.relative_to(top).as_posix()) for path in (*top.glob("*"), *top.glob("*/**/*")))
    return [join(folder, path) for path in sorted(found) if exact((glob,)).fullmatch(path)] if fixed else []


@query
def sources(project: Project, setup: Setup) -> list[Source]:
    profile = configured(project, setup.agent)
    memory = profile.memory
    folders = [""] if memory.walk == "root" else folders_down_to(setup.cwd)
    if setup.personal and memory.walk == "filesystem":
        folders = ["/".join([".."] * up) for up in range(len(project.root.parents), 0, -1)] + folders
    found = list(_personal(project, profile)) if setup.personal else []
    own = {source.path for source in found}
    picked = _picked(project, memory, folders, own)
    for folder in reversed(folders) if memory.deepest_first else folders:
        here = [source for source in picked[folder] if posixpath.basename(source.alias) not in memory.after_rules]
        found += [*here, *_rules(project, profile, folder), *(one for one in picked[folder] if one not in here)]
    values = config_values(project, setup.agent)
    extra = exact(
        tuple(join(glob) for glob in (*strings(values.get("extra_files")), *project.settings().always_on_extra))
    )
    if values.get("extra_files") or project.settings().always_on_extra:
        matching = [*filter(extra.fullmatch, project.listing().files), *project.settings().always_on_extra]
        found += [Source(path, alias, "extra") for alias in matching if (path := project.real(alias))]
    excluded = exact(tuple(strings(values.get("excluded_files"))))
    unique: dict[str, Source] = {}
    for source in found:
        if not (excluded.fullmatch(source.alias) or excluded.fullmatch("root/" + source.alias)):
            unique.setdefault(source.path, source)
    return list(unique.values())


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


def _picked(project: Project, memory: Memory, folders: list[str], own: set[str]) -> dict[str, list[Source]]:
    by_group = [
        {folder: [one for one in _existing(project, folder, group) if one.path not in own] for folder in folders}
        for group in memory.groups
    ]
    if memory.pick == "first-group":
        for group in by_group:
            files = [source for here in group.values() for source in here]
            if any(memory.empty_counts or _has_text(project, memory, source.path) for source in files):
                return group
        return by_group[0]
    merged = {folder: [source for group in by_group for source in group[folder]] for folder in folders}
    return {folder: here[: 1 if memory.pick == "first-file" else None] for folder, here in merged.items()}


def _has_text(project: Project, memory: Memory, path: str) -> bool:
    document = project.document(path)
    return document is None or bool(sent_text(memory, document).strip())


@query
def _rule_files(project: Project, agent: str) -> dict[str, list[str]]:
    by_base: dict[str, list[str]] = {}
    for role in roles(project):
        if role.kind == "rule" and role.agent == agent:
            by_base.setdefault(role.base, []).append(role.alias)
    return by_base


def _rules(project: Project, profile: Profile, folder: str) -> list[Source]:
    found: list[Source] = []
    for index, rules in enumerate(profile.rules):
        if rules.fallback and found:
            continue
        globs = tuple(glob.removeprefix("~/") for glob in rules.files if glob.startswith("~/") == (folder == "~"))
        if folder == "~" or is_outside(folder):
            aliases = [alias for glob in globs for alias in find_outside(project, folder, glob)]
        else:
            candidates = _rule_files(project, profile.id).get(folder, ())
            aliases = [alias for alias in candidates if exact(globs).fullmatch(alias, len(folder) + bool(folder))]
        for alias in aliases:
            if (path := project.real(alias)) and (document := project.document(path)):
                found.append(Source(path, alias, "rule", rule_status(profile, rules, document), rules=index))
    return found


def rule_status(profile: Profile, rules: Rules, document: Document) -> str:
    fields = document.front_matter.as_parsed_by(profile.front_matter)
    if any(text_of(fields, key).lower() == value for key, value in rules.off_if.items()):
        return "off"
    values = [value.strip(" \"'[]").lower() for value in text_of(fields, rules.key).split(",") if value.strip()]
    if not rules.key or (not values and rules.always_without_key):
        return "always"
    matches = [value in rules.always_if for value in values]
    if values and (all(matches) if rules.always_without_key else any(matches)):
        return "always"
    return "scoped" if values or any(text_of(fields, key) for key in rules.scoped_by) else "inert"
