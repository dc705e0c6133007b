"""An agent's own tokenizer, where it is installed; otherwise an estimate from o200k.

These are far slower than o200k, so no rule and nothing on the path of a keystroke may call them.
"""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from token_budget.tokens import o200k
from token_budget.tokens.chunks import LINE_CUT, ChunkCache

Counter = Callable[[str], int]

_CLAUDE_FAMILY = "4.8"
_CLAUDE_MESSAGE_FRAME = 6
_CLAUDE_AT_ONCE = 32_000  # characters; about a tenth of a second


class NativeCount(NamedTuple):
    tokenizer: str
    tokens: int
    estimate: bool

    def __str__(self) -> str:
        return f"{'≈' if self.estimate else ''}{self.tokens:,} {self.tokenizer}"


@cache
def _claude() -> Counter | None:
    try:
        from ctok import token_count
    except ImportError:
        return None
    # ctok counts a whole message, whose frame absorbs trailing line breaks. A sentinel keeps them.
    sentinel = token_count("#", _CLAUDE_FAMILY)
    inner = ChunkCache(lambda chunk: token_count(chunk + "#", _CLAUDE_FAMILY) - sentinel)

    def count(text: str) -> int:
        *head, last = LINE_CUT.split(text)
        return sum(map(inner, head)) + int(token_count(last, _CLAUDE_FAMILY)) - _CLAUDE_MESSAGE_FRAME

    return count


@cache
def _gemini() -> Counter | None:
    try:
        from splintr import Tokenizer
    except ImportError:
        return None
    tokenizer = Tokenizer.from_pretrained("gemma3")
    return ChunkCache(lambda text: len(tokenizer.encode_raw(text)))  # whole texts: Gemma's counts may not add up


# Name, counter, and the median ratio to o200k on English instruction files.
_TOKENIZERS: dict[str, tuple[str, Callable[[], Counter | None], float]] = {
    "claude": ("Claude", _claude, 1.62),
    "gemini": ("Gemini", _gemini, 1.08),
}


def native_count(tokenizer: str, texts: Sequence[str], *, at_once: bool = False) -> NativeCount | None:
    """The count of `texts` in a profile's tokenizer. None where that is o200k or depends on the model.

    With `at_once`, text that would take Claude's tokenizer long gets the estimate.
    """
    if tokenizer not in _TOKENIZERS:
        return None
    name, load, ratio = _TOKENIZERS[tokenizer]
    is_too_slow = at_once and tokenizer == "claude" and sum(map(len, texts)) > _CLAUDE_AT_ONCE
    count = None if is_too_slow else load()
    if count is None:
        return NativeCount(name, round(sum(map(o200k.count, texts)) * ratio), estimate=True)
    return NativeCount(name, sum(count(text) for text in texts if text), estimate=False)
