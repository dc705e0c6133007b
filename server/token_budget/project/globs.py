"""Globs with `*`, `**`, `?`, `[...]` and `{a,b}`, over paths with `/`."""

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import product

# `**/`, `*`, `?`, `[a-z]`, `{a,b}`, an escaped character, or plain text.
_TOKEN = re.compile(r"(?:\*\*/)+|\*+|\?|\[[!^]?[\w.-]+\]|\{[^{}]*,[^{}]*\}|\\.|[^*?\[{\\]+|.")


def translate(glob: str) -> str:
    """The regular expression for a glob. It has no capturing groups."""
    parts = []
    for token in _TOKEN.findall(glob):
        if token.startswith("**/"):
            parts.append("(?:[^/]+/)*")
        elif token[0] == "*":
            parts.append("[^/]*" if token == "*" else ".*")
        elif token == "?":
            parts.append("[^/]")
        elif token[0] == "[" and len(token) > 1:
            parts.append(_character_class(token))
        elif token[0] == "{" and len(token) > 1:
            parts.append("(?:" + "|".join(map(translate, token[1:-1].split(","))) + ")")
        else:
            parts.append(re.escape(token[1:] if token[0] == "\\" and len(token) == 2 else token))
    return "".join(parts)


def _character_class(token: str) -> str:
    source = "[^" + token[2:] if token[1] == "!" else token
    try:
        return re.compile(source).pattern if "--" not in source else re.escape(token)
    except re.error:
        return re.escape(token)


@lru_cache(maxsize=512)
def exact(globs: tuple[str, ...]) -> re.Pattern[str]:
    """Use with `fullmatch`."""
    return re.compile("|".join(map(translate, globs)) or "(?!)")


def _at_any_depth(glob: str) -> str:
    """A glob without a slash matches at any depth; one with a slash is anchored."""
    glob = glob.removeprefix("./").rstrip("/")
    return ("" if "/" in glob else "(?:[^/]+/)*") + translate(glob.lstrip("/"))


@lru_cache(maxsize=128)
def _selector(globs: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("(?:" + "|".join(map(_at_any_depth, globs)) + ")(?:/.*)?")


def selects(globs: Iterable[str], path: str) -> bool:
    """Whether a user's globs name `path` or a folder above it."""
    return bool(globs) and bool(_selector(tuple(globs)).fullmatch(path))


def split(text: str) -> list[str]:
    """The globs in a list with commas. A comma between braces is part of its glob."""
    return [glob for part in re.findall(r"(?:\{[^{}]*\}|[^,])+", text) if (glob := part.strip())]


def without_braces(glob: str) -> list[str]:
    """`a.js` and `a.ts` for `a.{js,ts}`."""
    choices = (token[1:-1].split(",") if token[0] == "{" and token[1:] else [token] for token in _TOKEN.findall(glob))
    return list(map("".join, product(*choices)))
