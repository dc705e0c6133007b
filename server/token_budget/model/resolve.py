"""From a path as written to the file that is meant. Nothing else in the product decides that.

An agent's program is strict: it counts an import from the file's folder, and an attachment from where it was started.
A model that is told to read a file looks around for it.
"""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache

from token_budget.agents import agent_folders
from token_budget.agents.profile import MEMORY_OR_RULE, Kind
from token_budget.document.paths import PLACEHOLDER
from token_budget.files.paths import folded, folders_down_to, is_outside, join
from token_budget.model.shipping import shipper
from token_budget.project import speckit
from token_budget.project.file_lists import file_names, files_at, names_in
from token_budget.project.globs import exact
from token_budget.project.memo import query, stable_query
from token_budget.project.packages import declared_packages
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution, kind_of, roles_by_path, roles_of
from token_budget.project.walk import files_below, tree

# A leading variable for a folder that we know: `${CLAUDE_PLUGIN_ROOT}/`, `{project-root}/`, `<skill_dir>/`.
_KNOWN_FOLDER = re.compile(r"[$<{]+[\w-]*(?:root|skill[_-]?dir|project[_-]?dir|base[_-]?dir)[}>]*/", re.IGNORECASE)
_INSTALLED = re.compile(r"(?:~|\$HOME|\$\{HOME\})/\.[\w-]+/")  # `~/.claude/`
_IN_AGENTS_FOLDER = re.compile(r"(?:\./)?(\.[\w-]+)/")  # `.claude/`
_CHOICE = re.compile(r"\$?\{+[\w -]+\}+|<[\w -]+>|\[[\w -]+\]|\$\w+")  # `{name}`, `<topic>`, `[mode]`, `$1`


def import_path(importer: str, written: str) -> str:
    """Where an agent's program looks for an import."""
    return written if written.startswith("~/") else join(posixpath.dirname(importer), written)


def resolve_import(project: Project, importer: str, written: str) -> str | None:
    return project.real(import_path(importer, written))


def resolve_attachment(project: Project, cwd: str, written: str, *, folders: bool = False) -> list[str]:
    """The project's files that a program attaches to a command: one, or with `folders` all in a folder."""
    path = join(cwd, written)
    if is_outside(path):
        return []
    if folders and project.is_folder(path):
        return list(filter(None, map(project.real, files_at(project, path)))) if path else []
    return [real] if (real := project.real(path)) else []


@query
def resolve_read(project: Project, source: str, written: str) -> str | None:
    """The project's file that a model finds when `source` tells it to read `written`."""
    if "." not in written:
        return constitution_for(project, source)
    if found := locate_read(project, source, written):
        return project.real(found)
    path = (plain_path(written) or "").lower()
    is_users = path.endswith("/constitution.md") and shipper(project, source)
    return constitution_for(project, source) if path == "constitution.md" or is_users else None


def resolve_pattern(project: Project, source: str, written: str) -> list[str]:
    """The files among which a router picks, as in `flows/{name}.md`. They lie in its own skill or agent's folder."""
    known = _KNOWN_FOLDER.match(written)
    glob = _CHOICE.sub("*", written[known.end() if known else 0 :].removeprefix("./"))
    if glob.count("*") != 1 or glob.startswith("*") or PLACEHOLDER.search(glob.replace("*", "")):
        return []
    for pattern in (join(base, glob) for base in _bases(project, source)):
        folder = posixpath.dirname(pattern.partition("*")[0])
        if not is_outside(folder) and lies_among_instructions(project, folder):
            matches = filter(exact((pattern,)).fullmatch, files_below(project, folder, 2))
            if found := [real for path in matches if (real := project.real(path)) and real != source]:
                return found
    return []


@query
def lies_among_instructions(project: Project, path: str) -> bool:
    """Whether a file or a folder lies in a skill, a package or an agent's own folder."""
    in_skill = any(roles_of(project, join(above, "SKILL.md")) for above in folders_down_to(path))
    in_package = any(one.root and path.startswith(one.root + "/") for one in declared_packages(project))
    return in_skill or in_package or not (agent_folders() - {".specify"}).isdisjoint(path.split("/"))


def is_installed(written: str) -> bool:
    """Whether a path leads into an agent's folder in the home, where a package puts its instructions."""
    return bool(_INSTALLED.match(written))


def locate_read(project: Project, source: str, written: str) -> str | None:
    """The path by which the model gets there, which may lead through a link."""
    path = plain_path(written)
    if installed := _INSTALLED.match(written):
        return _in_own_package(project, source, written[installed.end() :])
    if path is None or path.startswith("~") or written == "SKILL.md":
        return None
    bases = [*([posixpath.dirname(source)] if path.startswith("../") else []), *_bases(project, source)]
    names = [path.lstrip("/")]
    names += _by_end_of_name(project).get(path, ())
    if names[0].lower() == "memory/constitution.md":
        names.append(speckit.CONSTITUTION)
    candidates = (join(base, name) for name in names for base in bases)
    found = next((one for one in candidates if not is_outside(one) and project.real(one)), None)
    if found is None and (installed := _IN_AGENTS_FOLDER.match(path)) and installed[1] in agent_folders():
        return _in_own_package(project, source, path[installed.end() :])
    if found and "/" not in written and kind_of(project, found) is Kind.COMMAND:
        return None  # the plan.md that the command `plan` makes, and not that command
    is_anchored = path != written or path.startswith(("./", "../"))
    return None if found and _means_a_file_where_installed(project, source, found, is_anchored=is_anchored) else found


@stable_query
def _by_end_of_name(project: Project) -> dict[str, list[str]]:
    """A path in a text is seen only from its last space on: "My notes/a.md" as "notes/a.md"."""
    found: dict[str, list[str]] = {}
    folders = (folder for folder in tree(project).folders if " " in folder)
    for path in sorted(f"{folder}/{name}" for folder in folders for name in names_in(project, folder)):
        if "/" in (end := path.rpartition(" ")[2]):
            found.setdefault(end, []).append(path)
    return found


def _in_own_package(project: Project, source: str, path: str) -> str | None:
    """A shipped file may name another by the place where both will be installed, which may add `skills/NAME/`."""
    shipped = shipper(project, source)
    roots = [shipped.base] if shipped else [one.root for one in declared_packages(project) if not one.root]
    rests = [path, path.split("/", 2)[-1]] if path.startswith("skills/") else [path]
    found = (join(root, rest) for root in roots for rest in rests if "/" in rest)
    return next((one for one in found if not is_outside(one) and project.real(one)), None)


def _means_a_file_where_installed(project: Project, source: str, found: str, *, is_anchored: bool) -> bool:
    """Whether a shipped file means a file of the project where it is installed, and not its namesake here."""
    shipped = shipper(project, source)
    if shipped is None or is_constitution(project, found):
        return False
    if kind_of(project, found) in MEMORY_OR_RULE:
        return True
    if posixpath.dirname(found) in ("", shipped.base) and posixpath.dirname(found) != posixpath.dirname(source):
        return not is_anchored  # README.md, package.json
    top = found.partition("/")[0]
    if top.startswith(".") and top not in (*agent_folders(), ".specify") and not source.startswith(top):
        return not is_anchored  # the package's own state, which it makes anew in each project
    return not found.startswith(shipped.base) and not shipper(project, found)


def plain_path(written: str) -> str | None:
    """A written path without a leading known variable; None if it holds a placeholder or a glob."""
    known = _KNOWN_FOLDER.match(written)
    path = written[known.end() if known else 0 :].replace("\\", "/")
    return None if PLACEHOLDER.search(path) else path


def places_of(project: Project, source: str, written: str) -> list[str]:
    """Where in the project a model looks for a plain path."""
    return [path for base in _bases(project, source) if not is_outside(path := join(base, written))]


@query
def _bases(project: Project, path: str) -> list[str]:
    return list(dict.fromkeys(_likeliest_first(project, path)))


def _likeliest_first(project: Project, path: str) -> Iterator[str]:
    """The folders from which a file's relative paths may count."""
    folder, kind = posixpath.dirname(path), kind_of(project, path)
    above = folders_down_to(folder)
    start = next((posixpath.dirname(one) for one in above if posixpath.basename(one) in agent_folders()), "")
    if kind in (Kind.COMMAND, Kind.SUBAGENT, Kind.RULE):
        yield start
    yield folder
    if kind is not Kind.SKILL:
        yield from (one for one in reversed(above[1:]) if project.real(join(one, "SKILL.md")))
    yield from (start, "")
    yield from (package.root for package in declared_packages(project) if path.startswith(package.root + "/"))
    skills = (one for one in reversed(above[1:]) if project.real(join(one, "SKILL.md")))
    yield from map(posixpath.dirname, skills)  # for a path into a sibling skill


def constitution_for(project: Project, source: str) -> str | None:
    """What "the constitution" means in a file: the setting, Spec Kit's, the one at the root, or the only one there is.

    Failing those, a shipped file means its user's. That one has a path, but no text here.
    """
    named = [project.settings().constitution, *(join(base, speckit.CONSTITUTION) for base in _bases(project, source))]
    if real := next((real for path in named if path and (real := project.real(join(path)))), None):
        return real
    found = [path for path in _constitutions(project) if "/" not in path] or _constitutions(project)
    return found[0] if len(found) == 1 else speckit.CONSTITUTION if shipper(project, source) else None


@query
def _constitutions(project: Project) -> list[str]:
    return [path for path, roles in roles_by_path(project).items() if roles[0].kind is Kind.CONSTITUTION]


@lru_cache(maxsize=4096)
def _parts(written: str) -> list[str]:
    return folded(written).replace("\\", "/").split("/")


@query
def _written_by_name(project: Project, source: str) -> dict[str, list[str]]:
    """The paths that a file holds, under the name with which they end."""
    found: dict[str, list[str]] = {}
    for written in project.require(source).written_paths:
        found.setdefault(_parts(written)[-1], []).append(written)
    return found


@stable_query
def _names_that_exist(project: Project, source: str) -> frozenset[str]:
    return file_names(project).intersection(_written_by_name(project, source))


@query
def _skipped_names(project: Project) -> frozenset[str]:
    return frozenset(_parts(path)[-1] for path in tree(project).skipped)


def paths_that_may_exist(project: Project, source: str) -> set[str]:
    """Those in a file, less the ones that lead to no file from any folder. Most in instructions are of that sort."""
    paths, by_name = project.require(source).written_paths, _written_by_name(project, source)
    if project.single_files or not paths:
        return paths
    skipped = _skipped_names(project)
    in_skipped = {written for written in paths if not skipped.isdisjoint(_parts(written)[:-1])}
    return in_skipped.union(*(by_name[name] for name in _names_that_exist(project, source)))
