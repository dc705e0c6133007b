"""What the server offers, and its start. The core is imported only after `initialize` has its reply."""

import asyncio
import gc
import logging
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, get_args

from lsprotocol import types

from token_budget.lsp.connection import Connection

if TYPE_CHECKING:
    from token_budget.lsp.handlers import Handlers
    from token_budget.lsp.requests import Requests

Command = Literal[
    "concise",
    "context",
    "timeline",
    "search",
    "show",
    "report",
    "optimize",
    "extract",
    "slim",
    "apply",
    "undo",
    "usage",
    "diff",
    "verify",
    "sinceHead",
    "restore",
]

_ACTION_KINDS = ["quickfix", "refactor.extract", "refactor.inline", "refactor.rewrite"]


class Server(Connection):
    def __init__(self) -> None:
        super().__init__()
        self._add_notifications()
        self._add_requests()
        for name in get_args(Command):
            self.command(f"tokenBudget.{name}")(self._command(name))

    @cached_property
    def handlers(self) -> "Handlers":
        from token_budget.lsp.handlers import Handlers

        assert self.start_params
        return Handlers(self, self.start_params)

    @cached_property
    def requests(self) -> "Requests":
        """Imported later still, so that the index does not wait for the edits and the report."""
        from token_budget.lsp.requests import Requests

        return Requests(self.handlers.workspace)

    def _add_notifications(self) -> None:
        self.feature(types.INITIALIZED)(lambda _: self.handlers.initialized())
        self.feature(types.TEXT_DOCUMENT_DID_SAVE)(lambda _: self.handlers.disk_changed())
        self.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(lambda params: self.handlers.files_changed(params))
        self.feature(types.WORKSPACE_DID_CHANGE_CONFIGURATION)(lambda params: self.handlers.settings_changed(params))
        self.feature(types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS)(lambda params: self.handlers.folders_changed(params))
        # These replace pygls's handlers, whose copy of a document drifts after U+2028 or a form feed.
        replace = self.protocol.fm.add_builtin_feature
        replace(types.TEXT_DOCUMENT_DID_OPEN, lambda params: self.handlers.opened(params))
        self.transport.when_edited = lambda params: self.handlers.changed(params)
        replace(types.TEXT_DOCUMENT_DID_CLOSE, lambda params: self.handlers.closed(params))

    def _add_requests(self) -> None:
        lenses = types.CodeLensOptions(resolve_provider=False)
        actions = types.CodeActionOptions(code_action_kinds=_ACTION_KINDS)
        self.feature(types.TEXT_DOCUMENT_HOVER)(lambda params: self.requests.hover(params))
        self.feature(types.TEXT_DOCUMENT_INLAY_HINT)(lambda params: self.requests.inlay_hints(params))
        self.feature(types.TEXT_DOCUMENT_CODE_LENS, lenses)(lambda params: self.requests.code_lenses(params))
        self.feature(types.TEXT_DOCUMENT_DEFINITION)(lambda params: self.requests.definition(params))
        self.feature(types.TEXT_DOCUMENT_REFERENCES)(lambda params: self.requests.references(params))
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, actions)(lambda params: self.requests.code_actions(params))
        self.feature("tokenBudget/root")(lambda params: self.handlers.workspace.root_of(str(params.uri)))
        self.feature("tokenBudget/work")(lambda params: self.requests.work(str(params.uri)))

    def _command(self, name: Command) -> Callable[..., Any]:
        async def command(*arguments: Any) -> object:
            return await self.requests.execute(name, arguments)

        return command


def serve() -> int:
    logging.basicConfig(level=logging.ERROR, format="token-budget: %(message)s")
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server()
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    gc.enable()
    return asyncio.run(server.transport.run())
