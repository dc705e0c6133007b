"""The line to the client. It knows no handler, so every handler may know it."""

import logging
from enum import Enum
from typing import Any

from cattrs import Converter
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer
from pygls.protocol import default_converter

from token_budget import __version__
from token_budget.lsp.transport import Transport


def _member_or_value(value: object, kind: type[Enum]) -> Any:
    return next((member for member in kind if member.value == value), value)


def _lenient_converter() -> Converter:
    """LSP says to ignore an enumeration's unknown values, so they stay as they came."""
    converter: Converter = default_converter()  # type: ignore[no-untyped-call]
    for kind in vars(types).values():
        if isinstance(kind, type) and issubclass(kind, Enum):
            converter.register_structure_hook(kind, _member_or_value)
    return converter


class Connection(LanguageServer):
    def __init__(self) -> None:
        self.converter = _lenient_converter()
        super().__init__("token-budget", __version__, converter_factory=lambda: self.converter)
        self.transport = Transport(self.protocol)
        self.start_params: types.InitializeParams | None = None
        self.feature(types.INITIALIZE)(lambda params: setattr(self, "start_params", params))

    def report_server_error(self, error: Exception, source: Any) -> None:
        """A failed request has its reply. Anything else goes to the log, not into the user's face."""
        if not isinstance(error, JsonRpcException) or error.code == types.ErrorCodes.InternalError.value:
            logging.getLogger(__name__).error("%s", getattr(error, "data", None) or error)
