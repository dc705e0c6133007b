"""Where Isolate is offered."""

from collections.abc import Iterator, Sequence
from functools import partial

from token_budget.edits.action import Action, Cursor, Group
from token_budget.edits.isolate.wrap import asks_the_user, isolate, pipeline_steps
from token_budget.model.commands import display_name
from token_budget.project.project import Project
from token_budget.reading.step import Located


def isolate_action(project: Project, path: str, chosen: Sequence[Located]) -> Action:
    names = " and ".join(display_name(project, call.step.target) for call in chosen)
    make = partial(isolate, project, path, chosen)
    caveat = ", though it asks the user something" if asks_the_user(project, path, chosen) else ""
    return Action(
        f"isolate:{chosen[0].span.start}+{len(chosen)}", f"Isolate {names} in a subagent{caveat}", make, Group.REWRITE
    )


def isolate_actions(project: Project, cursor: Cursor) -> Iterator[Action]:
    """For a selection of some of a pipeline's steps."""
    calls = pipeline_steps(project, cursor.document.path) if cursor.has_selection else []
    chosen = [call for call in calls if cursor.span.overlaps(call.span)]
    if chosen and len(calls) > 1 and not any(call.step.subagent for call in chosen):
        yield isolate_action(project, cursor.document.path, chosen)
