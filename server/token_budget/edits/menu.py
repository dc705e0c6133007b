"""The edits that an editor offers at the cursor, apart from the fixes of findings."""

from collections.abc import Callable, Iterable

from token_budget.edits.action import Action, Cursor
from token_budget.edits.extract.actions import extract_actions
from token_budget.edits.inline.actions import inline_actions
from token_budget.edits.isolate.actions import isolate_actions
from token_budget.edits.slim.actions import slim_actions
from token_budget.project.project import Project

MENU: tuple[Callable[[Project, Cursor], Iterable[Action]], ...] = (
    inline_actions,
    extract_actions,
    isolate_actions,
    slim_actions,
)
