"""The markdown files that have the same name as one that is missing."""

import posixpath
import re

from token_budget.files.paths import folded
from token_budget.model.resolve import places_of
from token_budget.project.file_lists import all_files
from token_budget.project.memo import query, stable_query
from token_budget.project.places import is_artifact, is_for_people, is_sample, is_template, places_by_name
from token_budget.project.project import Project

MARKDOWN = (".md", ".mdc")


def name_of(path: str) -> str:
    return folded(posixpath.basename(path))


@query
def _by_name(project: Project) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path in all_files(project):
        if path.lower().endswith(MARKDOWN):
            found.setdefault(name_of(path), []).append(path)
    return found


@stable_query
def folders_that_hold(project: Project, written: str) -> list[str]:
    """Those below the root from which a path would lead to a file."""
    end = "/" + written.removeprefix("./")
    return [path.removesuffix(end) for path in _by_name(project).get(name_of(written), ()) if path.endswith(end)]


@stable_query
def ends_a_name(project: Project, written: str) -> bool:
    """A name with a space is seen only from there on."""
    return any(path.endswith(written) for paths in _by_name(project).values() for path in paths)


@stable_query
def likely_target(project: Project, source: str, written: str) -> str:
    """The one file that a path was plainly meant for, because it is misspelt or the file has moved; or nothing."""
    found = [path for path in _by_name(project).get(name_of(written), ()) if path != source]
    tried = {_without_dots(path) for path in (written, *places_of(project, source, written))}
    if misspelt := next((path for path in found if _without_dots(path) in tried), ""):
        return misspelt
    name, end = posixpath.basename(written), "/" + _without_dots(written)
    moved = [path for path in found if not is_template(path) and folded(path).endswith(end) and end.count("/") > 1]
    moved = [path for path in moved if not is_sample(path[: -len(end)] + "/")]
    moved = moved or [path for path in found if not is_template(path) and path.endswith(name) and _is_distinct(name)]
    return moved[0] if len(moved) == 1 else ""


def _without_dots(path: str) -> str:
    """The same for `.claude/a.md`, `./claude/a.md` and `../.claude/A.md`."""
    return folded(path).lstrip("./")


def _is_distinct(name: str) -> bool:
    """Whether two files of this name are likely to be one, as with `release-steps.md` and unlike `setup.md`."""
    stem = posixpath.splitext(name)[0]
    is_common = name in places_by_name() or name == "SKILL.md" or is_for_people(name) or is_artifact(name)
    return not is_common and (stem.isupper() or len(re.findall(r"[^\W_]+", stem)) > 1)
