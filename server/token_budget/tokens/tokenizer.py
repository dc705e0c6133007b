"""The o200k tokenizer, and the thread in which it loads and counts while the analysis goes on.

That thread never ends. kitoken's allocator crashes the process if the thread that imported it has ended, and a caller's
own thread may.
"""

import os
from contextlib import suppress
from functools import cache
from queue import SimpleQueue
from threading import Event, Thread
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kitoken import Kitoken

VOCABULARY = os.path.join(os.path.dirname(__file__), "data", "o200k_base.kit")

_BATCH = 100  # texts; the tokens of a batch are all in memory at once


class Tokenizer(Thread):
    def __init__(self) -> None:
        super().__init__(name="tokenizer", daemon=True)
        self.imported, self._loaded = Event(), Event()
        self._outcome: Kitoken | Exception
        self._jobs: SimpleQueue[tuple[list[str], dict[str, int]]] = SimpleQueue()

    def run(self) -> None:
        try:
            from kitoken import Kitoken

            self.imported.set()
            self._outcome = Kitoken.from_file(VOCABULARY)
        except Exception as error:
            self._outcome = error
        self.imported.set()
        self._loaded.set()
        while True:
            job = self._jobs.get()
            with suppress(Exception):  # whoever asks for such a count gets the error
                self._count_into(*job)

    def _encoder(self) -> "Kitoken":
        self._loaded.wait()
        if isinstance(self._outcome, Exception):
            raise self._outcome
        return self._outcome

    def count(self, text: str) -> int:
        """In the caller's thread."""
        return len(self._encoder().encode(text))

    def count_later(self, texts: list[str], counts: dict[str, int]) -> None:
        """In this thread, which fills in `counts` as it goes."""
        self._jobs.put((texts, counts))

    def _count_into(self, texts: list[str], counts: dict[str, int]) -> None:
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            counts.update(zip(batch, map(len, self._encoder().encode_all(batch)), strict=True))


@cache
def tokenizer() -> Tokenizer:
    """The first call starts it, and waits only for the import: two threads that run Python would take turns."""
    started = Tokenizer()
    started.start()
    started.imported.wait()
    return started
