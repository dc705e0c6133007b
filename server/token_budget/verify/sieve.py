"""Telling which texts may hold some statements word for word, without taking every file apart."""

import re
import string
from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick

from token_budget.verify.texts import Said

_LINK_TARGET = re.compile(rb"\]\([^()\s]*\)")
_LAYOUT = bytes(byte for byte in range(128) if chr(byte) not in string.ascii_letters + string.digits)


def _letters(text: str) -> bytes:
    """Without all that layout may change."""
    return _LINK_TARGET.sub(b"", text.encode(errors="replace")).translate(None, _LAYOUT).lower()


class Sieve:
    def __init__(self, wanted: Iterable[Said]) -> None:
        by_letters: dict[bytes, list[Said]] = {}
        for said in wanted:
            by_letters.setdefault(_letters(said.statement.text), []).append(said)
        by_letters.pop(b"", None)
        self._wanted, self._finder = list(by_letters.values()), BytesAhoCorasick(list(by_letters))

    def __bool__(self) -> bool:
        return bool(self._wanted)

    def held_by(self, text: str) -> list[Said]:
        """The statements whose letters stand in a text, in their order."""
        found = self._finder.find_matches_as_indexes(_letters(text), overlapping=True)
        return [said for number in sorted({number for number, _, _ in found}) for said in self._wanted[number]]
