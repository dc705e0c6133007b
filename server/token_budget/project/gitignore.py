"""Which folders a `.gitignore` takes out of the search."""

import re
import warnings
from collections.abc import Sequence
from functools import lru_cache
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
_WILDCARD = re.compile(r"[*?/!\s]|[\[\\].*")  # all that may not be plain text: "*", "/", and from "[a-z]" or "\#" on


class Line(NamedTuple):
    text: str
    plain_part: str  # it is in every path that the line matches, which spares most lines from being compiled


class IgnoreFile(NamedTuple):
    prefix: str  # its folder with a `/`, or nothing at the root
    lines: Sequence[Line]  # the last one first


def parse(text: str) -> list[Line]:
    lines = (line for line in reversed(text.split("\n")) if line.strip() and not line.startswith("#"))
    return [Line(line, max(_WILDCARD.split(line), key=len)) for line in lines]


@lru_cache(maxsize=4096)
def _compiled(line: str) -> re.Pattern[str] | None:
    from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern  # slow to import

    # Only folders and missing paths are asked about, so the slash that says "only a folder" can go.
    glob = _NAMED_CLASS.sub(lambda name: _CLASSES.get(name[1], name[0]), re.sub(r"/ *$", "", line))
    try:
        with warnings.catch_warnings(action="ignore"):
            return GitIgnoreSpecPattern(glob).regex
    except (ValueError, re.error):  # to git, a malformed line matches nothing
        return None


def is_ignored(folder: str, files: Sequence[IgnoreFile]) -> bool:
    """The last line of the nearest file decides. As in git, a line on a folder above this one has no say."""
    for prefix, lines in reversed(files):
        path = folder[len(prefix) :]
        for line, plain_part in lines:
            if plain_part in path and _matches(line, path):
                return not line.startswith("!")
    return False


def names_something_in(folder: str, files: Sequence[IgnoreFile]) -> bool:
    starts = ((f"{folder[len(prefix) :]}/", lines) for prefix, lines in files)
    return any(line.text.lstrip("/").startswith(start) for start, lines in starts for line in lines)


def _matches(line: str, path: str) -> bool:
    match = regex.search(path) if (regex := _compiled(line)) else None
    return match is not None and match.lastgroup is None  # the group marks a match of a folder above
