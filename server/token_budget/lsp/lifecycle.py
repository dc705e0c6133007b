"""The session's start, and the notifications that keep it in step with the editor and the disk."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.api.projects import with_environment
from token_budget.lsp.connection import Connection
from token_budget.lsp.folder import Folder
from token_budget.lsp.positions import Buffer
from token_budget.lsp.publisher import Publisher
from token_budget.lsp.usage import switch_usage
from token_budget.lsp.workspace import Workspace, path_of
from token_budget.project.settings_layers import from_editor

_SECTION = "tokenBudget"
_CLIENT_ONLY = ("path", "pythonPath", "trace", "readTranscripts", "openFilesOnly")
_POLL_SECONDS = 1.0
_POLL_SHARE = 0.02  # of one core, at most
_WATCHED = "**/{*.md,*.mdc,*.toml,*.yml,*.json,*.jsonc,.*rules,.gitignore}"


def start(server: Connection, params: types.InitializeParams) -> Workspace:
    workspace = Workspace(server, params.capabilities)
    _use_settings(workspace, params.initialization_options)
    root = params.root_uri or (params.root_path and Path(params.root_path).absolute().as_uri())
    for uri in [folder.uri for folder in params.workspace_folders or ()] or ([root] if root else []):
        workspace.add_folder(uri)
    server.transport.when_idle = Publisher(workspace).run
    workspace.spawn(_poll(workspace))
    return workspace


def initialized(workspace: Workspace, _: types.InitializedParams) -> None:
    if workspace.supports("workspace.did_change_watched_files.dynamic_registration"):
        _register(workspace, "watch", types.WORKSPACE_DID_CHANGE_WATCHED_FILES, watchers=[{"globPattern": _WATCHED}])
    if workspace.supports("workspace.did_change_configuration.dynamic_registration"):
        _register(workspace, "settings", types.WORKSPACE_DID_CHANGE_CONFIGURATION, section=_SECTION)
    workspace.spawn(_pull_settings(workspace))


def _register(workspace: Workspace, name: str, method: str, **options: object) -> None:
    registration = types.Registration(id=f"token-budget/{name}", method=method, register_options=options)
    workspace.server.client_register_capability(types.RegistrationParams(registrations=[registration]))


async def _poll(workspace: Workspace) -> None:
    """Not every client watches files, and none watches everything that a file may refer to."""
    seen, skipped, pause = 0, False, _POLL_SECONDS
    while True:
        await asyncio.sleep(pause)
        revisions = sum(folder.project.revision for folder in workspace.folders)
        skipped = revisions != seen and not skipped  # rather not in the midst of typing
        if not skipped:
            start = time.process_time()
            workspace.refresh()
            pause = max(_POLL_SECONDS, (time.process_time() - start) / _POLL_SHARE)
            workspace.server.transport.when_idle()
        seen = sum(folder.project.revision for folder in workspace.folders)


def opened(workspace: Workspace, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    workspace.refresh()
    workspace.attach(Buffer(document.uri, document.text, document.version))
    if file := workspace.locate(document.uri):
        file.folder.published.pop(document.uri, None)


def changed(workspace: Workspace, params: types.DidChangeTextDocumentParams) -> None:
    if params.text_document.uri in workspace.open:
        file, buffer = workspace.open[params.text_document.uri]
        buffer.apply(params.content_changes, workspace.units)
        buffer.version = params.text_document.version
        workspace.use(file, buffer)
        workspace.run_pending()


def closed(workspace: Workspace, params: types.DidCloseTextDocumentParams) -> None:
    workspace.detach(params.text_document.uri)
    for folder in [folder for folder in workspace.folders if folder.implicit and not folder.buffers]:
        _drop(workspace, folder)


def _drop(workspace: Workspace, folder: Folder) -> None:
    workspace.folders.remove(folder)
    Publisher(workspace).withdraw(folder, set(folder.published))
    if folder.status:
        params = {"root": folder.path, "rootUri": folder.uri}
        workspace.server.transport.send(method="tokenBudget/projectClosed", params=params)


def folders_changed(workspace: Workspace, params: types.DidChangeWorkspaceFoldersParams) -> None:
    buffers = [buffer for _, buffer in workspace.open.values()]
    for buffer in buffers:
        workspace.detach(buffer.uri)
    removed = {path_of(folder.uri) for folder in params.event.removed}
    for folder in [folder for folder in workspace.folders if folder.implicit or folder.path in removed]:
        _drop(workspace, folder)
    for added in params.event.added:
        workspace.add_folder(added.uri)
    for buffer in buffers:
        workspace.attach(buffer)


def settings_changed(workspace: Workspace, params: types.DidChangeConfigurationParams) -> None:
    if not _use_settings(workspace, params.settings):
        workspace.spawn(_pull_settings(workspace, after_change=True))


async def _pull_settings(workspace: Workspace, *, after_change: bool = False) -> None:
    if workspace.supports("workspace.configuration"):
        with suppress(JsonRpcException):
            wanted = types.ConfigurationParams(items=[types.ConfigurationItem(section=_SECTION)])
            for values in await workspace.server.workspace_configuration_async(wanted) or ():
                if not _use_settings(workspace, values) and after_change:  # the user has removed the last one
                    _use_settings(workspace, _first_settings(workspace))
            workspace.server.transport.when_idle()


def _first_settings(workspace: Workspace) -> Any:
    params = workspace.server.start_params
    return (params and params.initialization_options) or {_SECTION: {}}


def _use_settings(workspace: Workspace, values: Any) -> bool:
    """They may come bare, or under `settings` or `tokenBudget`. Returns whether there were any."""
    if not isinstance(values, dict) or not values:
        return False
    for wrapper in ("settings", _SECTION):
        if wrapper in values:
            values = values[wrapper] if isinstance(values[wrapper], dict) else {}
    switch_usage(workspace, is_on=values.get("readTranscripts") is True)
    workspace.open_files_only = values.get("openFilesOnly") is True
    overrides = list(from_editor({key: value for key, value in values.items() if key not in _CLIENT_ONLY}))
    if overrides != workspace.overrides:
        workspace.overrides = overrides
        for folder in workspace.folders:
            folder.project.set_overrides(with_environment(overrides))
    return True
