"""`<!-- token-budget: ignore RULE -->` and `<!-- token-budget: ignore-file RULE -->`."""

import re
from bisect import bisect_right
from typing import NamedTuple

from token_budget.document.blocks import Block
from token_budget.document.document import Document
from token_budget.document.text import Span, line_around

_COMMENT = re.compile(r"<!--[ \t]*token-budget:[ \t]*ignore(-file)?(?![\w-])([^>\n]{0,400}?)-->")
_RULE = re.compile(r"[a-z]+(?:-[a-z]+)*")
_VISIBLE = re.compile(r"\S")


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
        span, line = Span(*comment.span()), line_around(body, comment.start())
        rules = frozenset(_RULE.findall(comment[2].partition(" -- ")[0]))
        if comment[1]:
            lines = None
        elif document.slice(line).strip() != comment[0]:
            lines = range(document.line_of(span.start), document.line_of(span.start) + 1)
        else:
            following = _VISIBLE.search(body, line.end)
            start = following.start() if following else line.end
            stacked = found[-1].lines if found and found[-1].span.start == start else None
            last = (
                stacked.stop - 1
                if stacked
                else document.line_of(_block_end(document.blocks, line_around(body, start).start))
            )
            # A finding about the whole file stands on line 1, where front matter leaves no room for a comment.
            at_top = span.start < 2000 and not _COMMENT.sub("", body[: span.start]).strip()
            lines = range(1 if at_top else document.line_of(span.start), last + 1)
        found.append(Ignore(span, rules, lines))
    return found[::-1]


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
