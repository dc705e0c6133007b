"""Globs with `*`, `**`, `?`, `[...]` and `{a,b}`, over paths with `/`."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from token_budget.agents.profile import Matching

# `**/`, `*`, `?`, `[a-z]`, `{a,b}`, an escaped character, or plain text.
_TOKEN = re.compile(r"(?:\*\*/)+|\*+|\?|\[[!^]?[\w.-]+\]|\{[^{}]*,[^{}]*\}|\\.|[^*?\[{\\]+|.")
_STARS_IN_NAME = re.compile(r"(?<=[^/{,*])\*\*+|\*\*+(?=[^/},*])")  # "src/**.py", "a**/b"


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


def matches(globs: tuple[str, ...], path: str, matching: Matching) -> bool:
    """Whether a rule with these globs is for a file."""
    if matching == "gitignore":
        return any(_last_word(_as_gitignore(globs), part) for part in _down_to(path))
    if matching == "glob":
        return any(bool(line.pattern.fullmatch(path)) != line.negated for line in _as_whole_paths(globs))
    return selects(globs, path)


class _Line(NamedTuple):
    pattern: re.Pattern[str]
    negated: bool


def _down_to(path: str) -> Iterator[str]:
    """`a/`, `a/b/` and `a/b/c.py`."""
    yield from (path[: slash.end()] for slash in re.finditer("/", path))
    yield path


def _last_word(lines: list[_Line], path: str) -> bool:
    return next((not line.negated for line in lines if line.pattern.fullmatch(path)), False)


@lru_cache(maxsize=512)
def _as_gitignore(globs: tuple[str, ...]) -> list[_Line]:
    """The last one first. Claude Code drops a closing `/**`, so that `api/**` is any folder of that name."""
    lines = []
    for glob in reversed(globs):
        bare = glob.removeprefix("!").removesuffix("/**")
        pattern = _in_any_folder(bare.rstrip("/")) + "(?<!/)" + ("/" if bare.endswith("/") else "/?")
        lines.append(_Line(re.compile(pattern, re.IGNORECASE), glob.startswith("!")))
    return lines


@lru_cache(maxsize=512)
def _as_whole_paths(globs: tuple[str, ...]) -> list[_Line]:
    bare = (glob.removeprefix("!").removeprefix("./") for glob in globs)
    patterns = ("(?!)" if glob.startswith("/") else _in_any_folder(glob) for glob in bare)
    return [_Line(re.compile(one), glob.startswith("!")) for one, glob in zip(patterns, globs, strict=True)]


def _in_any_folder(glob: str) -> str:
    """Without a slash it matches at any depth. Two stars that are part of a name count as one."""
    return ("" if "/" in glob else "(?:[^/]+/)*") + translate(_STARS_IN_NAME.sub("*", glob.lstrip("/")))


def split(text: str) -> list[str]:
    """The globs in a list with commas. A comma between braces is part of its glob."""
    return [glob for part in re.findall(r"(?:\{[^{}]*\}|[^,])+", text) if (glob := part.strip())]


def without_braces(glob: str) -> list[str]:
    """`a.js` and `a.ts` for `a.{js,ts}`."""
    choices = (token[1:-1].split(",") if token[0] == "{" and token[1:] else [token] for token in _TOKEN.findall(glob))
    return list(map("".join, product(*choices)))
