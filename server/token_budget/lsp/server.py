"""What the server offers, and its start. The core is imported only after `initialize` has its reply."""

import asyncio
import gc
import inspect
import logging
from collections.abc import Callable
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from token_budget import __version__
from token_budget.errors import UserError
from token_budget.lsp.transport import Transport

if TYPE_CHECKING:
    from token_budget.lsp.session import Session

_KINDS = ["quickfix", "refactor.extract", "refactor.inline", "refactor.rewrite"]
# Each handler is `module:function`, and takes the session and the parameters.
_FEATURES: dict[str, tuple[str, object]] = {
    types.INITIALIZED: ("lifecycle:initialized", None),
    types.TEXT_DOCUMENT_DID_SAVE: ("lifecycle:disk_changed", None),
    types.WORKSPACE_DID_CHANGE_WATCHED_FILES: ("lifecycle:disk_changed", None),
    types.WORKSPACE_DID_CHANGE_CONFIGURATION: ("lifecycle:settings_changed", None),
    types.WORKSPACE_DID_CHANGE_WORKSPACE_FOLDERS: ("lifecycle:folders_changed", None),
    types.TEXT_DOCUMENT_HOVER: ("features:hover", None),
    types.TEXT_DOCUMENT_INLAY_HINT: ("features:inlay_hints", None),
    types.TEXT_DOCUMENT_CODE_LENS: ("features:code_lenses", types.CodeLensOptions(resolve_provider=False)),
    types.TEXT_DOCUMENT_DEFINITION: ("features:definition", None),
    types.TEXT_DOCUMENT_REFERENCES: ("features:references", None),
    types.TEXT_DOCUMENT_CODE_ACTION: ("actions:code_actions", types.CodeActionOptions(code_action_kinds=_KINDS)),
}
# These replace pygls's handlers, whose copy of a document drifts after U+2028 or a form feed.
_TEXT_SYNC = {
    types.TEXT_DOCUMENT_DID_OPEN: "lifecycle:opened",
    types.TEXT_DOCUMENT_DID_CHANGE: "lifecycle:changed",
    types.TEXT_DOCUMENT_DID_CLOSE: "lifecycle:closed",
}
_COMMANDS = ("concise", "context", "timeline", "search", "show", "report", "slim", "apply")


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("token-budget", __version__)
        self.transport = Transport(self.protocol)
        self.start_params: types.InitializeParams | None = None
        self.feature(types.INITIALIZE)(lambda params: setattr(self, "start_params", params))
        for method, (handler, options) in _FEATURES.items():
            self.feature(method, options)(self._handler(handler))
        for method, handler in _TEXT_SYNC.items():
            self.protocol.fm.add_builtin_feature(method, self._handler(handler))
        for name in _COMMANDS:
            self.command(f"tokenBudget.{name}")(self._command(name))

    @cached_property
    def session(self) -> "Session":
        from token_budget.lsp.lifecycle import start

        assert self.start_params
        return start(self, self.start_params)

    def _handler(self, name: str) -> Callable[[Any], Any]:
        module, _, function = name.partition(":")
        return lambda params: getattr(import_module(f"token_budget.lsp.{module}"), function)(self.session, params)

    def _command(self, name: str) -> Callable[..., Any]:
        handler = self._handler(f"commands:{name}")

        async def command(*arguments: Any) -> Any:
            try:
                options = arguments[0] if arguments and arguments[0] not in (None, []) else {}
                if not isinstance(options, dict):
                    raise JsonRpcException(
                        f"tokenBudget.{name} takes one object.", types.ErrorCodes.InvalidParams.value
                    )
                self.session.refresh()
                result = handler(options)
                return await result if inspect.isawaitable(result) else result
            except UserError as error:
                raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed.value) from None
            finally:
                self.transport.when_idle()

        return command

    def report_server_error(self, error: Exception, source: Any) -> None:
        """A failed request has its reply. Anything else goes to the log, not into the user's face."""
        if not isinstance(error, JsonRpcException) or error.code == types.ErrorCodes.InternalError.value:
            logging.getLogger(__name__).error("%s", getattr(error, "data", None) or error)


def serve() -> int:
    logging.basicConfig(level=logging.ERROR, format="token-budget: %(message)s")
    logging.getLogger("pygls").setLevel(logging.CRITICAL)
    server = Server()
    gc.freeze()
    gc.set_threshold(50_000, 20, 100)
    gc.enable()
    return asyncio.run(server.transport.run())
