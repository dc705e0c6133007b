"""What a repository ships for other people's projects: plugins, Spec Kit's sources, and catalogues."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from token_budget.agents import agent_folders, profile
from token_budget.agents.profile import Kind
from token_budget.document.frontmatter import FrontMatter, Value, text_of
from token_budget.files.paths import join
from token_budget.project import speckit
from token_budget.project.file_lists import files_at, names_in, telling_files
from token_budget.project.memo import query, stable_query
from token_budget.project.places import (
    KIND_BY_ENDING,
    SAMPLES,
    SPECKIT_MANIFESTS,
    Role,
    is_for_people,
    is_sample,
    name_of,
)
from token_budget.project.plugins import PLACES, Package, declared_plugins
from token_budget.project.project import Project
from token_budget.project.walk import tree

_SPECKIT_COMMANDS = "templates/commands"
# "cli/templates/skills", "templates/claude/commands". The groups are the package, and what lies above "templates".
_TO_INSTALL = re.compile(r"(((?:[^./][^/]*/)*)templates(?:/\w[^/]*){0,2})/(?:skills|commands)")
_INSTALLER = re.compile(r"(?:install|setup)[^/]*\.(?:sh|ps1|[mc]?js|py)$")  # "scripts/project-install.sh"
_LAST_RANK = 99  # a project's own command wins over a package's
_PROBED = 5  # files of a folder, to tell whether it holds commands


@query
def declared_packages(project: Project) -> list[Package]:
    """All but the catalogues, which are whatever these and the agents leave over."""
    found = [*declared_plugins(project), *_speckit_sources(project)]
    found = [package for package in found if not is_sample(package.root + "/")]
    if not any(package.root == "" for package in found):
        found += _at_root(project)
    found += _to_install(project)
    return list({(package.name, package.root, package.agent): package for package in found}.values())


def _speckit_sources(project: Project) -> Iterator[Package]:
    """Its own command templates, and extensions and presets that are not installed here."""
    if paths := files_at(project, _SPECKIT_COMMANDS):
        prefix = "speckit." if f"{_SPECKIT_COMMANDS}/specify.md" in paths else ""
        paths = [path for path in paths if prefix or _is_a_command(project, path)]
        names = {path: prefix + name_of(Kind.COMMAND, path.removeprefix(_SPECKIT_COMMANDS + "/")) for path in paths}
        yield Package(prefix.rstrip(".") or "templates", "", "", {Kind.COMMAND: paths}, names=names)
    for path in telling_files(project):
        if path.endswith(SPECKIT_MANIFESTS) and ".specify/" not in path:
            yield from _speckit_addition(project, path)


def _speckit_addition(project: Project, manifest: str) -> Iterator[Package]:
    root, fields = posixpath.dirname(manifest), FrontMatter(f"---\n{project.text(manifest) or ''}\n---\n").fields
    provides = _table(fields.get("provides"))
    entries = [*_tables(provides.get("commands")), *_tables(provides.get("templates"))]
    commands = [entry for entry in entries if text_of(entry, "type") in ("", "command") and text_of(entry, "file")]
    if names := {join(root, text_of(entry, "file")): text_of(entry, "name") for entry in commands}:
        name = text_of(_table(fields.get("extension") or fields.get("preset")), "id")
        yield Package(name or _name_of_folder(project, root), root, "", {Kind.COMMAND: list(names)}, names=names)


def _is_a_command(project: Project, template: str) -> bool:
    """As opposed to a guide to writing one."""
    return name_of(Kind.COMMAND, posixpath.basename(template)) in speckit.ORDER or _is_described(project, template)


def _to_install(project: Project) -> Iterator[Package]:
    """Templates that are laid out like an agent's own folder, for an installer to copy."""
    for folder in tree(project).folders:
        found = _TO_INSTALL.fullmatch(folder) if "templates/" in folder and folder != _SPECKIT_COMMANDS else None
        if found and not is_sample(found[2]) and (folder.endswith("/skills") or _has_described(project, folder)):
            places = {kind: [join(found[1], place)] for kind, (place, _) in PLACES.items()}
            if places[Kind.COMMAND] == [_SPECKIT_COMMANDS]:
                del places[Kind.COMMAND]  # a package already
            yield Package(found[1], found[1], "", places)


def _table(value: object) -> dict[str, Value]:
    return value if isinstance(value, dict) else {}


def _tables(value: object) -> list[dict[str, Value]]:
    return list(map(_table, value)) if isinstance(value, list) else []


def _at_root(project: Project) -> Iterator[Package]:
    """A copy of `~/.claude`, or folders of commands and subagents with no manifest."""
    name = _name_of_folder(project, "")
    places = {kind: [folder] for kind, (folder, _) in PLACES.items() if files_at(project, folder)}
    if places and project.real("settings.json") and project.real("CLAUDE.md"):
        memory = {Kind.MEMORY: ["CLAUDE.md"], Kind.RULE: ["rules"]}
        yield Package(name, "", "claude", places | memory, names={})
        return
    places[Kind.COMMAND] = [folder for folder in ("commands", "prompts") if files_at(project, folder)][:1] or [
        "commands"
    ]
    described = {
        kind: folders
        for kind, folders in places.items()
        if kind is not Kind.SKILL and (_has_described(project, folders[0]) or _is_installed(project, folders[0]))
    }
    if described:
        yield Package(name, "", "", described | {Kind.SKILL: ["skills"]})


def _has_described(project: Project, folder: str) -> bool:
    paths = islice((path for path in files_at(project, folder) if path.endswith(".md")), _PROBED)
    return any(_is_described(project, path) for path in paths)


def _is_installed(project: Project, folder: str) -> bool:
    """Whether an installer names an agent's folder of the same name, such as `.claude/commands`."""
    if not any(path.endswith(".md") for path in files_at(project, folder)):
        return False
    scripts = (
        join(at, name) for at in ("", "scripts", "bin") if at in tree(project).real for name in names_in(project, at)
    )
    texts = (project.text(path) or "" for path in scripts if _INSTALLER.search(path))
    return any(f"{own}/{folder}" in text for text in texts for own in agent_folders())


@stable_query
def _is_described(project: Project, path: str) -> bool:
    document = project.document(path)
    return document is not None and "description" in document.fields


def _name_of_folder(project: Project, folder: str) -> str:
    return posixpath.basename(folder) or project.location.root.name


def roles_in(package: Package, files_in: Callable[[str], Iterable[str]]) -> Iterator[Role]:
    for kind, places in package.places.items():
        for place in dict.fromkeys(places):
            for path in files_in(place):
                below = path[len(place) :].lstrip("/") or posixpath.basename(path)
                if _is_of_kind(package, kind, below):
                    name = (package.names or {}).get(path) or name_of(kind, path if kind is Kind.SKILL else below)
                    name = name if kind in PLACES else ""
                    yield Role(path, path, kind, package.agent, package.root, name, package.name, _LAST_RANK)


def _is_of_kind(package: Package, kind: Kind, below: str) -> bool:
    if kind is Kind.SKILL:
        return posixpath.basename(below) == "SKILL.md" and (below.count("/") <= 1 or not package.agent)
    if not package.agent:
        return below.endswith(".md") and not is_for_people(below) and "/references/" not in f"/{below}"
    globs = profile(package.agent).listed(kind).files if kind in (Kind.COMMAND, Kind.SUBAGENT) else [".md"]
    return any(below.endswith(glob[glob.rindex(".") :]) for glob in globs)


def role_in_catalogue(project: Project, path: str) -> Role | None:
    """For a file whose name says what it is. The top folder that holds it is its package."""
    name, folder = posixpath.basename(path), posixpath.dirname(path)
    kind = next((kind for ending, kind in KIND_BY_ENDING.items() if name.endswith(ending)), None)
    if name == "SKILL.md":
        kind, name, folder = Kind.SKILL, path, posixpath.dirname(folder)
    if kind is None or SAMPLES.search(folder + "/"):
        return None
    owners = (one for one in declared_packages(project) if one.root and path.startswith(one.root + "/"))
    root, package = next(((one.root, one.name) for one in owners), ("", ""))
    if kind is Kind.SKILL and declared_packages(project) and not package and "/" in folder and "skill" not in folder:
        return None  # a copy that is kept for some other purpose, far from what is shipped
    top = folder.partition("/")[0]
    if not package and top.startswith("."):  # some tool's own files, which nobody installs from here
        return Role(path, path, kind, base=top, name=name_of(kind, name))
    package = package or _name_of_folder(project, top)
    return Role(path, path, kind, "", root, name_of(kind, name) or package, package, _LAST_RANK)


def calls_with_prefix(project: Project, role: Role) -> bool:
    """Whether a command is called `plugin:name`."""
    if not role.package or not role.agent or not profile(role.agent).plugins.prefixed:
        return False
    return role.package not in _without_manifest(project)


@query
def _without_manifest(project: Project) -> set[str]:
    return {package.name for package in declared_packages(project) if package.agent and not package.listed_as}
