"""The function behind each notification, bound to the workspace."""

from functools import partial

from lsprotocol import types

from token_budget.lsp import lifecycle
from token_budget.lsp.connection import Connection


class Handlers:
    def __init__(self, server: Connection, params: types.InitializeParams) -> None:
        self.workspace = workspace = lifecycle.start(server, params)
        self.initialized = partial(lifecycle.initialized, workspace)
        self.disk_changed = workspace.refresh
        self.files_changed = workspace.files_changed
        self.settings_changed = partial(lifecycle.settings_changed, workspace)
        self.folders_changed = partial(lifecycle.folders_changed, workspace)
        self.opened = partial(lifecycle.opened, workspace)
        self.changed = partial(lifecycle.changed, workspace)
        self.closed = partial(lifecycle.closed, workspace)
