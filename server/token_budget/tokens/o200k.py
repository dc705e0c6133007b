"""Exact `o200k_base` counts, from the vocabulary that ships with the package."""

import zlib
from binascii import a2b_base64
from collections.abc import Callable
from functools import cache
from pathlib import Path

from token_budget.tokens.chunks import ChunkCache, paragraphs

NAME = "o200k_base"
VOCABULARY = Path(__file__).with_name("data") / "o200k_base.tiktoken.gz"

# The encoding's split pattern. It is part of the vocabulary's definition; a test holds it against tiktoken's.
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_CLITIC = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CLITIC}|{_LEAD}{_UPPER}+{_LOWER}*{_CLITIC}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

_SPLIT_ABOVE = 4096


@cache
def _encoder() -> Callable[[str], list[int]]:
    import tiktoken

    # Each line is "token rank", and the ranks count up from 0.
    tokens = zlib.decompress(VOCABULARY.read_bytes(), wbits=31).split()[::2]
    ranks = dict(zip(map(a2b_base64, tokens), range(len(tokens)), strict=True))
    del tokens
    return tiktoken.Encoding(NAME, pat_str=PATTERN, mergeable_ranks=ranks, special_tokens={}).encode_ordinary


_cached = ChunkCache(lambda chunk: len(_encoder()(chunk)))


def count(text: str) -> int:
    """The number of tokens in `text`. Special tokens count as the plain text they are."""
    if len(text) > _SPLIT_ABOVE:
        return sum(map(_cached, paragraphs(text)))
    return _cached(text) if text else 0
