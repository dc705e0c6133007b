"""The gate: every change of ours passes here before it is previewed or written."""

from typing import TYPE_CHECKING

from token_budget.agents import profiles
from token_budget.agents.profile import Kind
from token_budget.edits.privacy import refuse_crossing_git
from token_budget.errors import Refusal
from token_budget.files.change import Change, Checked
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.wording import counted, shorten

if TYPE_CHECKING:
    from token_budget.verify.losses import Loss


def checked(project: Project, change: Change) -> Checked:
    """Raises `Refusal` if a statement would be lost, or an agent would have no way to it any more."""
    from token_budget.verify.losses import losses  # slow to import, and `check` seldom needs it

    if not change:
        return Checked(change)
    refuse_crossing_git(project, change)
    lost, dead = losses(project, change)
    if refused := [loss for loss in lost if not loss.is_past_a_cut]:
        raise Refusal(_hiding(project, change, refused[0]) or f"{_named(refused)} Nothing was changed.")
    if dead:
        path, line, target = dead[0]
        raise Refusal(f"{path}:{line} would point to {target}, which is not found from there. Nothing was changed.")
    if lost and (warning := _named(lost)) not in change.warnings:
        change.warnings.append(warning)
    return Checked(change)


def _hiding(project: Project, change: Change, loss: "Loss") -> str:
    """The refusal of a new memory file, such as one for the concise block, that takes the place of another."""
    hidden = loss.said.path
    if not change.new_files or change.destinations or not loss.agents or kind_of(project, hidden) is not Kind.MEMORY:
        return ""
    return (
        f"A new {change.new_files[0].path} would hide {hidden}. {_named([loss])} Nothing was changed. "
        f"Name an existing file instead, as in --file={hidden}."
    )


def _agents(loss: "Loss") -> str:
    return " and ".join(profiles()[agent].name if agent in profiles() else "its agent" for agent in loss.agents)


def _named(lost: list["Loss"]) -> str:
    first = lost[0]
    what = f"“{shorten(first.said.statement.text, 80)}” ({first.said.path}:{first.said.line})"
    what += f" and {counted(len(lost) - 1, 'other statement')}" if lost[1:] else ""
    if not first.agents:
        return f"This would lose {what}."
    names = _agents(first)
    if first.is_past_a_cut:
        return f"This pushes {what} past the point where {names} cuts that file."
    where = (
        f"nothing would lead it to {first.now_in}"
        if first.now_in != first.said.path
        else "that text would be hidden or cut, or nothing would lead to its file"
    )
    return f"{names} would no longer get {what}: {where}."
