"""Telling which files may hold some statements word for word, without taking every file apart."""

import re
import string
from collections.abc import Iterable
from typing import NamedTuple

from token_budget.verify.texts import Said

_LINK_TARGET = re.compile(rb"\]\([^()\s]*\)")
_PLAIN = (string.ascii_lowercase + string.digits).encode()
# Byte tables: the first leaves the plain words of a text, and the second takes out what layout may change.
_WORDS_ALONE = bytes(byte if byte in _PLAIN else ord(" ") for byte in range(256))
_LAYOUT = bytes(byte for byte in range(128) if byte not in _PLAIN)


def _lowered(text: str) -> bytes:
    return _LINK_TARGET.sub(b"]", text.encode(errors="replace").lower())


class _Wanted(NamedTuple):
    said: Said
    words: set[bytes]
    letters: bytes


class Sieve:
    def __init__(self, wanted: Iterable[Said]) -> None:
        self._by_word: dict[bytes, list[_Wanted]] = {}  # under the longest plain word, if it has any
        for said in wanted:
            data = _lowered(said.statement.text)
            words = data.translate(_WORDS_ALONE).split()
            one = _Wanted(said, set(words), data.translate(None, _LAYOUT))
            self._by_word.setdefault(max(words, key=len, default=b""), []).append(one)

    def __bool__(self) -> bool:
        return bool(self._by_word)

    def held_by(self, text: str) -> list[Said]:
        """The statements whose letters stand in a text, in their order."""
        data = _lowered(text)
        words = {b"", *data.translate(_WORDS_ALONE).split()}
        likely = [one for word in words & self._by_word.keys() for one in self._by_word[word] if one.words <= words]
        letters = data.translate(None, _LAYOUT) if likely else b""
        return [one.said for one in likely if one.letters in letters]
