"""JSON-RPC over standard input and output.

pygls's own loop leaves malformed requests unanswered, and cannot say whether more messages are waiting, which is what
lets edits be coalesced without a timer.
"""

import asyncio
import json
import logging
import os
import re
import sys
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, Literal

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.protocol import JsonRPCProtocol

_State = Literal["new", "running", "shut down"]
_STATE_AFTER: dict[str | None, _State] = {types.INITIALIZE: "running", types.SHUTDOWN: "shut down"}
_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,10})", re.IGNORECASE)  # "Content-Length: 52"


class Transport:
    def __init__(self, protocol: JsonRPCProtocol) -> None:
        self._protocol = protocol
        self._output = os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)  # a stray print must not reach the client
        self._inbox: deque[bytes | None] = deque()
        self._state: _State = "new"
        self.when_idle: Callable[[], None] = lambda: None
        self.when_edited: Callable[[types.DidChangeTextDocumentParams], None] = lambda _: None
        protocol.set_writer(self)

    @property
    def has_input(self) -> bool:
        return bool(self._inbox)

    def write(self, data: bytes) -> None:
        try:
            self._output.write(data)
            self._output.flush()
        except OSError:
            self._inbox.append(None)

    def close(self) -> None:
        self._output.close()

    def send(self, **message: object) -> None:
        """Send plain JSON, which is many times quicker than having lsprotocol's types taken apart."""
        body = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")).encode()
        self.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))

    async def run(self) -> int:
        """Serve until the client leaves. Returns the exit code."""
        loop = asyncio.get_running_loop()
        arrived = asyncio.Event()
        threading.Thread(target=self._read, args=(lambda: loop.call_soon_threadsafe(arrived.set),), daemon=True).start()
        while True:
            await arrived.wait()
            arrived.clear()
            while self._inbox:
                body = self._inbox.popleft()
                if body is None or self._dispatch(body) == types.EXIT:
                    return 0 if self._state == "shut down" else 1
            self.when_idle()

    def _read(self, wake: Callable[[], object]) -> None:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.setmode(0, os.O_BINARY)
        pending = bytearray()
        try:
            while chunk := os.read(0, 1 << 20):
                pending += chunk
                while (end := pending.find(b"\r\n\r\n")) >= 0:
                    header = _LENGTH.search(pending[:end])
                    stop = end + 4 + (int(header[1]) if header else 0)
                    if len(pending) < stop:
                        break
                    self._inbox.append(bytes(pending[end + 4 : stop]))
                    del pending[:stop]
                if self._inbox:
                    wake()
        finally:
            self._inbox.append(None)
            wake()

    def _dispatch(self, body: bytes) -> object:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            self._refuse(None, types.ErrorCodes.ParseError, "The message is not valid JSON in UTF-8.")
            return None
        if not isinstance(message, dict):
            self._refuse(None, types.ErrorCodes.InvalidRequest, "A message must be a JSON object.")
            return None
        method, id_ = message.get("method"), message.get("id")
        is_response = method is None and ("result" in message or "error" in message)
        if not is_response and (
            not isinstance(method, str) or message.get("jsonrpc") != "2.0" or not isinstance(id_, int | str | None)
        ):
            self._refuse(id_, types.ErrorCodes.InvalidRequest, "Not a JSON-RPC 2.0 request.")
            return None
        if method != types.EXIT:
            code, reason = self._handle(message, method)
            if code and id_ is not None and not is_response:
                self._refuse(id_, code, reason)
        return method

    def _handle(self, message: dict[str, Any], method: str | None) -> tuple[int, str]:
        """Returns an error code and its reason, or 0."""
        if self._state == "new" and method != types.INITIALIZE:
            return types.ErrorCodes.ServerNotInitialized, "The first request must be initialize."
        if self._state == "shut down" or (self._state == "running" and method == types.INITIALIZE):
            return types.ErrorCodes.InvalidRequest, f"The server is {self._state}."
        try:
            structured = self._protocol.structure_message({"jsonrpc": "2.0", **message})
        except JsonRpcException:
            if method is None:  # an answer that cannot be understood must still end the wait for it
                failure = {
                    "jsonrpc": "2.0",
                    "id": message.get("id"),
                    "error": {"code": -32603, "message": "Malformed response"},
                }
                return self._handle(failure, "") if isinstance(message.get("id"), str) else (0, "")
            if method not in self._protocol.fm.features | self._protocol.fm.builtin_features:
                return types.ErrorCodes.MethodNotFound, f"Unknown method {method}."
            return types.ErrorCodes.InvalidParams, f"Invalid parameters for {method}."
        if isinstance(structured, types.DidChangeTextDocumentNotification):
            self._edit(structured.params)
        else:
            self._protocol.handle_message(structured)
        self._state = _STATE_AFTER.get(method, self._state)
        return 0, ""

    def _edit(self, params: types.DidChangeTextDocumentParams) -> None:
        """Past pygls, whose dispatch takes a twentieth of a keystroke's time."""
        try:
            self.when_edited(params)
        except Exception:
            logging.getLogger(__name__).exception("Could not apply an edit to %s", params.text_document.uri)

    def _refuse(self, id_: object, code: int, reason: str) -> None:
        self.send(id=id_ if isinstance(id_, int | str) else None, error={"code": int(code), "message": reason})
