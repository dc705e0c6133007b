"""Exact `o200k_base` counts, from the vocabulary that ships with the package.

The tokenizer lets other threads run while it loads and counts, so both can go on beside the analysis.
"""

import os
from collections.abc import Iterable
from functools import cache, lru_cache
from threading import Lock, Thread
from typing import TYPE_CHECKING

from token_budget.tokens.chunks import ChunkCache, pieces

if TYPE_CHECKING:
    from kitoken import Kitoken

NAME = "o200k_base"
VOCABULARY = os.path.join(os.path.dirname(__file__), "data", "o200k_base.kit")

_SPLIT_ABOVE = 1024
_BATCH = 100  # texts; the tokens of a batch are all in memory at once

_loading = Lock()
_ahead: dict[str, int] = {}


@cache
def _load() -> "Kitoken":
    from kitoken import Kitoken

    return Kitoken.from_file(VOCABULARY)


def _tokenizer() -> "Kitoken":
    with _loading:
        return _load()


_cached = ChunkCache(lambda text: len(_tokenizer().encode(text)))


def load_ahead() -> None:
    import kitoken  # noqa: F401  # here, since a thread that imports has to take turns with this one at every step

    Thread(target=_tokenizer).start()


def count_ahead(texts: Iterable[str]) -> None:
    """Start on texts that `count` will be asked for. They take the place of those given earlier."""
    _ahead.clear()
    Thread(target=_count_all, args=(list(dict.fromkeys(texts)),)).start()


def _count_all(texts: list[str]) -> None:
    for start in range(0, len(texts), _BATCH):
        batch = texts[start : start + _BATCH]
        _ahead.update(zip(batch, map(len, _tokenizer().encode_all(batch)), strict=True))


def count(text: str) -> int:
    """The number of tokens in `text`. Special tokens count as the plain text they are."""
    if tokens := _ahead.get(text):
        return tokens
    if len(text) > _SPLIT_ABOVE:
        return _count_long(text)
    return _cached(text) if text else 0


@lru_cache(maxsize=4)
def _count_long(text: str) -> int:
    parts = pieces(text)
    return sum(map(count, parts)) if len(parts) > 1 else _cached(text)


def may_exceed(limit: int, *texts: str) -> bool:
    """A token is at least one byte, so a short text needs no tokenizer."""
    return sum(map(len, texts)) > limit or sum(len(text.encode()) for text in texts) > limit
