"""What each open file has lost since HEAD. It is worked out in small steps, and only while the user pauses."""

import asyncio
import logging
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from weakref import WeakKeyDictionary

from token_budget.api.since_head import Head, lost_in
from token_budget.api.verify import Item, fate_of
from token_budget.lsp.folder import File, Folder
from token_budget.lsp.workspace import Workspace
from token_budget.project.project import Project

_PAUSE_SECONDS = 0.4
_MENU_SECONDS = 0.3  # of work, for which a menu may wait


class Lost:
    """For one project."""

    def __init__(self, project: Project) -> None:
        self.head = Head(project)
        self._project = project
        self._found: dict[str, tuple[int, list[Item]]] = {}  # with the project's revision at the time
        self._lenses: dict[str, str] = {}  # the words that the client has, for each file whose lens it asked for
        self._is_following = False

    def now(self, path: str) -> list[Item]:
        """For a user who has asked, and waits."""
        for _ in self._steps(path):
            pass
        return self._last(path)

    def soon(self, workspace: Workspace, file: File) -> list[Item]:
        """For a menu. If the work takes long it gets the last result, and the work goes on in the user's pauses."""
        end = time.process_time() + _MENU_SECONDS
        if any(time.process_time() > end or workspace.server.transport.has_input for _ in self._steps(file.path)):
            self._watch(workspace, file)
        return self._last(file.path)

    def lens(self, workspace: Workspace, file: File) -> str:
        """The last result, at once. The client is told to ask again when there is another."""
        self._watch(workspace, file)
        self._lenses[file.path] = summary(self._last(file.path))
        return self._lenses[file.path]

    def _watch(self, workspace: Workspace, file: File) -> None:
        self._lenses.setdefault(file.path, "")
        if not self._is_following:
            self._is_following = True
            workspace.spawn(self._follow(workspace, file.folder))

    def _last(self, path: str) -> list[Item]:
        return self._found[path][1] if path in self._found else []

    def _steps(self, path: str) -> Iterator[None]:
        """None, if the last result holds. They end with no result if the project changes between two of them."""
        revision = self._project.revision
        if path in self._found and self._found[path][0] == revision:
            return
        try:
            with closing(self.head.working_out(path)) as steps:
                yield
                while self._project.revision == revision:
                    yield next(steps)
        except StopIteration as done:
            self._found[path] = revision, lost_in(done.value)
        except Exception:
            logging.getLogger(__name__).exception("Could not compare %s with HEAD", path)
            self._found[path] = revision, []

    async def _follow(self, workspace: Workspace, folder: Folder) -> None:
        while self._lenses and folder in workspace.folders:
            revision = self._project.revision
            await asyncio.sleep(_PAUSE_SECONDS)
            self._lenses = {path: words for path, words in self._lenses.items() if path in folder.buffers}
            self._found = {path: found for path, found in self._found.items() if path in folder.buffers}
            for path in sorted(self._lenses, key=lambda path: File(folder, path) != workspace.last_edited):
                for _ in self._steps(path) if folder.indexed and self._project.revision == revision else ():
                    await asyncio.sleep(0)
                    while workspace.server.transport.has_input:
                        await asyncio.sleep(0)
                if self._lenses[path] != (words := summary(self._last(path))):
                    self._lenses[path] = words
                    workspace.refresh_lenses()
        self._is_following = False


_of_folder: WeakKeyDictionary[Folder, Lost] = WeakKeyDictionary()


def lost_of(folder: Folder) -> Lost:
    if folder not in _of_folder:
        _of_folder[folder] = Lost(folder.project)
    return _of_folder[folder]


def summary(items: Sequence[Item]) -> str:
    """As in "3 gone, 1 weakened since HEAD"; empty if nothing is lost."""
    counts = Counter(map(fate_of, items))
    figures = [f"{counts[fate]:,} {fate}" for fate in ("unreachable", "gone", "weakened") if counts[fate]]
    return f"{', '.join(figures)} since HEAD" if figures else ""
