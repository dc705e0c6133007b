"""The files in a project's folders.

Most files have nothing to do with instructions. Each list is as narrow as its users allow, so that creating such a file
changes none that much depends on.
"""

import posixpath
from bisect import bisect_left
from itertools import chain

from token_budget.agents import agent_folders, profiles
from token_budget.files.paths import folded
from token_budget.project.memo import query, stable_query
from token_budget.project.places import KIND_BY_ENDING, SPECKIT_MANIFESTS, places_by_name
from token_budget.project.project import Project
from token_budget.project.walk import tree

STATE_FILE = "session-state.md"

_TELLING_ENDINGS = (*KIND_BY_ENDING, *SPECKIT_MANIFESTS, "constitution.md")


def names_in(project: Project, folder: str) -> frozenset[str]:
    """The files in one of the tree's folders. A link counts unless it leads to a folder."""
    real = tree(project).real[folder]
    entries = project.entries(real)
    if entries is None or not entries.links:
        return entries.files if entries else frozenset()
    return entries.files | {name for name in entries.links if not project.is_folder(posixpath.join(real, name))}


@query
def _names_by_folder(project: Project) -> dict[str, frozenset[str]]:
    if not project.single_files:
        return {folder: names_in(project, folder) for folder in tree(project).folders}
    found: dict[str, frozenset[str]] = {}
    for folder, name in map(posixpath.split, project.open_files()):
        found[folder] = found.get(folder, frozenset()) | {name}
    return found


def _paths(folder: str, names: frozenset[str]) -> list[str]:
    return [f"{folder}/{name}" for name in names] if folder else list(names)


@query
def all_files(project: Project) -> list[str]:
    return sorted(path for folder, names in _names_by_folder(project).items() for path in _paths(folder, names))


@query
def _spellings(project: Project) -> frozenset[str]:
    return frozenset().union(*_names_by_folder(project).values())


@query
def file_names(project: Project) -> frozenset[str]:
    """Folded."""
    return frozenset([name if name.isascii() and name.islower() else folded(name) for name in _spellings(project)])


@stable_query
def files_at(project: Project, place: str) -> list[str]:
    """This file, or those in and below this folder."""
    if project.single_files or not place:
        return [path for path in all_files(project) if not place or f"{path}/".startswith(f"{place}/")]
    found, (above, name) = tree(project), posixpath.split(place)
    if place not in found.real:
        return [place] if above in found.real and name in names_in(project, above) else []
    below = found.folders[bisect_left(found.folders, place + "/") : bisect_left(found.folders, place + "0")]
    return sorted(path for folder in (place, *below) for path in _paths(folder, names_in(project, folder)))


def state_names(project: Project) -> tuple[str, str]:
    return STATE_FILE, posixpath.basename(project.settings().state_file) or STATE_FILE


def memory_by_convention(project: Project) -> set[str]:
    """Files that people take for memory, whether or not an agent loads them."""
    return {*project.settings().concise_memory_files, *(profile.own_file for profile in profiles().values())}


def _telling_names(project: Project) -> set[str]:
    """Of files, in lower case."""
    known = [*places_by_name(), "SKILL.md", *state_names(project), *memory_by_convention(project)]
    known.append(project.settings().constitution)
    for profile in profiles().values():
        known += chain(profile.signs, profile.config_files, profile.hook_files, *profile.memory.groups)
    return {posixpath.basename(path).lower() for path in known}


@query
def _telling_folders(project: Project) -> set[str]:
    places = {*places_by_name(), *agent_folders()}
    return {one for one in tree(project).folders if "/." in f"/{one}" or not places.isdisjoint(one.split("/"))}


@stable_query
def telling_files(project: Project) -> list[str]:
    """The files that may mean something to an agent or a package, by their own name or a folder's, or as hidden."""
    known, whole = _telling_names(project), _telling_folders(project)
    telling = {
        name
        for name in _spellings(project)
        if (lower := name.lower()) in known or name[0] == "." or lower.endswith(_TELLING_ENDINGS)
    }
    found = []
    for folder, names in _names_by_folder(project).items():
        if chosen := names if folder in whole or project.single_files else names & telling:
            found += _paths(folder, chosen)
    return sorted(found)
