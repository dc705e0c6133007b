"""Counting in a second process.

It saves a short-lived command the wait for the tokenizer to load and count: the analysis goes on meanwhile.
"""

import marshal
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import BinaryIO, NoReturn

Counter = Callable[[str], int]


class Worker:
    """It answers batches of texts in the order in which they were sent."""

    def __init__(self, requests: BinaryIO, replies: BinaryIO) -> None:
        self._requests = requests
        self._replies = replies
        self._sending: threading.Thread | None = None

    @staticmethod
    def start(load: Callable[[], Counter]) -> "Worker | None":
        """None where a second process cannot be forked, or would not help. Call it before any thread is started."""
        if sys.platform == "win32" or (os.cpu_count() or 1) < 2:
            return None
        try:
            (inbox, requests), (replies, outbox) = os.pipe(), os.pipe()
            is_child = os.fork() == 0
        except OSError:
            return None
        for unused in (requests, replies) if is_child else (inbox, outbox):
            os.close(unused)
        if is_child:
            _serve(load, os.fdopen(inbox, "rb"), os.fdopen(outbox, "wb"))
        return Worker(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"))

    def send(self, texts: list[str], *, wait: bool = False) -> None:
        """With `wait`, no earlier batch may be unanswered."""
        earlier, data = self._sending, marshal.dumps(texts)

        def write() -> None:
            if earlier:
                earlier.join()
            try:
                _write(self._requests, data)
            except (OSError, ValueError):  # the process has died, as `receive` will tell
                with suppress(OSError):
                    self._requests.close()

        if wait:
            write()
        else:
            self._sending = threading.Thread(target=write, daemon=True)
            self._sending.start()

    def receive(self) -> list[int] | None:
        """The counts of the oldest unanswered batch. None if the process has died."""
        counts = _read(self._replies)
        return marshal.loads(counts) if counts else None


def _write(pipe: BinaryIO, data: bytes) -> None:
    pipe.write(len(data).to_bytes(8) + data)
    pipe.flush()


def _read(pipe: BinaryIO) -> bytes:
    size = int.from_bytes(pipe.read(8))
    data = pipe.read(size)
    return data if len(data) == size else b""


def _serve(load: Callable[[], Counter], inbox: BinaryIO, outbox: BinaryIO) -> NoReturn:
    try:
        for stream in (0, 1, 2):  # whoever reads the command's output must not wait for this process
            os.dup2(os.open(os.devnull, os.O_RDWR), stream)
        count = load()
        while batch := _read(inbox):
            _write(outbox, marshal.dumps(list(map(count, marshal.loads(batch)))))
    finally:
        os._exit(0)
