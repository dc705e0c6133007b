"""The gate: every change of ours passes here before it is previewed or written."""

import posixpath

from token_budget.agents import profiles
from token_budget.errors import Refusal
from token_budget.files import git
from token_budget.files.change import Change, Checked
from token_budget.files.paths import join
from token_budget.project.project import Project
from token_budget.verify.losses import Loss, losses
from token_budget.wording import counted, shorten


def checked(project: Project, change: Change) -> Checked:
    """Raises `Refusal` if a statement would be lost, or an agent would have no way to it any more."""
    if not change:
        return Checked(change)
    _refuse_crossing_git(project, change)
    lost, dead = losses(project, change)
    if refused := [loss for loss in lost if not loss.is_past_a_cut]:
        raise Refusal(f"{_named(refused)} Nothing was changed.")
    if dead:
        path, line, target = dead[0]
        raise Refusal(f"{path}:{line} would point to {target}, which is not found from there. Nothing was changed.")
    if lost and (warning := _named(lost)) not in change.warnings:
        change.warnings.append(warning)
    return Checked(change)


def _named(lost: list[Loss]) -> str:
    first = lost[0]
    what = f"“{shorten(first.said.statement.text, 80)}” ({first.said.path}:{first.said.line})"
    what += f" and {counted(len(lost) - 1, 'other statement')}" if lost[1:] else ""
    if not first.agents:
        return f"This would lose {what}."
    names = " and ".join(profiles()[agent].name if agent in profiles() else "its agent" for agent in first.agents)
    if first.is_past_a_cut:
        return f"This pushes {what} past the point where {names} cuts that file."
    where = (
        f"nothing would lead it to {first.now_in}"
        if first.now_in != first.said.path
        else "that text would be hidden or cut"
    )
    return f"{names} would no longer get {what}: {where}."


def _refuse_crossing_git(project: Project, change: Change) -> None:
    """Text in git would be in no file of the next commit, and private text would be in one."""
    targets = {_without_links(project, path) for path in change.destinations}
    sources = [document.path for document in change.edits if document.path not in targets]
    ignored = git.ignored(project.location.root, [*targets, *sources]) if targets and sources else set()
    tracked, private = ([path for path in sources if (path in ignored) is wanted] for wanted in (False, True))
    if tracked and (lost := sorted(targets & ignored)):
        raise Refusal(
            f"The text of {tracked[0]} would move to {lost[0]}, which git ignores, so the next commit would hold it"
            " nowhere. Allow that folder in .gitignore. Nothing was changed."
        )
    if private and (public := sorted(targets - ignored)):
        raise Refusal(
            f"Git ignores {private[0]}, and its text would move to {public[0]}, which git would commit. Ignore that"
            " file too, or choose another. Nothing was changed."
        )


def _without_links(project: Project, path: str) -> str:
    """For a file that need not exist yet."""
    if (real := project.real(path) or project.real_folder(path)) is not None:
        return real
    return join(_without_links(project, posixpath.dirname(path)), posixpath.basename(path))
