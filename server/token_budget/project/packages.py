"""Plugins, and the commands, skills and subagents in them."""

import posixpath
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from token_budget.agents import profiles
from token_budget.agents.profile import Kind
from token_budget.files.paths import join
from token_budget.project.memo import query
from token_budget.project.places import Role, is_sample, name_of
from token_budget.project.project import Project
from token_budget.project.tables import Table, read_table, strings
from token_budget.project.walk import tree

_FOLDERS = {Kind.SKILL: "skills", Kind.COMMAND: "commands", Kind.SUBAGENT: "agents"}


class Plugin(NamedTuple):
    root: str
    agent: str
    name: str
    folders: dict[Kind, list[str]]


@query
def plugins(project: Project) -> list[Plugin]:
    found: dict[tuple[str, str], Plugin] = {}
    for root, agent, manifest in _manifests(project):
        name = "".join(strings(manifest.get("name"))) or posixpath.basename(root) or project.location.root.name
        folders = {
            kind: [join(root, place) for place in (folder, *strings(manifest.get(folder)))]
            for kind, folder in _FOLDERS.items()
        }
        found.setdefault((root, agent), Plugin(root, agent, name, folders))
    return [plugin for plugin in found.values() if not is_sample(plugin.root + "/")]


def _manifests(project: Project) -> Iterator[tuple[str, str, Table]]:
    files = [path for path in tree(project).files if path.endswith(".json")]
    for agent, profile in profiles().items():
        for path in files if profile.plugin_manifest else ():
            if ("/" + path).endswith("/" + profile.plugin_manifest):
                yield path.removesuffix(profile.plugin_manifest).rstrip("/"), agent, read_table(project, path)
    for path in files:
        entries = read_table(project, path).get("plugins") if path.endswith(".claude-plugin/marketplace.json") else None
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict) and isinstance(entry.get("source"), str):
                yield join(posixpath.dirname(path), "..", entry["source"]), "claude", entry


def roles_in(plugin: Plugin, files: Sequence[str]) -> Iterator[Role]:
    for kind, places in plugin.folders.items():
        globs = profiles()[plugin.agent].listed(kind).files
        suffix = "SKILL.md" if kind is Kind.SKILL else posixpath.splitext(globs[0])[1]
        for place in dict.fromkeys(places):
            prefix = place + "/" if place else ""
            for path in (path for path in files if path.endswith(suffix) and (path + "/").startswith(prefix)):
                below = path[len(prefix) :] or posixpath.basename(path)
                if kind is not Kind.SKILL or below.count("/") <= 1:
                    name = name_of(kind, path if kind is Kind.SKILL else below)
                    yield Role(path, path, kind, plugin.agent, plugin.root, name, plugin.name, rank=99)
