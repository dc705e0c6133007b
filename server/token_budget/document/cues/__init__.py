"""The words that tell a read from a mention and a call from a citation: one TOML file for each language.

Each key holds regular expressions, matched in any letter case. `en.toml` explains the keys.
"""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

_NEVER = "(?!)"


@cache
def _languages() -> dict[str, dict[str, Any]]:
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))}


class Cues:
    """The cues of some languages. An attribute is the pattern for the key of that name, compiled on first use."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self._tables = [_languages()[language] for language in languages]

    def source(self, key: str) -> str:
        parts = []
        for table in self._tables:
            if words := "|".join(table.get(key, ())):
                # Latin cues also stand next to CJK letters, so their edges are not plain word boundaries.
                letter = table.get("letters")
                parts.append(f"(?<![{letter}])(?:{words})(?![{letter}])" if letter else words)
        return "|".join(parts) or _NEVER

    def __getattr__(self, key: str) -> re.Pattern[str]:
        if key == "verb":
            source = "|".join(f"(?P<{kind}>{self.source(kind)})" for kind in ("read", "glance", "write", "other"))
        elif key in _languages()["en"]:
            source = self.source(key)
        else:
            raise AttributeError(key)
        pattern = re.compile(source, re.IGNORECASE)
        setattr(self, key, pattern)
        return pattern

    @property
    def guard_text(self) -> str:
        return str(self._tables[-1]["guard_text"])


@cache
def _signs() -> list[tuple[str, re.Pattern[str], bool]]:
    tables = _languages().items()
    return [(name, re.compile(table["sign"]), table.get("ascii", False)) for name, table in tables if "sign" in table]


_for_languages = cache(Cues)


def cues_for(text: str) -> Cues:
    """English, which every translation mixes in, and each language that `text` shows a sign of."""
    plain = text.isascii()
    found = [name for name, sign, in_ascii in _signs() if (in_ascii or not plain) and sign.search(text)]
    return _for_languages(("en", *found))
