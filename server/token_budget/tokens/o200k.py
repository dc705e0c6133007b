"""Exact `o200k_base` counts, from the vocabulary that ships with the package."""

import zlib
from binascii import a2b_base64
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path

from token_budget.tokens.chunks import ChunkCache, paragraphs
from token_budget.tokens.worker import Worker

NAME = "o200k_base"
VOCABULARY = Path(__file__).with_name("data") / "o200k_base.tiktoken.gz"

# The encoding's split pattern. It is part of the vocabulary's definition; a test holds it against tiktoken's.
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"  # "A", "漢"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"  # "a", "漢"
_LEAD = r"[^\r\n\p{L}\p{N}]?"  # the space or sign before a word
_CLITIC = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"  # "'s" in "it's"
PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}"  # " Word", " WORD"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"  # "123", " -->", white space
)

_SPLIT_ABOVE = 4096


@cache
def _load() -> Callable[[str], int]:
    import tiktoken

    # Each line is "token rank", and the ranks count up from 0.
    tokens = zlib.decompress(VOCABULARY.read_bytes(), wbits=31).split()[::2]
    ranks = dict(zip(map(a2b_base64, tokens), range(len(tokens)), strict=True))
    encode = tiktoken.Encoding(NAME, pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={}).encode_ordinary
    ranks.clear()  # the encoder has its own copy, and this one takes 20 MB
    return lambda text: len(encode(text))


class _Counter:
    """Counts in this process, or in a worker once one is started."""

    def __init__(self) -> None:
        self.ahead: dict[str, int | None] = {}
        self._worker: Worker | None = None
        self._unanswered: list[list[str]] = []

    def use_worker(self) -> None:
        self._worker = Worker.start(_load)

    def count_ahead(self, texts: Iterable[str]) -> None:
        if self._worker and (new := [text for text in texts if text not in self.ahead]):
            self.ahead.update(dict.fromkeys(new))
            self._unanswered.append(new)
            self._worker.send(new)

    def collect(self) -> None:
        while self._worker and self._unanswered:
            self.ahead.update(zip(self._unanswered.pop(0), self._worker.receive() or (), strict=False))

    def __call__(self, text: str) -> int:
        if self._worker:
            self._worker.send([text], wait=True)
            if counts := self._worker.receive():
                return counts[0]
            self._worker = None
        return _load()(text)


_counter = _Counter()
_cached = ChunkCache(_counter)

use_worker = _counter.use_worker
count_ahead = _counter.count_ahead  # texts that `count` will be asked for; without a worker it does nothing


def count(text: str) -> int:
    """The number of tokens in `text`. Special tokens count as the plain text they are."""
    _counter.collect()
    if _counter.ahead and (tokens := _counter.ahead.get(text)):
        return tokens
    if len(text) > _SPLIT_ABOVE:
        return sum(map(_cached, paragraphs(text)))
    return _cached(text) if text else 0
