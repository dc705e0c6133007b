"""The words that tell a read from a mention and a call from a citation: one TOML file for each language.

Each key holds regular expressions, matched in any letter case. `en.toml` explains the keys.
"""

import re
import tomllib
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from token_budget.document.text import beyond_ascii, occurrences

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

    def may_guard(self, text: str) -> bool:
        """A quick way to pass over most text, for languages that list `guard_stems`."""
        lowered = text.lower()
        return any(stem in lowered for table in self._tables for stem in table.get("guard_stems", [""]))

    @property
    def guard_text(self) -> str:
        return str(self._tables[-1]["guard_text"])


@cache
def _sign_words() -> list[tuple[str, str]]:
    return [(word, name) for name, table in _languages().items() for word in table.get("sign_words", ())]


_for_languages = cache(Cues)


def cues_for(text: str) -> Cues:
    """English, which every translation mixes in, and each language that `text` shows a sign of."""
    found = {name for word, name in _sign_words() if word in text}
    rest = beyond_ascii(text)
    if any(map(str.isalpha, rest)):
        found.update(name for name, table in _languages().items() if re.search(table.get("sign", _NEVER), rest))
    return _for_languages(("en", *sorted(found)))


def constitution_words(text: str) -> Iterator[int]:
    """The offsets at which the constitution may be named. It is a quick way to pass over most text."""
    for table in _languages().values():
        for stem in table.get("constitution_stems", ()):
            yield from occurrences(text, stem)
