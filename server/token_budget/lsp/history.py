"""The recent commits, for the editor. Another thread asks git, so that no keystroke waits."""

import asyncio
from weakref import WeakKeyDictionary

from token_budget.lsp.folder import Folder
from token_budget.lsp.workspace import Workspace
from token_budget.model.history import History

_reading: WeakKeyDictionary[Folder, tuple[str, "asyncio.Future[History]"]] = WeakKeyDictionary()  # with the commit


def history_of(workspace: Workspace, folder: Folder) -> "asyncio.Future[History]":
    """It is read once for each commit that is checked out."""
    commit = folder.project.commit()
    if folder not in _reading or _reading[folder][0] != commit:
        _reading[folder] = commit, asyncio.ensure_future(asyncio.to_thread(History(folder.project).read))
        _reading[folder][1].add_done_callback(lambda done: _tell(workspace, done))
    return asyncio.shield(_reading[folder][1])


def _tell(workspace: Workspace, done: "asyncio.Future[History]") -> None:
    if not done.cancelled() and done.result().is_telling:
        workspace.refresh_lenses()


def history_so_far(workspace: Workspace, folder: Folder) -> History | None:
    """None until it has been read, and if it has too few commits."""
    reading = history_of(workspace, folder)
    return reading.result() if reading.done() and reading.result().is_telling else None
