"""Which files instruct an agent, as what, and which agents the project uses."""

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

from token_budget.agents import profiles
from token_budget.project.globs import exact, selects, translate
from token_budget.project.memo import query
from token_budget.project.project import Project, join
from token_budget.project.walk import agent_folders

INVOKED = ("command", "skill", "subagent")
STATE_FILE = "session-state.md"

# Memory files that no profile loads, or whose names are too common to be memory wherever they stand.
_ROOT_MEMORY = ("CONVENTIONS.md", ".kilocode/rules.md", ".pi/AGENTS.md", ".tabnine/AGENTS.md")
_COMMON_NAMES = ("CONTEXT.md", "agents.md", "AGENT.md")
_MODE_RULES = ".{roo,kilo,kilocode}/rules-*/**/*.md"
_SAMPLES = re.compile(r"(?:^|/)(?:tests?|__tests__|fixtures?|testdata|templates?|examples?|samples?|docs?)/")
_SUFFIX = re.compile(r"(?:\.(?:prompt|agent|chatmode))?\.(?:md|toml)$")
_PLUGIN_FOLDERS = {"skill": "skills", "command": "commands", "subagent": "agents"}


class Role(NamedTuple):
    """One way in which a file is found."""

    path: str  # its identity
    alias: str  # where it was found, which may be a link
    kind: str  # memory, rule, command, skill, subagent, constitution or state
    agent: str = ""  # empty if no agent looks here by itself
    base: str = ""  # the folder that holds the agent's folder, or the plugin's root
    name: str = ""
    plugin: str = ""
    rank: int = 0  # of the matching glob in the profile


class _Place(NamedTuple):
    agent: str
    kind: str
    rank: int
    glob: str


@cache
def _places() -> dict[str, list[_Place]]:
    """Every profile's project globs, by the name that a path must hold to match."""
    places: dict[str, list[_Place]] = {}
    for agent, profile in profiles().items():
        memory = [name for group in profile.memory.groups for name in group]
        rules = [glob for rules in profile.rules for glob in (*rules.files, *rules.ignored)]
        by_kind = {"memory": memory, **{kind: profile.listed(kind).files for kind in INVOKED}, "rule": rules}
        for kind, globs in by_kind.items():
            for rank, glob in enumerate(globs):
                first = glob.partition("/")[0]
                for name in [f".{one}" for one in first[2:-1].split(",")] if first.startswith(".{") else [first]:
                    places.setdefault(name, []).append(_Place(agent, kind, rank, glob))
    del places["~"]
    return places


def is_sample(path: str) -> bool:
    """Whether a path lies among tests, templates or documentation, where agents' files are only shown."""
    return bool(_SAMPLES.search(re.split(r"(?:^|/)\.", path)[0] + ("/" if "/." in path else "")))


def name_of(kind: str, below_folder: str) -> str:
    """What a skill, command or subagent is called, from its path below the folder of its kind."""
    if kind == "skill":
        return posixpath.basename(posixpath.dirname(below_folder))
    name = _SUFFIX.sub("", below_folder)
    return name.replace("/", ":") if kind == "command" else posixpath.basename(name)


def below_glob(glob: str, path: str) -> str:
    """The part of `path` that the wildcards of `glob` match."""
    return path.split("/", glob.partition("*")[0].count("/"))[-1]


def _placed(path: str) -> Iterator[Role]:
    parts = path.split("/")
    for depth, part in enumerate(parts):
        base, rest = "/".join(parts[:depth]), "/".join(parts[depth:])
        for agent, kind, rank, glob in _places().get(part, ()):
            if exact((glob,)).fullmatch(rest) and not (base and rest in _COMMON_NAMES):
                name = name_of(kind, below_glob(glob, rest)) if kind in INVOKED else ""
                yield Role(path, path, kind, agent, base, name, rank=rank)
        if part in agent_folders():
            return


def read_json(project: Project, path: str) -> dict[str, Any]:
    """A JSON file's object, with whole-line comments and trailing commas allowed; empty if there is none."""
    text = project.text(path) or ""
    for attempt in (text, re.sub(r",(\s*[}\]])", r"\1", re.sub(r"(?m)^[ \t]*//.*$", "", text))):
        try:
            value = json.loads(attempt)
        except (ValueError, RecursionError):
            continue
        return value if isinstance(value, dict) else {}
    return {}


def strings(value: object) -> list[str]:
    """A JSON value that may be one string or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


class Plugin(NamedTuple):
    root: str
    agent: str
    name: str
    folders: dict[str, list[str]]


@query
def plugins(project: Project) -> list[Plugin]:
    manifests = {profile.plugin_manifest: agent for agent, profile in profiles().items() if profile.plugin_manifest}
    found: dict[tuple[str, str], Plugin] = {}

    def add(root: str, agent: str, manifest: dict[str, Any]) -> None:
        name = "".join(strings(manifest.get("name"))) or posixpath.basename(root) or project.root.name
        folders = {
            kind: [join(root, place) for place in (folder, *strings(manifest.get(folder)))]
            for kind, folder in _PLUGIN_FOLDERS.items()
        }
        found.setdefault((root, agent), Plugin(root, agent, name, folders))

    files = [path for path in project.listing().files if path.endswith(".json")]
    for manifest, agent in manifests.items():
        for path in files:
            if ("/" + path).endswith("/" + manifest):
                add(path.removesuffix(manifest).rstrip("/"), agent, read_json(project, path))
    for path in files:
        if path.endswith(".claude-plugin/marketplace.json"):
            entries = read_json(project, path).get("plugins")
            for entry in entries if isinstance(entries, list) else ():
                if isinstance(entry, dict) and isinstance(entry.get("source"), str):
                    add(join(posixpath.dirname(path), "..", entry["source"]), "claude", entry)
    return [plugin for plugin in found.values() if not is_sample(plugin.root + "/")]


def _in_plugin(plugin: Plugin, files: Sequence[str]) -> Iterator[Role]:
    profile = profiles()[plugin.agent]
    for kind, places in plugin.folders.items():
        suffix = "SKILL.md" if kind == "skill" else posixpath.splitext(profile.listed(kind).files[0])[1]
        for place in dict.fromkeys(places):
            prefix = place + "/" if place else ""
            for path in files:
                if (path == place or path.startswith(prefix)) and path.endswith(suffix):
                    below = path[len(prefix) :] or posixpath.basename(path)
                    if kind != "skill" or below.count("/") <= 1:
                        name = name_of(kind, path if kind == "skill" else below)
                        yield Role(path, path, kind, plugin.agent, plugin.root, name, plugin.name, rank=99)


def _unplaced(project: Project, path: str) -> Role | None:
    """A file that is instructions by its name alone."""
    name, settings = posixpath.basename(path), project.settings()
    if name == "SKILL.md" and not _SAMPLES.search(posixpath.dirname(posixpath.dirname(path)) + "/"):
        return Role(path, path, "skill", name=name_of("skill", path) or project.root.name)
    if is_constitution(project, path):
        return Role(path, path, "constitution")
    if name in state_names(project):
        return Role(path, path, "state")
    if path in _ROOT_MEMORY or path in settings.concise_memory_files:
        return Role(path, path, "memory")
    if exact((_MODE_RULES,)).fullmatch(path):
        return Role(path, path, "rule")
    if selects(settings.include, path) and path.lower().endswith((".md", ".mdc", ".markdown", ".toml", ".txt")):
        return Role(path, path, "command", name=name_of("command", name))
    return None


def state_names(project: Project) -> tuple[str, str]:
    return STATE_FILE, posixpath.basename(project.settings().state_file) or STATE_FILE


def is_constitution(project: Project, path: str) -> bool:
    return posixpath.basename(path).lower() == "constitution.md" or path == join(project.settings().constitution)


@query
def roles(project: Project) -> list[Role]:
    """Every role of every file, excluded files too: an agent loads them whatever our settings say."""
    files, settings = project.listing().files, project.settings()
    names = {*_places(), *agent_folders(), "SKILL.md", *_ROOT_MEMORY, *settings.concise_memory_files}
    names |= {*state_names(project), posixpath.basename(settings.constitution)}
    candidates = [
        path
        for path in files
        if not names.isdisjoint(path.split("/")) or path[-15:].lower() == "constitution.md" or settings.include
    ]
    found = [role for path in candidates for role in _placed(path)]
    for plugin in plugins(project):
        found += _in_plugin(plugin, [path for path in files if path.startswith(plugin.root)])
    placed = {role.alias for role in found}
    found += [role for path in candidates if path not in placed and (role := _unplaced(project, path))]
    return [role._replace(path=project.real(role.alias) or role.alias) for role in dict.fromkeys(found)]


@query
def roles_by_path(project: Project) -> dict[str, list[Role]]:
    """The roles of each file that is not excluded, those of detected agents first."""
    detected = detected_agents(project)
    result: dict[str, list[Role]] = {}
    for role in sorted(roles(project), key=lambda role: (role.agent not in detected, not role.agent, role.rank)):
        if not project.is_excluded(role.path) and not project.is_excluded(role.alias):
            result.setdefault(role.path, []).append(role)
    return dict(sorted(result.items()))


def role_of(project: Project, path: str) -> Role | None:
    found = roles_by_path(project).get(path)
    return found[0] if found else None


def kind_of(project: Project, path: str) -> str:
    """A file's kind; `reference` for one that is only imported or read."""
    role = role_of(project, path)
    return role.kind if role else "reference"


@query
def agents_of(project: Project, path: str) -> tuple[str, ...]:
    """The detected agents that find a file by themselves; all of them for a file that none does."""
    detected = detected_agents(project)
    owners = {role.agent for role in roles_by_path(project).get(path, ())}
    return tuple(agent for agent in detected if agent in owners or not any(owners))


def _matches(globs: Sequence[str], files: Sequence[str], folders: Sequence[str], anywhere: bool) -> bool:
    for glob in globs:
        pattern = re.compile(("(?:.*/)?" if anywhere else "") + translate(glob.rstrip("/")))
        if any(map(pattern.fullmatch, folders if glob.endswith("/") else files)):
            return True
    return False


@query
def detected_agents(project: Project) -> tuple[str, ...]:
    """The agents whose behaviour the rules judge by."""
    if project.settings().agents:
        return project.settings().agents
    listing = project.listing()
    names = {sign.rpartition("/")[2] for profile in profiles().values() for sign in profile.signs}
    endings = tuple(filter(None, names))
    files = [path for path in listing.files if path.endswith(endings)]
    folders = [path for path in listing.folders if not agent_folders().isdisjoint(path.split("/")[-2:])]
    files, folders = (
        [path for path in paths if not is_sample(path) and not project.is_excluded(path)] for paths in (files, folders)
    )
    found = tuple(agent for agent, profile in profiles().items() if _matches(profile.signs, files, folders, True))
    has_agents_file = any(posixpath.basename(role.alias) == "AGENTS.md" for role in roles(project))
    return found or (("codex",) if has_agents_file else ())


@query
def agents_with_commands(project: Project) -> tuple[str, ...]:
    """The narrower detection by which the concise block's file is chosen."""
    if project.settings().agents:
        return project.settings().agents
    files, folders = ([path for path in paths if path.startswith(".")] for paths in project.listing()[:2])
    return tuple(agent for agent, profile in profiles().items() if _matches(profile.layout, files, folders, False))
