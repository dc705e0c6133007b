"""Where Slim is offered."""

from collections.abc import Iterator
from functools import partial

from token_budget.edits.action import Action, Cursor, Group
from token_budget.edits.privacy import why_git_objects
from token_budget.edits.slim.figures import figures, summary
from token_budget.edits.slim.plan import Plan, is_over, size_limit, size_of, slim
from token_budget.files.change import Change
from token_budget.project.project import Project
from token_budget.wording import counted


def slim_action(project: Project, path: str) -> Iterator[Action]:
    if (plan := slim(project, [path])).moves and not any(why_git_objects(project, [[path]])):
        words = counted(sum(move.gain.words for move in plan.moves), "word")
        title = f"Slim this file: defer about {words} to {counted(len(plan.moves), 'reference')}"
        yield Action("slim", title, partial(_with_figures, project, path, plan), Group.REWRITE)


def slim_actions(project: Project, cursor: Cursor) -> Iterator[Action]:
    """Anywhere in a file that is over its limit."""
    path = cursor.document.path
    if cursor.asked and is_over(size_of(project, path), size_limit(project, path)):
        yield from slim_action(project, path)


def _with_figures(project: Project, path: str, plan: Plan) -> Change:
    file = figures(project, [path], plan)["files"][0]
    return Change(notes=[f"{path}: {summary(file)}.", *filter(None, [file["reason"]])]).merge(plan.change)
