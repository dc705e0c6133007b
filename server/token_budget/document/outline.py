"""Fences, comments and headings, as the author meant them.

Authors nest fences of equal length in templates, which CommonMark reads as closing the outer one. An agent sees the
nesting, so this scanner does too. It runs on every keystroke; `blocks` has the exact CommonMark reading, on demand.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from token_budget.document.text import Span, indent_of

# Every pattern starts at a literal line break, which is far quicker to search for than `^`.
_STRUCTURE = re.compile(
    r"\n(?=[ \t>*+0-9.)-]*+[#`~<=]|---)"  # most lines fail here, quickly
    r"(?:(?P<heading> {0,3}#{1,6})(?![^ \t\n])(?P<title>.*)"
    r"|(?P<lead>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?)(?P<fence>`{3,}+|~{3,}+)(?P<info>.*)"
    r"|[ \t]*+(?P<comment><!--)"
    r"|(?P<underline>={3,}+|-{3,}+)[ \t]*+(?![^\n]))"
)
_NOT_A_TITLE = re.compile(r"[ \t>|<#`~=_-]|[*+] |\d+[.)] ")
_DEDENT = re.compile(r"\n[^\s>]")
_NESTING_LOOKAHEAD = 200


class Fence(NamedTuple):
    start: int
    end: int  # before the closing line's line end
    language: str
    closed: bool = True


Located = TypeVar("Located", Span, Fence)


class Heading(NamedTuple):
    start: int
    end: int
    level: int
    title: str


class Outline(NamedTuple):
    headings: list[Heading]
    fences: list[Fence]
    comments: list[Span]


def enclosing(ordered: Sequence[Located], offset: int) -> Located | None:
    """The fence or comment that holds an offset."""
    index = bisect_left(ordered, (offset + 1,)) - 1
    return ordered[index] if index >= 0 and offset < ordered[index].end else None


def scan(text: str) -> Outline:
    # With the leading line break, a match starts at the offset that its line has in `text`.
    padded = "\n" + text
    marks = list(_STRUCTURE.finditer(padded))
    outline = Outline([], [], [])
    done = 0
    last_comment_end = text.rfind("-->")
    for index, mark in enumerate(marks):
        start = mark.start()
        if start < done:
            continue
        kind = mark.lastgroup
        if kind == "title":
            hashes, title = mark[1], mark[2].strip()
            if title[-1:] == "#" and title.rstrip("#")[-1:] in ("", " "):
                title = title.rstrip("# ")
            outline.headings.append(Heading(start, mark.end() - 1, hashes.count("#"), title))
        elif kind == "info":
            if "`" not in mark["info"] or mark["fence"][0] == "~":
                outline.fences.append(_fence(text, marks, index))
                done = outline.fences[-1].end
        elif kind == "comment":
            if start < last_comment_end:
                done = text.find("-->", start) + 3
                outline.comments.append(Span(start, done))
        elif heading := _underlined(text, start, mark.end() - 1, done):
            outline.headings.append(heading)
    return outline


def _fence(text: str, marks: list[re.Match[str]], index: int) -> Fence:
    opener = marks[index]
    marker, lead = opener["fence"], opener["lead"]
    language = opener["info"].strip().partition(" ")[0].lower()
    following = marks[index + 1 : index + 2]
    if following and following[0][0] == f"\n{lead}{marker}" and not lead.strip():  # nearly always
        return Fence(opener.start(), following[0].end() - 1, language)
    deepest = len(lead.expandtabs(4)) + 3
    depth, first_close = 1, None
    for at in range(index + 1, len(marks)):
        mark = marks[at]
        if at - index > _NESTING_LOOKAHEAD and (first_close or lead):
            break
        other = mark["fence"]
        if not other or not other.startswith(marker) or indent_of(mark["lead"]) > deepest:
            continue
        if mark["info"].strip():
            depth += "`" not in mark["info"]
        elif not mark["lead"].strip(" \t>") and (">" in mark["lead"]) == (">" in lead):
            depth -= 1
            first_close = first_close or mark
            if depth == 0:
                return Fence(opener.start(), mark.end() - 1, language)
    if first_close:
        return Fence(opener.start(), first_close.end() - 1, language)
    dedent = _DEDENT.search(text, opener.end() - 1) if lead else None  # an open fence ends with its list item
    return Fence(opener.start(), dedent.start() if dedent else len(text), language, closed=False)


def _underlined(text: str, start: int, end: int, earliest: int) -> Heading | None:
    if start == 0:
        return None
    line = text.rfind("\n", 0, start - 1) + 1
    title = text[line : start - 1]
    stands_alone = line < 2 or text[line - 2] == "\n"
    if line < earliest or not title or not stands_alone or _NOT_A_TITLE.match(title):
        return None
    return Heading(line, end, 1 if text[start] == "=" else 2, title.strip())
