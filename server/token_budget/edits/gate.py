"""The gate: every change of ours passes here before it is previewed or written."""

from token_budget.errors import Refusal
from token_budget.files import git
from token_budget.files.change import Change, Checked
from token_budget.project.project import Project


def checked(project: Project, change: Change) -> Checked:
    """Raises `Refusal` if the change would lose text."""
    _refuse_ignored_destination(project, change)
    return Checked(change)


def _refuse_ignored_destination(project: Project, change: Change) -> None:
    """Text that leaves a file in git for one outside it would be in no file of the next commit."""
    sources = [document.path for document in change.edits]
    if not change.destinations or not sources:
        return
    ignored = git.ignored(project.location.root, [*change.destinations, *sources])
    lost, tracked = sorted(change.destinations & ignored), [path for path in sources if path not in ignored]
    if lost and tracked:
        raise Refusal(
            f"The text of {tracked[0]} would move to {lost[0]}, which git ignores, so the next commit would hold it"
            " nowhere. Allow that folder in .gitignore. Nothing was changed."
        )
