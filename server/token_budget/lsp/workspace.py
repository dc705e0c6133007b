"""The server's state: its projects, and the buffers that are open in them."""

import asyncio
import os
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.uris import to_fs_path

from token_budget.api.projects import open_project, path_in
from token_budget.errors import UserError
from token_budget.files.paths import folders_down_to, is_outside
from token_budget.files.root import find_root, is_project
from token_budget.lsp.connection import Connection
from token_budget.lsp.folder import File, Folder, same_text
from token_budget.lsp.positions import Buffer, Positions, Units
from token_budget.model.instruction_files import instruction_files
from token_budget.project.settings_layers import Setting
from token_budget.project.walk import tree
from token_budget.wording import visible


def path_of(uri: str) -> str | None:
    try:
        path = to_fs_path(uri) if uri.startswith("file:") else None
    except ValueError:
        return None
    return path if path and "\0" not in path else None


def _is_elsewhere(folder: Folder, file: Path) -> bool:
    """Whether a file below a folder belongs to a project of its own, such as a repository cloned into it."""
    root = path_in(folder.project, find_root(file))
    if not root or folder.implicit or is_outside(root):
        return root != "" and folder.implicit
    return not set(folders_down_to(root)).isdisjoint(tree(folder.project).skipped)


class Workspace:
    def __init__(self, server: Connection, capabilities: types.ClientCapabilities) -> None:
        self.server = server
        self._capabilities = capabilities
        encoding = server.workspace.position_encoding or "utf-16"
        self.units = Units(str(getattr(encoding, "value", encoding)))
        self.folders: list[Folder] = []
        self.open: dict[str, tuple[File, Buffer]] = {}
        self.overrides: list[Setting] = []
        self.open_files_only = False  # whether closed files get no diagnostics
        self.usage_task: asyncio.Task[None] | None = None
        self.last_edited: File | None = None
        self.writing = asyncio.Lock()
        self.pending: list[Callable[[], bool]] = []  # each is called after every change, until it returns True
        self._tasks: set[asyncio.Task[None]] = set()

    def supports(self, capability: str) -> Any:
        """A client capability by its dotted name; None if it is absent."""
        value: Any = self._capabilities
        for name in capability.split("."):
            value = getattr(value, name, None)
        return value

    def spawn(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Info) -> None:
        inert = visible(message).replace("](", "]\u200b(")  # VS Code would make a link of users' text
        self.server.window_show_message(types.ShowMessageParams(type=kind, message=inert))

    def refresh_lenses(self) -> None:
        if self.supports("workspace.code_lens.refresh_support"):
            self.server.workspace_code_lens_refresh(None)

    # Folders

    def add_folder(self, uri: str, *, implicit: bool = False) -> Folder | None:
        path = path_of(uri)
        if path is None or any(os.path.realpath(path) == str(folder.project.location.root) for folder in self.folders):
            return None
        project = open_project(Path(path), self.overrides, single_files=implicit and not is_project(Path(path)))
        self.folders.append(Folder(uri, path, project, implicit))
        return self.folders[-1]

    def locate(self, uri: str, *, create: bool = False) -> File | None:
        """The file behind a URI, in the innermost folder that holds it."""
        if uri in self.open:
            return self.open[uri][0]
        absolute = path_of(uri)
        if absolute is None:
            return None
        for folder in sorted(self.folders, key=lambda folder: -len(str(folder.project.location.root))):
            path = path_in(folder.project, absolute)
            if not is_outside(path) and not (create and _is_elsewhere(folder, Path(absolute))):
                return File(folder, path)
        added = self.add_folder(find_root(Path(absolute)).as_uri(), implicit=True) if create else None
        return File(added, path_in(added.project, absolute)) if added else None

    def folder_for(self, uri: str | None) -> Folder:
        """The folder that a command means: that of a URI, else of the last edit, else the first."""
        file = self.locate(uri, create=True) if uri else self.last_edited
        if file and file.folder in self.folders:
            return file.folder
        if uri or not self.folders:
            raise UserError(f"{uri} is in no project." if uri else "No project is open.")
        return self.folders[0]

    def instruction_file(self, uri: str) -> File | None:
        file = self.locate(uri)
        is_one = file and file.path in instruction_files(file.project) and file.project.document(file.path)
        return file if is_one else None

    def shows_its_file(self, uri: str) -> bool:
        """Whether places in a tab are places in the file's text. If so, the file's edits go through that tab."""
        if uri not in self.open:
            return True
        file, buffer = self.open[uri]
        speaker = file.folder.buffer(file.path)
        if speaker is not buffer and speaker and same_text(speaker.text, buffer.text):
            self.use(file, buffer)
        return file.folder.buffer(file.path) is buffer

    def root_of(self, uri: str) -> str | None:
        """The URI of the project that holds a file, without opening that project."""
        file, path = self.locate(uri), path_of(uri)
        if file and (uri in self.open or not path or not _is_elsewhere(file.folder, Path(path))):
            return file.folder.uri
        return path and find_root(Path(path)).as_uri()

    def positions(self, file: File) -> Positions:
        return Positions(self.units, file.project.document(file.path), file.folder.buffer(file.path))

    def refresh(self) -> None:
        for folder in self.folders:
            folder.refresh()
        self.run_pending()

    def run_pending(self) -> None:
        steps, self.pending = self.pending, []
        self.pending[:0] = [step for step in steps if not step()]  # a step may add others

    def files_changed(self, params: types.DidChangeWatchedFilesParams) -> None:
        """A new file changes only the folders above it. Any other event may stand for a whole folder, or a link."""
        events = [(event.type, self.locate(event.uri)) for event in params.changes]
        created = [file for kind, file in events if kind == types.FileChangeType.Created and file]
        if self.pending or not created or len(created) < len(events):
            self.refresh()
            return
        for file in created:
            file.folder.refresh(only=folders_down_to(file.path))

    # Buffers

    def attach(self, buffer: Buffer) -> None:
        self.detach(buffer.uri)
        if file := self.locate(buffer.uri, create=True):
            self.open[buffer.uri] = (file, buffer)
            file.folder.buffers.setdefault(file.path, []).append(buffer)
            self.use(file, buffer)

    def use(self, file: File, buffer: Buffer) -> None:
        """Put a buffer ahead of its file's others, such as a link's."""
        file.folder.buffers[file.path].sort(key=lambda other: other is buffer)
        file.project.refresh(only=[file.path])
        file.folder.sync(file.path)
        self.last_edited = file

    def detach(self, uri: str) -> None:
        if uri not in self.open:
            return
        file, buffer = self.open.pop(uri)
        others = file.folder.buffers[file.path]
        others.remove(buffer)
        if others:
            self.use(file, others[-1])
        else:
            del file.folder.buffers[file.path]
            file.folder.sync(file.path)
