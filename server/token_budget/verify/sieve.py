"""Telling which texts may hold some statements word for word, without taking every file apart."""

import re
import string
from collections.abc import Callable, Iterable
from typing import NamedTuple

from token_budget.verify.texts import Said

_LINK_TARGET = re.compile(rb"\]\([^()\s]*\)")
_PLAIN = (string.ascii_letters + string.digits).encode()
# Byte tables: the first leaves the plain words of a text, and the second takes out what layout may change.
_WORDS_ALONE = bytes(byte if byte in _PLAIN else ord(" ") for byte in range(256)).lower()
_LAYOUT = bytes(byte for byte in range(128) if byte not in _PLAIN)


def _letters(data: bytes) -> bytes:
    return _LINK_TARGET.sub(b"", data).translate(None, _LAYOUT).lower()


class _Wanted(NamedTuple):
    said: Said
    words: set[bytes]
    letters: bytes


class Sieve:
    def __init__(self, wanted: Iterable[Said], commonness: Callable[[str], int] = lambda _: 0) -> None:
        self._by_word: dict[bytes, list[_Wanted]] = {}  # under the rarest plain word, if it has any
        for said in wanted:
            data = _LINK_TARGET.sub(b" ", said.statement.text.encode())
            words = data.translate(_WORDS_ALONE).split()
            rarest = min(words, key=lambda word: (commonness(word.decode()), -len(word)), default=b"")
            self._by_word.setdefault(rarest, []).append(_Wanted(said, set(words), _letters(data)))

    def __bool__(self) -> bool:
        return bool(self._by_word)

    def held_by(self, text: str) -> list[Said]:
        """The statements whose letters stand in a text, in their order."""
        data = text.encode(errors="replace")
        words = {b"", *data.translate(_WORDS_ALONE).split()}
        rare = sorted(self._by_word.keys() & words)
        likely = [one for word in rare for one in self._by_word[word] if one.words <= words]
        letters = _letters(data) if likely else b""
        return [one.said for one in likely if one.letters in letters]
