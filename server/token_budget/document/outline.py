"""Fences, comments and headings, as the author meant them.

Authors nest fences of equal length in templates, which CommonMark reads as closing the outer one. An agent sees the
nesting, so this scanner does too. It runs on every keystroke; `blocks` has the exact CommonMark reading, on demand.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from token_budget.document.text import Span, indent_of

# A line that may be structure. Starting at a line break, and not at `^`, saves trying the pattern at every character.
_STRUCTURE = re.compile(
    r"\n(?=[ \t>*+0-9.)-]*+[#`~<=]|---)"  # saves trying the four choices below on a line of ordinary text
    r"(?:(?P<heading> {0,3}#{1,6})(?![^ \t\n])(?P<title>.*)"  # "## Title"
    r"|(?P<lead>[ \t>]*+(?:(?:[-*+]|\d{1,9}[.)]) ++)?)(?P<fence>`{3,}+|~{3,}+)(?P<info>.*)"  # "```sh", "> 1. ~~~"
    r"|[ \t]*+(?P<comment><!--)"  # "<!--"
    r"|(?P<underline>={3,}+|-{3,}+)[ \t]*+(?![^\n]))"  # "===", "---"
)
_NOT_A_TITLE = re.compile(r"[ \t>|<#`~=_-]|[*+] |\d+[.)] ")  # the start of "> quote", "| row" or "1. item"
_DEDENT = re.compile(r"\n[^\s>]")  # a line that is neither indented nor quoted
_NESTING_LOOKAHEAD = 200

SHELLS = frozenset({"bash", "sh", "shell", "zsh", "console", "powershell", "pwsh", "ps1", "!"})
PROSE_FENCES = frozenset({"", "text", "txt", "plaintext", "markdown", "md", "xml", "yaml", "prompt"})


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
            outline.headings.append(_heading(mark))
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


def _heading(mark: re.Match[str]) -> Heading:
    title = mark["title"].strip()
    if title.endswith("#") and title.rstrip("#")[-1:] in ("", " "):  # "## Title ##", but not "## C#"
        title = title.rstrip("# ")
    return Heading(mark.start(), mark.end() - 1, mark["heading"].count("#"), title)


def _fence(text: str, marks: list[re.Match[str]], index: int) -> Fence:
    opener = marks[index]
    language = opener["info"].strip().partition(" ")[0].lower()
    if closer := _closer(marks, index):
        return Fence(opener.start(), closer.end() - 1, language)
    dedent = _DEDENT.search(text, opener.end() - 1) if opener["lead"] else None  # an open fence ends with its list item
    return Fence(opener.start(), dedent.start() if dedent else len(text), language, closed=False)


def _closer(marks: list[re.Match[str]], index: int) -> re.Match[str] | None:
    """The line that balances the fence at `index`; failing that, the first line that could close it."""
    marker, lead = marks[index].group("fence", "lead")
    deepest = len(lead.expandtabs(4)) + 3
    depth, first = 1, None
    for at in range(index + 1, len(marks)):
        mark = marks[at]
        if at - index > _NESTING_LOOKAHEAD and (first or lead):
            break
        if not (mark["fence"] or "").startswith(marker) or indent_of(mark["lead"]) > deepest:
            continue
        change = _depth_change(mark, is_quoted=">" in lead)
        depth += change
        if depth == 0:
            return mark
        if change < 0:
            first = first or mark
    return first


def _depth_change(mark: re.Match[str], *, is_quoted: bool) -> int:
    """1 if a fence line inside a fence opens another, -1 if it closes one, and otherwise 0."""
    if mark["info"].strip():
        return 0 if "`" in mark["info"] else 1
    return -1 if not mark["lead"].strip(" \t>") and (">" in mark["lead"]) == is_quoted else 0


def _underlined(text: str, start: int, end: int, earliest: int) -> Heading | None:
    if start == 0:
        return None
    line = text.rfind("\n", 0, start - 1) + 1
    title = text[line : start - 1]
    stands_alone = line < 2 or text[line - 2] == "\n"
    if line < earliest or not title or not stands_alone or _NOT_A_TITLE.match(title):
        return None
    return Heading(line, end, 1 if text[start] == "=" else 2, title.strip())
