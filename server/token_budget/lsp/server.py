"""What the server offers, and its start. The core is imported only after `initialize` has its reply."""

import asyncio
import gc
import logging
from collections.abc import Callable
from functools import cached_property
from typing import Any

from lsprotocol import types

from token_budget.api.command import load
from token_budget.api.registry import COMMANDS
from token_budget.lsp.connection import Connection

_ACTION_KINDS = ["quickfix", "refactor.extract", "refactor.inline", "refactor.rewrite"]


class Server(Connection):
    def __init__(self) -> None:
        super().__init__()
        self._add_notifications()
        self._add_requests()
        for name in (name for name, command in COMMANDS.items() if command.lsp):
            self.command(f"tokenBudget.{name}")(self._command(name))

    @cached_property
    def state(self) -> Any:
        """Our own `Workspace`. The name `workspace` is pygls's."""
        return load("lsp", "lifecycle:start")(self, self.start_params)

    def _handler(self, function: str) -> Callable[[Any], Any]:
        """It is imported at its first message, so that the index does not wait for the edits and the report."""
        return lambda params: load("lsp", function)(self.state, params)

    def _add_notifications(self) -> None:
        self.feature(types.INITIALIZED)(self._handler("lifecycle:initialized"))
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda _: self.state.refresh())
        self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda params: self.state.files_changed(params))
        self.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(self._handler("lifecycle:settings_changed"))
        self.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(self._handler("lifecycle:folders_changed"))
        # These replace pygls's handlers, whose copy of a document drifts after U+2028 or a form feed.
        replace = self.protocol.fm.add_builtin_feature
        replace(types.TEXT_DOCUMENT_DID_OPEN, self._handler("lifecycle:opened"))
        self.transport.when_edited = self._handler("lifecycle:changed")
        replace(types.TEXT_DOCUMENT_DID_CLOSE, self._handler("lifecycle:closed"))

    def _add_requests(self) -> None:
        lenses = types.CodeLensOptions(resolve_provider=False)
        actions = types.CodeActionOptions(code_action_kinds=_ACTION_KINDS)
        self.feature(types.TEXT_DOCUMENT_HOVER)(self._handler("features:hover"))
        self.feature(types.TEXT_DOCUMENT_INLAY_HINT)(self._handler("features:inlay_hints"))
        self.feature(types.TEXT_DOCUMENT_CODE_LENS, lenses)(self._handler("features:code_lenses"))
        self.feature(types.TEXT_DOCUMENT_DEFINITION)(self._handler("features:definition"))
        self.feature(types.TEXT_DOCUMENT_REFERENCES)(self._handler("features:references"))
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, actions)(self._handler("actions:code_actions"))
        self.feature("tokenBudget/root")(lambda params: self.state.root_of(str(params.uri)))
        self.feature("tokenBudget/work")(lambda params: self._handler("features:work")(str(params.uri)))

    def _command(self, name: str) -> Callable[..., Any]:
        async def command(*arguments: Any) -> object:
            return await load("lsp", "commands:execute")(self.state, name, arguments)

        return command


def serve() -> int:
    logging.basicConfig(level=logging.ERROR, format="token-budget: %(message)s")
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server()
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    gc.enable()
    return asyncio.run(server.transport.run())
