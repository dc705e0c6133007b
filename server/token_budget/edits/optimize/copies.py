"""A file that is a sample, set aside, or one of several copies is changed only by its author's decision."""

import posixpath
import re

from token_budget.document.text import Span, line_around
from token_budget.edits.optimize.item import Item
from token_budget.edits.privacy import why_git_objects
from token_budget.project.file_lists import all_files
from token_budget.project.places import is_sample, is_template
from token_budget.project.project import Project

_SET_ASIDE = re.compile(
    r"(?:^|[/._-])(?:archived?|backups?|bak|old|orig(?:inal)?|deprecated|legacy)[/.]", re.IGNORECASE
)
_ENDING = re.compile(r"(?:/SKILL|\.prompt|\.agent)?\.\w+$")  # all after "plan" in "plan/SKILL.md" and "plan.prompt.md"


def with_copies_in_step(project: Project, items: list[Item]) -> list[Item]:
    items = _within_git(project, items)
    changed = {(item.path, _lines_of(project, item)) for item in items if not item.decision}
    by_name: dict[str, list[str]] = {}
    for path in all_files(project) if changed else ():
        if path.endswith((".md", ".toml")):
            by_name.setdefault(_name(path), []).append(path)
    return [item._replace(decision=item.decision or _doubt(project, item, by_name, changed)) for item in items]


def _within_git(project: Project, items: list[Item]) -> list[Item]:
    """Less the moves from a file that git treats otherwise than its references."""
    paths = sorted({item.path for item in items if item.proposal})
    reasons = dict(zip(paths, why_git_objects(project, [[path] for path in paths]), strict=True))
    return [item for item in items if not (item.proposal and reasons[item.path])]


def _name(path: str) -> str:
    return posixpath.basename(_ENDING.sub("", path))


def _doubt(project: Project, item: Item, by_name: dict[str, list[str]], changed: set[tuple[str, str]]) -> str:
    if not (lines := _lines_of(project, item)):
        return ""
    if is_sample(item.path) or is_template(item.path) or _SET_ASIDE.search(item.path):
        return "Check that this file is in use."
    copies = (project.real(path) or path for path in by_name.get(_name(item.path), ()))
    left = next((one for one in copies if (one, lines) not in changed and lines in (project.text(one) or "")), None)
    return f"Check that its copy, {left}, may differ." if left else ""


def _lines_of(project: Project, item: Item) -> str:
    if not item.spans:
        return ""
    document, (_, span) = project.require(item.path), item.spans[0]
    return document.slice(Span(line_around(document.body, span.start).start, line_around(document.body, span.end).end))
