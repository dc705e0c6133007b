"""One call of a server command: its project, and its options."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Literal, NamedTuple

from token_budget.api.projects import path_in
from token_budget.api.requests import Count, checked
from token_budget.errors import Refusal, UserError
from token_budget.lsp.folder import File, Folder
from token_budget.lsp.made import Made
from token_budget.lsp.positions import Json
from token_budget.lsp.workspace import Workspace, path_of
from token_budget.model.history import History
from token_budget.project.project import Project
from token_budget.wording import visible


class Options(NamedTuple):
    """The keys that concern the editor. The others make up a request of `api`."""

    uri: str | None = None
    file: str | None = None
    path: str | None = None  # another name for `file`
    cwd: str = "."
    format: Literal["json", "text"] = "json"  # text: the lines that the command line prints
    quiet: bool = False
    saved: tuple[str, ...] = ()  # the URIs of open files without unsaved changes, which the client will load again
    reach: bool = False  # get the concise block to the agents that will not see it
    follow: bool = False  # send a notification once the report is out of date
    write: bool = False
    preview: bool = False  # answer with the files as a change would leave them
    version: int | None = None
    action: str | None = None
    edit: int | None = None  # the one to undo
    at: tuple[Count, ...] = ()


class Call(NamedTuple):
    workspace: Workspace
    folder: Folder
    options: Options
    values: Json
    history: History  # without commits, unless the command shows averages

    @property
    def project(self) -> Project:
        return self.folder.project

    def on_disk(self) -> AbstractContextManager[None]:
        """Pass over the tabs that the client calls `saved`."""
        saved = set(map(path_of, self.options.saved))
        return self.folder.on_disk({uri for uri in self.workspace.open if path_of(uri) in saved})

    def path_of(self, name: str) -> str:
        """From a URI, or a path from the project's root."""
        return path_in(self.project, path_of(name) or self.project.location.root / name)

    def paths(self, key: str) -> list[str]:
        return [self.path_of(name) or "." for name in checked(key, tuple[str, ...], self.values.get(key) or ())]

    def file(self) -> File:
        if not (name := self.options.file or self.options.path or self.options.uri):
            raise UserError("Name a file, with `file` or `uri`.")
        return File(self.folder, self.path_of(name))

    def file_to_edit(self) -> File:
        """The same, if the client's places and version are those of its text."""
        file = self.file()
        if (
            self.options.uri
            and file.path == self.path_of(self.options.uri)
            and not self.workspace.shows_its_file(self.options.uri)
        ):
            raise Refusal(f"This tab does not show the latest text of {file.path}. Nothing was changed.")
        buffer = self.folder.buffer(file.path)
        if buffer and self.options.version not in (None, buffer.version):
            raise Refusal(f"{file.path} has changed meanwhile. Nothing was changed; ask again.")
        return file

    def say(self, message: str, unsaved: Sequence[str] = (), undo: Made | None = None) -> Json:
        """What an edit has done. A `quiet` client shows it itself, with its own ways to save and to undo."""
        if message and not self.options.quiet:
            self.workspace.tell(message + " The code action “Undo …” takes all of it back." * bool(undo))
        return {
            "message": visible(message),
            "unsaved": [self.folder.uri_of(path) for path in unsaved],
            "undo": undo and {"uri": self.folder.uri, "edit": undo.id},
        }

    def answer(self, answer: object, lines: list[str]) -> object:
        return {"lines": list(map(visible, lines))} if self.options.format == "text" else answer
