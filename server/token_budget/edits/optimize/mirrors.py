"""A command that its author keeps in several copies is changed in all of them, or by the author's decision."""

from token_budget.document.text import Span, line_around
from token_budget.edits.optimize.item import Item
from token_budget.model.commands import commands_by_name, display_name, name_key
from token_budget.project.project import Project


def with_copies_in_step(project: Project, items: list[Item]) -> list[Item]:
    changed = {(item.path, _lines_of(project, item)) for item in items if not item.decision}
    return [item if item.decision else _checked(project, item, changed) for item in items]


def _checked(project: Project, item: Item, changed: set[tuple[str, str]]) -> Item:
    lines = _lines_of(project, item)
    namesakes = commands_by_name(project).get(name_key(display_name(project, item.path)), ()) if lines else ()
    for role in namesakes:
        copy = project.document(role.path)
        if copy and lines in copy.body and (role.path, lines) not in changed:
            return item._replace(decision=f"Check that its copy, {role.path}, may differ.")
    return item


def _lines_of(project: Project, item: Item) -> str:
    if not item.spans:
        return ""
    document, (_, span) = project.require(item.path), item.spans[0]
    return document.slice(Span(line_around(document.body, span.start).start, line_around(document.body, span.end).end))
