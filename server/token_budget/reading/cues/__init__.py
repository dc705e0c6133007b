"""The words that the rules look for: one TOML file for each language.

Each key holds regular expressions, matched in any letter case. `en.toml` explains the keys.
"""

import re
import tomllib
from functools import cache, cached_property
from pathlib import Path
from typing import Any

_NEVER = "(?!)"  # matches nothing
_ASCII = bytes(range(128))
_CODE_SPAN = re.compile(r"`[^`\n]+`")


@cache
def _languages() -> dict[str, dict[str, Any]]:
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))}


class Cues:
    """The cues of some languages. Each key is an attribute, which is compiled on first use."""

    def __init__(self, languages: tuple[str, ...]) -> None:
        self.languages, self.is_english = languages, languages == ("en",)
        self._tables = [_languages()[language] for language in languages]

    def __getattr__(self, key: str) -> re.Pattern[str]:
        if key not in _languages()["en"]:
            raise AttributeError(key)
        pattern = vars(self)[key] = re.compile(self._source(key), re.IGNORECASE)
        return pattern

    def _source(self, key: str) -> str:
        """Latin cues also stand next to CJK letters, so their edges are not plain word boundaries."""
        found = ((table.get("letters"), "|".join(table[key])) for table in self._tables if key in table)
        return "|".join(f"(?<!{letter})(?:{words})(?!{letter})" if letter else words for letter, words in found)

    @cached_property
    def verb(self) -> re.Pattern[str]:
        """Any verb that may stand before a path. `lastgroup` tells its kind."""
        any_verb = "|".join(f"(?P<{kind}>{self._source(kind)})" for kind in ("read", "glance", "write", "other"))
        at_a_word = r"(?a:\b(?=\w))" if self.is_english else ""  # saves trying each kind everywhere else
        return re.compile(f"{at_a_word}(?:{any_verb})", re.IGNORECASE)

    def phrase(self, key: str) -> str:
        """Our own words, in the last of the languages. `language_of` chooses it."""
        return str(self._tables[-1][key])


_for_languages = cache(Cues)


def cues_for(text: str) -> Cues:
    """English, which every translation mixes in, and each language that `text` shows a sign of."""
    found = {name for name, table in _languages().items() for word in table.get("sign_words", ()) if word in text}
    rest = "" if text.isascii() else text.encode().translate(None, _ASCII).decode()
    if any(map(str.isalpha, rest)):
        found.update(name for name, table in _languages().items() if re.search(table.get("sign", _NEVER), rest))
    return _for_languages(("en", *sorted(found)))


def language_of(text: str) -> Cues:
    """The language to write in beside `text`. A name or a quoted word from another language does not decide it."""
    prose, others = _CODE_SPAN.sub(" ", text), cues_for(text).languages[1:]
    # In a tie English wins, and then the later name, which is the more special one: "zh-hant" before "zh".
    language = max(("en", *reversed(others)), key=lambda one: len(_for_languages((one,)).common.findall(prose)))
    return _for_languages(("en",) if language == "en" else ("en", language))


def phrases(key: str) -> list[str]:
    """One of our phrases in every language."""
    return [table[key] for table in _languages().values()]
