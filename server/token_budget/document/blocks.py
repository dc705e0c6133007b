"""The CommonMark block tree of a text, with offsets in characters."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from token_budget.document.text import Span, whole_lines

_BLOCKS = frozenset({"Paragraph", "Heading", "BlockQuote", "CodeBlock", "HtmlBlock", "List", "Item", "Table"})
_DEEPEST = 32


class Event(NamedTuple):
    kind: str  # Start, End, Text, Code, Html, InlineHtml, Rule, ...
    tag: str  # of a Start or an End
    span: Span


@dataclass
class Block:
    kind: str
    span: Span  # whole lines, without the last line end
    children: list["Block"] = field(default_factory=list)

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()


def events(text: str) -> list[Event]:
    import pyromark

    found: Any = list(pyromark.events_with_range(text, options=pyromark.Options.ENABLE_TABLES))
    offsets = None if text.isascii() else _character_offsets(text, found)
    result = []
    for event, at in found:
        kind, payload = (event, "") if isinstance(event, str) else next(iter(event.items()))
        tag = (payload if isinstance(payload, str) else next(iter(payload))) if kind in ("Start", "End") else ""
        start, end = at["start"], at["end"]
        result.append(Event(kind, tag, Span(offsets[start], offsets[end]) if offsets else Span(start, end)))
    return result


def _character_offsets(text: str, found: Any) -> dict[int, int]:
    data = text.encode()
    offsets, last = {0: 0}, 0
    for byte in sorted({value for _, at in found for value in at.values()}):
        offsets[byte] = offsets[last] + len(data[last:byte].decode(errors="ignore"))
        last = byte
    return offsets


def parse_blocks(text: str) -> list[Block]:
    root = Block("", Span(0, len(text)))
    stack, hidden = [root], 0
    for event in events(text):
        if event.kind == "Rule" and not hidden:
            stack[-1].children.append(Block("Rule", whole_lines(text, event.span)))
        elif event.tag not in _BLOCKS:
            continue
        elif hidden or (event.kind == "Start" and len(stack) > _DEEPEST):
            hidden += 1 if event.kind == "Start" else -1
        elif event.kind == "Start":
            stack[-1].children.append(Block(event.tag, whole_lines(text, event.span)))
            stack.append(stack[-1].children[-1])
        else:
            stack.pop()
    return root.children
