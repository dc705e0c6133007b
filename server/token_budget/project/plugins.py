"""Packages that an agent's manifest or marketplace declares, in the project or installed for the user."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.agents import profile, profiles
from token_budget.agents.profile import Kind
from token_budget.files.paths import join
from token_budget.project.file_lists import telling_files
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.tables import Table, read_table, strings, value_at

# For each kind: its folder in a plugin, and the manifest's key that names other places.
PLACES = {
    Kind.SKILL: ("skills", "skills"),
    Kind.COMMAND: ("commands", "commands"),
    Kind.SUBAGENT: ("agents", "agents"),
    Kind.STYLE: ("output-styles", "outputStyles"),
}


class Package(NamedTuple):
    """Instructions that are written for other people's projects, and installed there as one."""

    name: str
    root: str
    agent: str  # empty if it is written for any
    places: dict[Kind, list[str]]  # folders and files
    listed_as: str = ""  # its name in a marketplace, by which settings switch it on
    names: dict[str, str] | None = None  # of its files, where the manifest gives them


def declared_plugins(project: Project) -> Iterator[Package]:
    files = [path for path in telling_files(project) if path.endswith(".json")]
    for agent, layout in ((one.id, one.plugins) for one in profiles().values() if one.plugins.manifest):
        listed = [one for root in _roots(files, layout.marketplace) for one in _in_marketplace(project, agent, root)]
        yield from listed
        unlisted = set(_roots(files, layout.manifest)) - {package.root for package in listed}
        yield from (_plugin(project, agent, root, {}) for root in sorted(unlisted))


def _roots(files: list[str], name: str) -> list[str]:
    """The folders that hold a file of this name, which may be a path."""
    return [path.removesuffix(name).rstrip("/") for path in files if name and f"/{path}".endswith(f"/{name}")]


def _in_marketplace(project: Project, agent: str, root: str) -> Iterator[Package]:
    table = read_table(project, join(root, profile(agent).plugins.marketplace))
    entries, base = table.get("plugins"), "".join(strings(value_at(table, "metadata.pluginRoot")))
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict) and isinstance(source := entry.get("source"), str):
            folder = join(root, source) if project.is_folder(join(root, source)) else join(root, base, source)
            yield _plugin(project, agent, folder, entry, is_shared=folder == root)


def _plugin(project: Project, agent: str, root: str, entry: Table, *, is_shared: bool = False) -> Package:
    """A manifest's places replace the usual folder. Entries that share a root own only the skills that they list."""
    layout = profile(agent).plugins
    manifest = read_table(project, join(root, layout.manifest))
    places: dict[Kind, list[str]] = {}
    for kind, (folder, key) in PLACES.items():
        named = [*strings(manifest.get(key)), *strings(entry.get(key))]
        keeps_folder = not named or (
            kind is Kind.SKILL and layout.keeps_skills_folder and not (is_shared and key in entry)
        )
        places[kind] = [join(root, place) for place in ([folder] if keeps_folder else []) + named]
    if layout.memory_key:
        names = strings(manifest.get(layout.memory_key)) or profile(agent).memory.groups[0]
        places[Kind.MEMORY] = [join(root, name) for name in names]
    listed_as = "".join(strings(entry.get("name")))
    own_name = "" if is_shared and "skills" in entry else "".join(strings(manifest.get("name")))
    name = own_name or listed_as or posixpath.basename(root) or project.location.root.name
    return Package(name, root, agent, places, listed_as or name)


@query
def installed_plugins(project: Project, agent: str) -> list[Package]:
    """Those in the user's home, switched on or not."""
    layout = profile(agent).plugins
    folder = project.real_folder(layout.installed_in) if layout.installed_in else None
    entries = None if folder is None else project.entries(folder)
    roots = [join(layout.installed_in, name) for name in sorted((*entries.folders, *entries.links))] if entries else []
    found = [_plugin(project, agent, root, {}) for root in roots if project.real(join(root, layout.manifest))]
    return found + [_plugin(project, agent, root, {"name": name}) for name, root in _registered(project, agent)]


def _registered(project: Project, agent: str) -> Iterator[tuple[str, str]]:
    """The name and the folder of each plugin in the agent's register that is installed for all projects, or this."""
    register = profile(agent).plugins.register
    plugins = read_table(project, register).get("plugins") if register else None
    for key, installs in plugins.items() if isinstance(plugins, dict) else ():
        for install in installs if isinstance(installs, list) else [installs]:
            fields = install if isinstance(install, dict) else {}
            is_here = all(project.location.name_of(path) == "" for path in strings(fields.get("projectPath")))
            for path in strings(fields.get("installPath")) if is_here else ():
                yield key.partition("@")[0], project.location.name_of(path)
