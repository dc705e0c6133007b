"""Links, and the anchors that they can point to."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from token_budget.document.blocks import Event, events, link_definitions
from token_budget.document.outline import Outline
from token_budget.document.text import Span

# What follows a link's "](" or a definition's "]:": "<my file.md>" or "a(1).md", which may stand on the next line.
_DESTINATION = re.compile(r"[ \t]*(?:\n[ \t>]*)?(?:<((?:[^<>\\\n]|\\.)*)>|(\S*))")
_LABEL = re.compile(r"\[(?:[^\]\\]|\\.)*\]:", re.DOTALL)  # "[label]:"
_TAG = re.compile(r"<!--.*?(?:-->|\Z)|<([A-Za-z][\w-]*)\s[^<>]*>", re.DOTALL)  # a comment, or '<img src="a.png">'
_ATTRIBUTE = re.compile(r"""\s([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))""")  # ' src="a.png"', ' id=top'
_TAG_START = re.compile(r"(?<!\()<")  # the "<" of "<step>", but not of "[a](<my file.md>)"
_NOT_LINE_END = re.compile(r"[^\n]")  # any character of a line
_NOT_IN_ANCHOR = re.compile(r"[^\w -]")  # the ":" and "?" of "Step 1: why?"


class Anchor(NamedTuple):
    offset: int
    name: str  # "example-1" for the second heading "Example"
    stem: str  # "example" for both
    title: str  # of its heading; empty for an HTML anchor


class Reference(NamedTuple):
    """A use such as `[text][label]` or `[^label]`, and the definition that it needs."""

    label: str
    use: Span
    definition: Span


class Links(NamedTuple):
    destinations: list[Span]  # in order, without the brackets or quotes around them
    references: list[Reference]
    anchors: list[Anchor]


def anchor_of(title: str) -> str:
    return _NOT_IN_ANCHOR.sub("", title.lower()).replace(" ", "-")


def find_links(text: str, outline: Outline) -> Links:
    """Fences are read as their author meant them. Markdown between tags such as `<step>` counts too."""
    text = _masked(text, [Span(fence.start, fence.end) for fence in outline.fences], _NOT_LINE_END, " ")
    parsed = events(text, footnotes=True)
    html_blocks = [event.span for event in parsed if (event.kind, event.tag) == ("Start", "HtmlBlock")]
    attributes = list(_attributes(text, html_blocks + [event.span for event in parsed if event.kind == "InlineHtml"]))
    markdown = _masked(text, html_blocks, _TAG_START, "x")
    if html_blocks:
        parsed = events(markdown, footnotes=True)
    definitions = link_definitions(markdown)
    destinations = {
        *_inline_destinations(markdown, parsed),
        *_defined_destinations(markdown, definitions),
        *(value for _, name, value in attributes if name in ("href", "src")),
    }
    anchors = [*_heading_anchors(outline), *_html_anchors(text, attributes)]
    return Links(sorted(destinations), list(_references(parsed, definitions)), anchors)


def _masked(text: str, spans: list[Span], character: re.Pattern[str], mask: str) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], character.sub(mask, text[start:end])]
        done = end
    return "".join([*parts, text[done:]])


def _value(match: re.Match[str]) -> Span:
    return Span(*match.span(match.lastindex or 0))


def _attributes(text: str, html: list[Span]) -> Iterator[tuple[str, str, Span]]:
    """The tag, name and value of each."""
    for span in html:
        for tag in _TAG.finditer(text, *span):
            for attribute in _ATTRIBUTE.finditer(text, *tag.span()) if tag[1] else ():
                yield tag[1].lower(), attribute[1].lower(), _value(attribute)


def _inline_destinations(text: str, parsed: list[Event]) -> Iterator[Span]:
    opened = []
    for previous, event in pairwise(parsed):
        if event.tag not in ("Link", "Image"):
            continue
        if event.kind == "Start":
            opened.append(event)
        elif (link := opened.pop()).detail["link_type"] == "Inline":
            text_end = link.span.start if previous is link else previous.span.end
            if destination := _DESTINATION.match(text, text.find("](", text_end) + 2, link.span.end - 1):
                yield _value(destination)


def _defined_destinations(text: str, definitions: dict[str, Span]) -> Iterator[Span]:
    for span in definitions.values():
        if (label := _LABEL.search(text, *span)) and (destination := _DESTINATION.match(text, label.end(), span.end)):
            yield _value(destination)


def _references(parsed: list[Event], definitions: dict[str, Span]) -> Iterator[Reference]:
    defined = {label.casefold(): span for label, span in definitions.items()}
    uses = []
    for event in parsed:
        if event.kind == "FootnoteReference":
            uses.append((f"^{event.detail}", event.span))
        elif event.kind == "Start" and event.tag == "FootnoteDefinition":
            defined[f"^{event.detail}".casefold()] = Span(event.span.start, event.span.start + 1)
        elif event.kind == "Start" and event.tag in ("Link", "Image"):
            uses.append((event.detail["id"], event.span))
    return (Reference(label, use, defined[label.casefold()]) for label, use in uses if label.casefold() in defined)


def _heading_anchors(outline: Outline) -> Iterator[Anchor]:
    earlier = Counter[str]()
    for heading in outline.headings:
        stem = anchor_of(heading.title)
        yield Anchor(heading.start, f"{stem}-{earlier[stem]}" if earlier[stem] else stem, stem, heading.title)
        earlier[stem] += 1


def _html_anchors(text: str, attributes: list[tuple[str, str, Span]]) -> Iterator[Anchor]:
    for tag, name, value in attributes:
        if name == "id" or (tag, name) == ("a", "name"):
            anchor = text[value.start : value.end].lower()
            yield Anchor(value.start, anchor, anchor, "")
