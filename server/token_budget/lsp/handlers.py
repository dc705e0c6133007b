"""The function behind each notification, bound to the workspace."""

from functools import partial
from typing import TYPE_CHECKING

from lsprotocol import types

from token_budget.lsp import lifecycle

if TYPE_CHECKING:
    from token_budget.lsp.server import Server


class Handlers:
    def __init__(self, server: "Server", params: types.InitializeParams) -> None:
        self.workspace = workspace = lifecycle.start(server, params)
        self.initialized = partial(lifecycle.initialized, workspace)
        self.disk_changed = workspace.refresh
        self.files_changed = workspace.files_changed
        self.settings_changed = partial(lifecycle.settings_changed, workspace)
        self.folders_changed = partial(lifecycle.folders_changed, workspace)
        self.opened = partial(lifecycle.opened, workspace)
        self.changed = partial(lifecycle.changed, workspace)
        self.closed = partial(lifecycle.closed, workspace)
