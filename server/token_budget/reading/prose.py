"""The layout of a segment: its sentences, its fences, and which line introduces which."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate

from token_budget.document.outline import Fence, enclosing, scan
from token_budget.document.text import ITEM, Span, indent_of
from token_budget.reading.cues import cues_for

PATH = "\ue000"  # every character of a path is masked with this, so that no cue matches inside a file name
# ". ", "; " and "。", but not the dot of "e.g. " or "2. "
SENTENCE_END = re.compile(
    r"[.!?;。！？；](?:(?<=[。！？；])|(?<=;)\s"
    r"|(?<!;)(?<!\be\.g.)(?<!\bi\.e.)(?<!\betc.)(?<!\bvs.)(?<!\d.)[*_\"')]*\s)"
)
PARENTHESES = re.compile(r"[(（][^()（）]*[)）]")  # "(an aside)"
_OWN_LINE = re.compile(r"[ \t>]*+(?:#{1,6} |\||```|~~~|<|@|---|$)")  # "## Title", "| row", "<tag>", a blank line
_BOLD_LINE = re.compile(r"[ \t>]*+(?:[-*+] |\d+[.)] )?(?:\*\*|__).*(?:\*\*|__)[:：]?[ \t]*$")  # "1. **Setup**"
_NUMBERED_ROW = re.compile(r"\s*\|\W*(?:[Ss]tep |[Pp]hase )?\d+[a-z]?\W*\|")  # "| 2 | ..."
# These bound the work for one path, so that a huge line or list takes linear time.
WINDOW, _WRAPPED_LINES, _LINES_ABOVE = 400, 8, 60


class Prose:
    """Line numbers count from 0 within the segment."""

    def __init__(self, text: str, paths: list[Span]) -> None:
        self.text, self.masked = text, _masked(text, paths)
        self.cues = cues = cues_for(text)
        self.lines = lines = self.masked.split("\n")
        self.starts = [0, *accumulate([len(line) + 1 for line in self.lines])]
        self.outline = scan(text)
        self._leads: dict[int, list[int]] = {}
        self.has_guard = cache(lambda line: bool(cues.guard.search(lines[line][:WINDOW])))

    def line_at(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def fence_on(self, line: int) -> Fence | None:
        return enclosing(self.outline.fences, self.starts[line])

    def is_heading(self, line: int) -> bool:
        return self.lines[line].startswith("#") and not self.fence_on(line)

    def is_row(self, line: int) -> bool:
        return self.lines[line].lstrip().startswith("|")

    def is_numbered(self, line: int) -> bool:
        """Whether a line is a numbered item, or a numbered row of a table."""
        item = ITEM.match(self.lines[line])
        return bool(item["number"] if item else _NUMBERED_ROW.match(self.lines[line]))

    def lines_above(self, line: int, first: int = 0) -> Iterator[int]:
        """Those that are not blank, nearest first."""
        return (at for at in range(line - 1, max(line - _LINES_ABOVE, first - 1), -1) if self.lines[at].strip())

    def _is_wrapped(self, line: int) -> bool:
        """Whether a line is the rest of the line above."""
        text, above = self.lines[line], self.lines[line - 1]
        if ITEM.match(text) or _OWN_LINE.match(text) or _OWN_LINE.match(above) or text.lstrip().startswith("**"):
            return False
        return not ends_in_colon(above) and not self.fence_on(line)

    def paragraph(self, line: int) -> tuple[int, int]:
        """The first and the last line of the paragraph or item around a line."""
        first = last = line
        while first > max(line - _WRAPPED_LINES, 0) and self._is_wrapped(first):
            first -= 1
        while last < min(line + _WRAPPED_LINES, len(self.lines) - 1) and self._is_wrapped(last + 1):
            last += 1
        return first, last

    def around(self, span: Span, first: int, last: int) -> tuple[str, str, str, str]:
        """Within some lines: the sentences before a span, its own before and after it, and the later ones."""
        head = self.masked[max(self.starts[first], span.start - WINDOW) : span.start].replace("\n", " ")
        tail = self.masked[span.end : min(self.starts[last + 1] - 1, span.end + WINDOW)].replace("\n", " ")
        head = head[item.end() :] if (item := ITEM.match(head)) else head
        start = max((end.end() for end in SENTENCE_END.finditer(head)), default=0)
        end = stop.end() if (stop := SENTENCE_END.search(tail)) else len(tail)
        return head[:start], head[start:], tail[:end], tail[end:]

    def leads(self, line: int) -> list[int]:
        """The lines that introduce a line, nearest first: parent items, a lead-in or label, and the heading."""
        if line not in self._leads:
            lead = None if line == 0 or self.is_heading(line) else self._lead(line)
            self._leads[line] = [] if lead is None else [lead, *self.leads(lead)]
        return self._leads[line]

    def lead_texts(self, line: int) -> list[str]:
        """The text of each lead; of one that ends in a colon, its last sentence."""
        texts = (self.lines[lead][-WINDOW:] for lead in self.leads(line))
        return [SENTENCE_END.split(text)[-1] if ends_in_colon(text) else text for text in texts]

    def _lead(self, line: int) -> int | None:
        """A line in a fence that has no lead there has the fence's."""
        fence, indent = self.fence_on(line), indent_of(self.lines[line])
        opener = self.line_at(fence.start) if fence else line
        is_inside = opener < line
        for passed, at in enumerate(self.lines_above(line, opener + 1 if is_inside else 0)):
            text = self.lines[at]
            if not is_inside and self.fence_on(at):
                continue
            if indent_of(text) < indent or self.is_heading(at):
                return at
            if indent_of(text) == indent and not ITEM.match(text) and not self.is_row(at):
                if self._introduces(text, line, is_adjacent=is_inside or not passed):
                    return at
                if not is_inside or text.lstrip().startswith("</"):
                    break
        return self._lead(opener) if is_inside else 0 if self.is_heading(0) else None

    def _introduces(self, text: str, line: int, *, is_adjacent: bool) -> bool:
        """A label introduces whatever follows it. Another sentence introduces only a list, a table or a fence."""
        is_label = ends_in_colon(text) or bool(_BOLD_LINE.match(text))
        if not ITEM.match(self.lines[line]) and not self.lines[line].lstrip().startswith(("|", "```", "~~~")):
            return is_adjacent and is_label
        last = SENTENCE_END.split(text[-WINDOW:].rstrip())[-1]
        return is_label or bool(self.cues.forward.search(last) or self.cues.subagent.search(text[:WINDOW]))


def ends_in_colon(line: str) -> bool:
    return line.rstrip(" *_").endswith((":", "："))


def without_parentheses(text: str) -> str:
    return PARENTHESES.sub(" ", text)


def _masked(text: str, paths: list[Span]) -> str:
    parts, done = [], 0
    for start, end in paths:
        parts += [text[done:start], PATH * (end - max(start, done))]
        done = end
    return "".join([*parts, text[done:]])
