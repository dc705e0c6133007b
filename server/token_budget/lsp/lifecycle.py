"""The session's start, and the notifications that keep it in step with the editor and the disk."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from token_budget.lsp.positions import Buffer
from token_budget.lsp.publisher import Publisher
from token_budget.lsp.session import Folder, Session, path_of
from token_budget.project.settings_layers import from_editor

if TYPE_CHECKING:
    from token_budget.lsp.server import Server

_SECTION = "tokenBudget"
_CLIENT_ONLY = ("path", "pythonPath", "trace")
_POLL_SECONDS = 1.0
_POLL_SHARE = 0.02  # of one core, at most
_WATCHED = "**/{*.md,*.mdc,*.toml,*.yml,*.json,.*rules}"


def start(server: "Server", params: types.InitializeParams) -> Session:
    session = Session(server, params.capabilities)
    _use_settings(session, params.initialization_options)
    root = params.root_uri or (params.root_path and Path(params.root_path).absolute().as_uri())
    for uri in [folder.uri for folder in params.workspace_folders or ()] or ([root] if root else []):
        session.add_folder(uri)
    server.transport.when_idle = Publisher(session).run
    session.spawn(_poll(session))
    return session


def initialized(session: Session, _: object) -> None:
    if session.supports("workspace.did_change_watched_files.dynamic_registration"):
        watch = types.Registration(
            id="token-budget/watch",
            method=types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            register_options={"watchers": [{"globPattern": _WATCHED}]},
        )
        session.server.client_register_capability(types.RegistrationParams(registrations=[watch]))
    session.spawn(_pull_settings(session))


async def _poll(session: Session) -> None:
    """Not every client watches files, and none watches everything that a file may refer to."""
    seen, skipped, pause = 0, False, _POLL_SECONDS
    while True:
        await asyncio.sleep(pause)
        revisions = sum(folder.project.revision for folder in session.folders)
        skipped = revisions != seen and not skipped  # rather not in the midst of typing
        if not skipped:
            start = time.process_time()
            session.refresh()
            pause = max(_POLL_SECONDS, (time.process_time() - start) / _POLL_SHARE)
            session.server.transport.when_idle()
        seen = sum(folder.project.revision for folder in session.folders)


def disk_changed(session: Session, _: object) -> None:
    session.refresh()


def opened(session: Session, params: types.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    session.refresh()
    session.attach(Buffer(document.uri, document.text, document.version))
    if file := session.locate(document.uri):
        file.folder.published.pop(document.uri, None)


def changed(session: Session, params: types.DidChangeTextDocumentParams) -> None:
    if params.text_document.uri in session.open:
        file, buffer = session.open[params.text_document.uri]
        buffer.apply(params.content_changes, session.units)
        buffer.version = params.text_document.version
        session.use(file, buffer)


def closed(session: Session, params: types.DidCloseTextDocumentParams) -> None:
    session.detach(params.text_document.uri)
    for folder in [folder for folder in session.folders if folder.implicit and not folder.buffers]:
        _drop(session, folder)


def _drop(session: Session, folder: Folder) -> None:
    session.folders.remove(folder)
    Publisher(session).withdraw(folder, set(folder.published))


def folders_changed(session: Session, params: types.DidChangeWorkspaceFoldersParams) -> None:
    buffers = [buffer for _, buffer in session.open.values()]
    for buffer in buffers:
        session.detach(buffer.uri)
    removed = {path_of(folder.uri) for folder in params.event.removed}
    for folder in [folder for folder in session.folders if folder.implicit or folder.path in removed]:
        _drop(session, folder)
    for added in params.event.added:
        session.add_folder(added.uri)
    for buffer in buffers:
        session.attach(buffer)


def settings_changed(session: Session, params: types.DidChangeConfigurationParams) -> None:
    if not _use_settings(session, params.settings):
        session.spawn(_pull_settings(session))


async def _pull_settings(session: Session) -> None:
    if session.supports("workspace.configuration"):
        with suppress(JsonRpcException):
            wanted = types.ConfigurationParams(items=[types.ConfigurationItem(section=_SECTION)])
            for values in await session.server.workspace_configuration_async(wanted) or ():
                _use_settings(session, values)
            session.server.transport.when_idle()


def _use_settings(session: Session, values: Any) -> bool:
    """They may come bare, or under `settings` or `tokenBudget`. Returns whether there were any."""
    if not isinstance(values, dict) or not values:
        return False
    for wrapper in ("settings", _SECTION):
        if wrapper in values:
            values = values[wrapper] if isinstance(values[wrapper], dict) else {}
    overrides = list(from_editor({key: value for key, value in values.items() if key not in _CLIENT_ONLY}))
    if overrides != session.overrides:
        session.overrides = overrides
        for folder in session.folders:
            folder.project.set_overrides(overrides)
    return True
