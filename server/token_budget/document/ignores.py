"""`<!-- token-budget: ignore RULE -->` and `<!-- token-budget: ignore-file RULE -->`."""

import re
from bisect import bisect_right
from typing import NamedTuple

from token_budget.document.blocks import Block
from token_budget.document.document import Document
from token_budget.document.text import Span, line_around

# "<!-- token-budget: ignore RULE, RULE -- reason -->", or with "ignore-file"
_COMMENT = re.compile(r"<!--[ \t]*token-budget:[ \t]*ignore(-file)?(?![\w-])([^>\n]{0,400}?)-->")
_RULE = re.compile(r"[a-z]+(?:-[a-z]+)*")  # "broken-import"
_VISIBLE = re.compile(r"\S")  # anything but white space


class Ignore(NamedTuple):
    span: Span
    rules: frozenset[str]  # empty for all
    lines: range | None  # None for the whole file

    def silences(self, rule: str, line: int) -> bool:
        return (not self.rules or rule in self.rules) and (self.lines is None or line in self.lines)


def find_ignores(document: Document) -> list[Ignore]:
    body = document.body
    comments = [
        comment
        for comment in (_COMMENT.finditer(body) if "token-budget:" in body else ())
        if not document.in_fence(comment.start()) and body[comment.start() - 1 : comment.start()] != "`"
    ]
    found: list[Ignore] = []
    for comment in reversed(comments):
        rules = frozenset(_RULE.findall(comment[2].partition(" -- ")[0]))
        span = Span(*comment.span())
        lines = None if comment[1] else _silenced_lines(document, span, found[-1] if found else None)
        found.append(Ignore(span, rules, lines))
    return found[::-1]


def _silenced_lines(document: Document, comment: Span, next_ignore: Ignore | None) -> range:
    """A comment's own line if it shares that with text. Otherwise the block below it, past any further comments."""
    body, first = document.body, document.line_of(comment.start)
    line = line_around(body, comment.start)
    if document.slice(line).strip() != document.slice(comment):
        return range(first, first + 1)
    following = _VISIBLE.search(body, line.end)
    start = following.start() if following else line.end
    if next_ignore and next_ignore.span.start == start and next_ignore.lines:
        last = next_ignore.lines[-1]
    else:
        last = document.line_of(_block_end(document.blocks, line_around(body, start).start))
    # A finding about the whole file stands on line 1, where front matter leaves no room for a comment.
    at_top = comment.start < 2000 and not _COMMENT.sub("", body[: comment.start]).strip()
    return range(1 if at_top else first, last + 1)


def _block_end(blocks: list[Block], offset: int) -> int:
    """The end of the largest block that starts at `offset`."""
    end = offset
    while (index := bisect_right(blocks, offset, key=lambda block: block.span.start) - 1) >= 0:
        block = blocks[index]
        end = max(block.span.end, offset)
        if block.span.start == offset:
            break
        blocks = block.children
    return end
