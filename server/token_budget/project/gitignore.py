"""Which folders a `.gitignore` takes out of the search."""

import re
import warnings
from collections.abc import Sequence
from typing import NamedTuple

# Git knows `[[:digit:]]` and its kin, and pathspec does not.
_NAMED_CLASS = re.compile(r"\[:(\w+):\]")
_CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": " \t",
    "digit": "0-9",
    "lower": "a-z",
    "space": " \t",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}


class Pattern(NamedTuple):
    regex: re.Pattern[str]
    ignores: bool  # False for a line with `!`


class IgnoreFile(NamedTuple):
    prefix: str  # its folder with a `/`, or nothing at the root
    patterns: Sequence[Pattern]


def parse(text: str) -> list[Pattern]:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # slow to import

    patterns = []
    for line in text.split("\n"):
        # Only folders are asked about, so the slash that says "only a folder" can go.
        glob = _NAMED_CLASS.sub(lambda name: _CLASSES.get(name[1], name[0]), re.sub(r"/ *$", "", line))
        try:
            with warnings.catch_warnings(action="ignore"):
                pattern = GitIgnoreSpecPattern(glob)
        except (ValueError, re.error):  # to git, a malformed line matches nothing
            continue
        if pattern.regex:
            patterns.append(Pattern(pattern.regex, bool(pattern.include)))
    return patterns


def is_ignored(folder: str, files: Sequence[IgnoreFile]) -> bool:
    """The last line of the nearest file decides. As in git, a line on a folder above this one has no say."""
    for prefix, patterns in reversed(files):
        path = folder[len(prefix) :]
        for regex, ignores in reversed(patterns):
            if (match := regex.search(path)) and match.lastgroup is None:  # the group marks a match of a folder above
                return ignores
    return False
