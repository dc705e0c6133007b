"""The words that tell a read from a mention and a call from a citation: one TOML file for each language.

Each key holds regular expressions, matched in any letter case. `en.toml` explains the keys.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from token_budget.document.text import occurrences

_NEVER = "(?!)"  # matches nothing
_ASCII = bytes(range(128))
_CODE_SPAN = re.compile(r"`[^`\n]+`")


@cache
def _languages() -> dict[str, dict[str, Any]]:
    return {path.stem: tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("*.toml"))}


class _Cue:
    """The pattern for the key that has this attribute's name. It is compiled on first use."""

    def __init__(self, *, whole_words: bool = True) -> None:
        self._whole_words = whole_words

    def __set_name__(self, owner: type, key: str) -> None:
        self._key = key

    def __get__(self, cues: "Cues", owner: type) -> re.Pattern[str]:
        pattern = re.compile(cues.source(self._key, whole_words=self._whole_words), re.IGNORECASE)
        setattr(cues, self._key, pattern)
        return pattern


class RarePattern:
    """A pattern that is compiled and tried only for text that holds one of its stems. Most text holds none."""

    def __init__(self, source: str, stems: list[str]) -> None:
        self._source, self._stems = source, stems

    @cached_property
    def pattern(self) -> re.Pattern[str]:
        return re.compile(self._source, re.IGNORECASE)

    def may_be_in(self, text: str) -> bool:
        return any(map(text.lower().__contains__, self._stems))

    def search(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text) if self.may_be_in(text) else None

    def finditer(self, text: str) -> Iterable[re.Match[str]]:
        return self.pattern.finditer(text) if self.may_be_in(text) else ()

    def match(self, text: str, start: int = 0) -> re.Match[str] | None:
        return self.pattern.match(text, start) if self.may_be_in(text) else None


class _RareCue:
    """A cue that has an entry in the table `stems`. In a language without one, all text is tried."""

    def __set_name__(self, owner: type, key: str) -> None:
        self._key = key

    def __get__(self, cues: "Cues", owner: type) -> RarePattern:
        pattern = RarePattern(cues.source(self._key), cues.stems(self._key))
        setattr(cues, self._key, pattern)
        return pattern


class Cues:
    """The cues of some languages."""

    common = _Cue()

    # Reads and writes
    read = _Cue()
    look_up = _Cue()
    after_path = _Cue()
    insists = _Cue()
    moves_on = _Cue()
    before_order = _Cue()
    opener = _Cue()
    subject = _Cue()
    before_infinitive = _Cue()
    procedure = _RareCue()
    someone_elses = _Cue()
    several = _Cue()
    some_of = _Cue()
    for_example = _Cue()
    rely_on = _Cue()
    every_time = _Cue()
    not_always = _Cue()
    carry_out = _Cue()
    case_header = _Cue()
    cross_reference = _Cue()
    specimen = _Cue()
    not_object = _Cue()
    read_after = _RareCue()
    write_after = _RareCue()
    reading_list = _Cue()
    negation = _Cue()
    reported = _Cue()
    sample = _Cue()
    guard = _RareCue()
    this_file = _Cue()
    forward = _Cue()
    reread = _Cue()
    edit = _Cue()
    partial = _Cue()
    append = _Cue()
    overwrite = _Cue()
    constitution = _Cue()

    # Conditions and subagents
    condition = _Cue()
    new_clause = _Cue()
    argument = _Cue()
    only_if = _Cue()
    procedure_title = _Cue()
    side_title = _Cue()
    entered_if = _Cue()
    showing_title = _Cue()
    if_it_exists = _Cue()
    always_true = _Cue()
    otherwise = _Cue()
    choice = _Cue()
    choice_by = _Cue()
    in_every_case = _Cue()
    subagent = _RareCue()
    each_in_a_subagent = _RareCue()

    # Commands
    invoke = _Cue()
    consult = _Cue()
    filler = _Cue()
    step_label = _Cue()
    in_turn = _Cue()
    required = _Cue()
    exception = _Cue()
    by_means_of = _Cue()
    prohibition = _Cue()
    after_name = _Cue()
    for_each = _Cue()
    skips_step = _Cue()
    some_day = _Cue()
    handoff = _Cue()
    suggestion = _Cue()
    advice = _Cue()
    purpose = _Cue()
    then = _Cue()
    alternative = _Cue()
    one_of = _Cue()
    sequence = _Cue()
    no_call_before = _Cue()
    not_callee = _Cue()
    no_call_after = _Cue()
    asks = _Cue()
    may_ask = _Cue()
    unattended = _Cue()

    # Parts of a body
    handoff_title = _Cue()
    trouble_title = _Cue(whole_words=False)
    example_title = _Cue()
    look_up_title = _Cue()
    step_title = _Cue()
    branch_title = _Cue()
    material = _Cue(whole_words=False)
    on_request = _Cue()
    other_branch = _Cue()
    all_cases = _Cue()
    goes_on = _Cue()
    deciding = _Cue()
    rare_case = _Cue()
    standing = _Cue()
    checks_for = _Cue()
    is_there = _Cue()
    is_absent = _Cue()
    pointer_end = _Cue()
    vague_condition = _Cue()

    def __init__(self, languages: tuple[str, ...]) -> None:
        self.languages = languages
        self.is_english = languages == ("en",)
        self._tables = [_languages()[language] for language in languages]

    def source(self, key: str, *, whole_words: bool = True) -> str:
        parts = []
        for table in self._tables:
            if words := "|".join(table.get(key, ())):
                # Latin cues also stand next to CJK letters, so their edges are not plain word boundaries.
                letter = whole_words and table.get("letters")
                parts.append(f"(?<!{letter})(?:{words})(?!{letter})" if letter else words)
        return "|".join(parts) or _NEVER

    def stems(self, key: str) -> list[str]:
        return [stem for table in self._tables if key in table for stem in table.get("stems", {}).get(key, [""])]

    @cached_property
    def verb(self) -> re.Pattern[str]:
        """Any verb that may stand before a path. `lastgroup` tells its kind."""
        kinds = ("read", "glance", "write", "other")
        any_verb = "|".join(f"(?P<{kind}>{self.source(kind)})" for kind in kinds)
        at_a_word = r"(?a:\b(?=\w))" if self.is_english else ""  # saves trying each kind everywhere else
        return re.compile(f"{at_a_word}(?:{any_verb})", re.IGNORECASE)

    def states_condition(self, text: str, *, looks: bool = True) -> bool:
        """With `looks`, "if it exists" is none: the project settles that."""
        rest = self.always_true.sub("", self.if_it_exists.sub("", text) if looks else text)
        return bool(self.otherwise.search(rest) or (self.condition.search(rest) and not self.guard.search(rest)))

    def phrase(self, key: str) -> str:
        """Our own words, in the last of the languages. `language_of` chooses it."""
        return str(self._tables[-1][key])


@cache
def _sign_words() -> list[tuple[str, str]]:
    return [(word, name) for name, table in _languages().items() for word in table.get("sign_words", ())]


_for_languages = cache(Cues)


def cues_for(text: str) -> Cues:
    """English, which every translation mixes in, and each language that `text` shows a sign of."""
    found = {name for word, name in _sign_words() if word in text}
    rest = "" if text.isascii() else text.encode().translate(None, _ASCII).decode()
    if any(map(str.isalpha, rest)):
        found.update(name for name, table in _languages().items() if re.search(table.get("sign", _NEVER), rest))
    return _for_languages(("en", *sorted(found)))


def language_of(text: str) -> Cues:
    """The language to write in beside `text`. A name or a quoted word from another language does not decide it."""
    prose, others = _CODE_SPAN.sub(" ", text), cues_for(text).languages[1:]

    def words_in(language: str) -> int:
        return len(_for_languages((language,)).common.findall(prose))

    # In a tie English wins, and then the later name, which is the more special one: "zh-hant" before "zh".
    language = max(("en", *reversed(others)), key=words_in)
    return _for_languages(("en",) if language == "en" else ("en", language))


def phrases(key: str) -> list[str]:
    """One of our phrases in every language."""
    return [table[key] for table in _languages().values()]


def constitution_words(text: str) -> Iterator[int]:
    """The offsets at which the constitution may be named.

    Looking for plain stems saves running the `constitution` cue over the whole file after every edit.
    """
    for table in _languages().values():
        for stem in table.get("constitution_stems", ()):
            yield from occurrences(text, stem)
