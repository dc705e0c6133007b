"""The function behind each message, bound to the workspace."""

from functools import partial
from typing import TYPE_CHECKING

from lsprotocol import types

from token_budget.lsp import actions, commands, features, lifecycle

if TYPE_CHECKING:
    from token_budget.lsp.server import Server


class Handlers:
    def __init__(self, server: "Server", params: types.InitializeParams) -> None:
        workspace = lifecycle.start(server, params)
        self.initialized = partial(lifecycle.initialized, workspace)
        self.disk_changed = workspace.refresh
        self.files_changed = workspace.files_changed
        self.settings_changed = partial(lifecycle.settings_changed, workspace)
        self.folders_changed = partial(lifecycle.folders_changed, workspace)
        self.opened = partial(lifecycle.opened, workspace)
        self.changed = partial(lifecycle.changed, workspace)
        self.closed = partial(lifecycle.closed, workspace)
        self.hover = partial(features.hover, workspace)
        self.inlay_hints = partial(features.inlay_hints, workspace)
        self.code_lenses = partial(features.code_lenses, workspace)
        self.definition = partial(features.definition, workspace)
        self.references = partial(features.references, workspace)
        self.code_actions = partial(actions.code_actions, workspace)
        self.execute = partial(commands.execute, workspace)
