"""Scoped rules that never arrive, because their globs match no file."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.files.paths import folders_down_to, is_outside, join
from token_budget.model.agent_settings import Session
from token_budget.model.context import PROSE_ENDINGS
from token_budget.model.memory import always_on_files, start_folders
from token_budget.model.memory_sources import Applies, sources
from token_budget.model.overlooked import is_only_shown
from token_budget.model.scoped import Scope, scoped_parts
from token_budget.project.detection import detected_agents
from token_budget.project.file_lists import all_files
from token_budget.project.globs import selects, without_braces
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_sample
from token_budget.project.project import Project
from token_budget.project.roles import roles_of
from token_budget.project.walk import may_be_elsewhere, tree

_STEM = re.compile(r"(?:[\w.@-]+(?:/|$))*")  # "src/api/" in "src/api/v*/**"
_BARE_ENDING = re.compile(r"\.\w{1,4}")  # ".py", written for "*.py"
_MOST_BRACES = 4


class DeadRule(NamedTuple):
    path: str
    globs: tuple[str, ...]
    mended: str  # a glob that plainly was meant, if there is one


def dead_rules(project: Project) -> Iterator[DeadRule]:
    for path, scopes in _scopes(project).items():
        if path not in always_on_files(project) and (dead := _as_dead(project, path, tuple(scopes))):
            yield dead


@stable_query
def _scopes(project: Project) -> dict[str, list[Scope]]:
    """The project's own rules that have globs, as each agent reads them."""
    found: dict[str, list[Scope]] = {}
    for session in map(Session, detected_agents(project)):
        starts = (session._replace(cwd=folder) for folder in start_folders(project))
        if any(source.applies is Applies.SCOPED for start in starts for source in sources(project, start)):
            for part in scoped_parts(project, session):
                if part.scope.globs and _is_used_here(project, part.path):
                    found.setdefault(part.path, []).append(part.scope)
    return found


def _is_used_here(project: Project, path: str) -> bool:
    roles = roles_of(project, path)
    return bool(roles) and not any(role.package or is_only_shown(role.alias) for role in roles)


@stable_query
def _as_dead(project: Project, path: str, scopes: tuple[Scope, ...]) -> DeadRule | None:
    scope, base = scopes[0], roles_of(project, path)[0].start
    written = [glob for glob in scope.globs if not glob.startswith("!")]
    if any(glob.count("{") > _MOST_BRACES for glob in written):
        return None
    globs = [one for glob in written for one in without_braces(glob)]
    if not globs or not all(_is_doubtful(project, glob, base) for glob in globs):
        return None
    if any(_covers_a_file(project, one) for one in scopes):
        return None
    if mended := next(filter(None, (_mended(project, scope, glob) for glob in written)), ""):
        return DeadRule(path, scope.globs, mended)
    is_gone = _has_code(project) and all(_is_gone(project, _plain(glob)) for glob in globs)
    return DeadRule(path, scope.globs, "") if is_gone else None


def _plain(glob: str) -> str:
    return glob.replace("\\", "/").removeprefix("./").lstrip("/")


def _stem(glob: str) -> str:
    """The folder or file that a glob names before its first wildcard. One without a slash is for any folder."""
    found = _STEM.match(glob) if "/" in glob else None
    return join(found[0]) if found else ""


def _is_doubtful(project: Project, glob: str, base: str) -> bool:
    """Files of some type may come later, so only a misspelt glob and one for a missing place are looked into."""
    plain = _plain(glob)
    stem = _stem(plain)
    if is_outside(stem) or may_be_elsewhere(project, stem) or may_be_elsewhere(project, re.sub(r"\*+", "x", plain)):
        return False
    if "\\" in glob or glob.startswith("./") or _BARE_ENDING.fullmatch(glob):
        return True
    places = (stem, stem.removeprefix(base).lstrip("/"))  # a nested rule's author may count from the root
    return not any(project.is_folder(place) or project.real(place) for place in places)


def _covers_a_file(project: Project, scope: Scope) -> bool:
    return any(map(scope.covers, all_files(project)))


def _mended(project: Project, scope: Scope, glob: str) -> str:
    tries = ("*" + glob,) if _BARE_ENDING.fullmatch(glob) else _respelt_or_moved(project, _plain(glob))
    return next((one for one in tries if _covers_a_file(project, scope._replace(globs=(one,)))), "")


def _respelt_or_moved(project: Project, glob: str) -> Iterator[str]:
    yield glob
    moved = list(_further_down(project, glob))
    yield from [f"**/{glob}"] if moved[1:] else moved
    above, _, rest = glob.partition("/")
    if _stem(rest) and not project.is_folder(above):
        yield rest


def _further_down(project: Project, glob: str) -> Iterator[str]:
    """The glob from each folder of real work in which its stem is found, in any letter case."""
    stem, files = _stem(glob), all_files(project)
    for place in (*tree(project).folders, *files) if stem else ():
        if f"/{place}".lower().endswith(f"/{stem.lower()}"):
            above, moved = place[: -len(stem)], place + glob[len(stem) :]
            if "/." not in f"/{above}" and not is_only_shown(above) and any(selects([moved], one) for one in files):
                yield moved


def _is_gone(project: Project, glob: str) -> bool:
    """Tests, documentation and a tool's folder are often still to come. Some agents also match further down."""
    stem = _stem(glob)
    missing = next((one for one in folders_down_to(stem) if not (project.is_folder(one) or project.real(one))), "")
    if not missing or stem.startswith(".") or is_sample(posixpath.basename(missing) + "/"):
        return False
    return not _covers_a_file(project, Scope(globs=(f"**/{glob}",)))


@query
def _has_code(project: Project) -> bool:
    """A project that has only instructions and plans so far has no folder that could be gone."""
    return any("/" in path and path[0] != "." and not path.endswith(PROSE_ENDINGS) for path in all_files(project))
