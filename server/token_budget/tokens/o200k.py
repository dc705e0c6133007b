"""Exact `o200k_base` counts, from the vocabulary that ships with the package."""

from collections.abc import Iterable
from functools import lru_cache

from token_budget.tokens.chunks import ChunkCache, pieces
from token_budget.tokens.tokenizer import tokenizer

NAME = "o200k_base"

_SPLIT_ABOVE = 1024

_ahead: dict[str, int] = {}
_cached = ChunkCache(lambda text: tokenizer().count(text))


def count_ahead(texts: Iterable[str]) -> None:
    """Start on texts that `count` will be asked for. They take the place of those given earlier."""
    _ahead.clear()
    tokenizer().count_later(list(dict.fromkeys(texts)), _ahead)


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
