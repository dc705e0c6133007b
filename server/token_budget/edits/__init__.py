"""Edits: a project in, a `Change` out. Nothing here writes."""

from collections.abc import Callable
from typing import NamedTuple

from token_budget.files.change import Change


class Action(NamedTuple):
    """An edit on offer. It is worked out only when chosen."""

    title: str
    make: Callable[[], Change]
    automatic: bool = False  # `check --fix` applies it
