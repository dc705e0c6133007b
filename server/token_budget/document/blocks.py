"""The CommonMark block tree of a text, with offsets in characters."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, cast, get_args

from token_budget.document.text import Span, whole_lines

BlockKind: TypeAlias = Literal[
    "Paragraph", "Heading", "BlockQuote", "CodeBlock", "HtmlBlock", "List", "Item", "Table", "Rule"
]
EventKind: TypeAlias = Literal[
    "Start", "End", "Text", "Code", "Html", "InlineHtml", "FootnoteReference", "SoftBreak", "HardBreak", "Rule"
]
Tag: TypeAlias = (
    BlockKind
    | Literal["", "TableHead", "TableRow", "TableCell", "Emphasis", "Strong", "Link", "Image", "FootnoteDefinition"]
)

_BLOCKS = frozenset(get_args(BlockKind))
_DEEPEST = 32


class Event(NamedTuple):
    kind: EventKind
    tag: Tag  # of a Start or an End
    span: Span
    detail: Any  # what pyromark says besides, such as a link's type


@dataclass
class Block:
    kind: BlockKind
    span: Span  # whole lines, without the last line end
    children: list["Block"] = field(default_factory=list)

    def walk(self) -> Iterator["Block"]:
        yield self
        for child in self.children:
            yield from child.walk()


def events(text: str, *, footnotes: bool = False) -> list[Event]:
    import pyromark

    options = pyromark.Options.ENABLE_TABLES
    if footnotes:
        options |= pyromark.Options.ENABLE_FOOTNOTES
    found: Any = list(pyromark.events_with_range(text, options=options))
    result = []
    for (event, _), span in zip(found, _spans(text, [at for _, at in found]), strict=True):
        kind, detail = _unwrapped(event)
        tag: Tag = ""
        if kind in ("Start", "End"):
            tag, detail = _unwrapped(detail)
        result.append(Event(kind, tag, span, detail))
    return result


def link_definitions(text: str) -> dict[str, Span]:
    """Each `[label]: destination`, under its label. A footnote is none."""
    import pyromark

    options = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_FOOTNOTES
    found = pyromark.reference_definitions(text, options=options)
    return dict(zip(found, _spans(text, [definition["span"] for definition in found.values()]), strict=True))


def _unwrapped(variant: Any) -> tuple[Any, Any]:
    """pyromark gives a name with no data as "Name", and one with data as {"Name": data}."""
    return (variant, None) if isinstance(variant, str) else next(iter(variant.items()))


def _spans(text: str, ranges: list[Any]) -> Iterable[Span]:
    """Spans in characters, from pyromark's ranges in UTF-8 bytes."""
    if text.isascii():
        return (Span(at["start"], at["end"]) for at in ranges)
    data = text.encode()
    offsets, last = {0: 0}, 0
    for byte in sorted({value for at in ranges for value in at.values()}):
        offsets[byte] = offsets[last] + len(data[last:byte].decode(errors="ignore"))
        last = byte
    return (Span(offsets[at["start"]], offsets[at["end"]]) for at in ranges)


def parse_blocks(text: str) -> list[Block]:
    top: list[Block] = []
    stack, hidden = [top], 0  # the children of each open block, and the number of open blocks past the deepest
    for event in events(text):
        if event.kind == "Rule" and not hidden:
            stack[-1].append(Block("Rule", whole_lines(text, event.span)))
        elif event.tag not in _BLOCKS:
            continue
        elif hidden or (event.kind == "Start" and len(stack) > _DEEPEST):
            hidden += 1 if event.kind == "Start" else -1
        elif event.kind == "Start":
            block = Block(cast(BlockKind, event.tag), whole_lines(text, event.span))
            stack[-1].append(block)
            stack.append(block.children)
        else:
            stack.pop()
    return top
