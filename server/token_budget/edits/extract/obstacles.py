"""What must stay in a body, and why a stretch of it cannot move."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.document.blocks import Block
from token_budget.document.cues import cues_for
from token_budget.document.document import SUBAGENT_CLOSE, SUBAGENT_OPEN, Document
from token_budget.document.ignores import find_ignores
from token_budget.document.markers import CONSTITUTION_GUARD, marked_blocks
from token_budget.document.text import Span, line_around
from token_budget.edits.concise.location import blocks_in
from token_budget.model.steps import located_steps, named_commands
from token_budget.project.discovery import INVOKED, kind_of
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.wording import shorten

_EXPANDED = re.compile(
    r"\$ARGUMENTS|\$(?:[0-9](?![0-9,.]?[0-9])|@)|\$\{(?:@|CLAUDE_\w+|input:|selection|file|workspace|extensionPath)[^}\n]*\}"
    r"|\{\{args\}\}|[!@]\{|(?<!\S)!`|```!|#(?:tool|file):"
)
_AT_FILE = re.compile(r"@(?<![^\s*\[]@)[\w.~/-]*\.(?:mdc?|txt|json|ya?ml|toml)\b")
_HANDOFF_TITLE = re.compile(r"\bhand[ -]?off\b|\bnext steps?\b|what.s next", re.IGNORECASE)
_TAG = re.compile(r"^[ \t]*<([A-Za-z][\w-]*)(?:[ \t][^<>\n]*)?(?<!/)>|</([A-Za-z][\w-]*)>", re.MULTILINE)
_DEFINITION = re.compile(r"^ {0,3}(\[[^\[\]\n]+\]):[ \t]", re.MULTILINE)
_ANCHOR = re.compile(r"\]\(#([^)\s]+)\)")


class Pin(NamedTuple):
    span: Span
    what: str


@query
def pins(project: Project, path: str) -> list[Pin]:
    document = project.require(path)
    body = document.body
    found = [Pin(block, "the concise block") for block in blocks_in(project, path).blocks]
    found += [Pin(block, "a block that a tool maintains") for block in marked_blocks(document)]
    found += [Pin(ignore.span, "an ignore-file comment") for ignore in find_ignores(document) if ignore.lines is None]
    for marker in (CONSTITUTION_GUARD, SUBAGENT_OPEN, SUBAGENT_CLOSE):
        found += [Pin(Span(*match.span()), marker) for match in re.finditer(marker, body)]
    expanded = [Span(*match.span()) for match in _AT_FILE.finditer(body)]
    expanded += [span for span, step in located_steps(project, path) if step.inlined]
    if kind_of(project, path) in INVOKED:
        expanded += [Span(*match.span()) for match in _EXPANDED.finditer(body)]
        found += _handoffs(project, document)
    found += [Pin(span, f"`{shorten(document.slice(span), 40)}`, which works only in the body") for span in expanded]
    found += _must_not_miss(document, project.settings().keep_inline)
    return sorted(found)


def _must_not_miss(document: Document, words: tuple[str, ...]) -> Iterator[Pin]:
    for word in filter(None, words):
        pattern = rf"(?<![\w-]){re.escape(word)}" + (r"[sS]?(?![\w-])" if word[-1].isalnum() else "")
        what = f"text marked {word.rstrip(':')}"
        for heading, span in document.sections:
            if re.search(pattern, heading.title, re.IGNORECASE):
                yield Pin(span, what)
        for match in re.finditer(pattern, document.body, re.IGNORECASE):
            line = document.slice(line_around(document.body, match.start())).strip()
            is_label = (
                line.lstrip("0123456789.-* ").rstrip("*: ") and line.rstrip(":").endswith("**") and len(line) < 80
            )
            if match[0].startswith(word) or " " in word or (is_label and not document.in_fence(match.start())):
                yield Pin(_governed_by(document, match.start()), what)


def _governed_by(document: Document, offset: int) -> Span:
    """The text that a rule at `offset` speaks for: its paragraph, the list that it introduces, its item or section."""
    blocks, span = document.blocks, line_around(document.body, offset)
    section = document.section_at(offset)
    while block := next((block for block in blocks if block.span.start <= offset <= block.span.end), None):
        index = blocks.index(block)
        if block.kind == "Item" and block.span.start == span.start:
            return block.span
        if not block.children:
            if section and index and blocks[index - 1].kind == "Heading" and block.kind == "Paragraph":
                return document.own_text(section)
            introduces = document.slice(block.span).rstrip("* ").endswith(":") and index + 1 < len(blocks)
            return Span(block.span.start, blocks[index + introduces].span.end)
        blocks = block.children
    return span


def _handoffs(project: Project, document: Document) -> Iterator[Pin]:
    what = "the hand-off to the next command"
    calls = [call for call, target in named_commands(project, document.path) if call.mode and target != document.path]
    yield from (Pin(call.span, "a step that calls another command") for call in calls if call.mode == "step")
    for section in document.sections:
        if _HANDOFF_TITLE.search(section.heading.title):
            yield Pin(document.own_text(section), what)
    closing = len(document.body) * 2 // 3
    for call in calls:
        around = document.section_at(call.span.start)
        span = document.own_text(around) if around else Span(0, len(document.body))
        text = document.slice(span)
        if (call.handoff and call is calls[-1]) or (call.span.start > closing and cues_for(text).handoff.search(text)):
            yield Pin(span if len(text) < len(document.body) / 4 else line_around(document.body, call.span.start), what)


@query
def _enclosures(project: Project, path: str) -> list[tuple[Span, str]]:
    """What may move only as a whole. Fences count both as the author meant them and as CommonMark reads them."""
    document = project.require(path)
    found = [(Span(start, end + (not closed)), "a code fence") for start, end, _, closed in document.outline.fences]
    found += [(comment, "a comment") for comment in document.outline.comments]
    nested: Iterator[Block] = (inner for block in document.blocks for inner in block.walk())
    names = {"CodeBlock": "a code fence", "Table": "a table"}
    return found + [(block.span, names[block.kind]) for block in nested if block.kind in names]


def obstacle(project: Project, path: str, span: Span) -> str | None:
    """Why whole lines cannot move to a reference; None if they can."""
    document = project.require(path)
    for pin in pins(project, path):
        if pin.span.overlaps(span):
            return f"it holds {pin.what} (line {document.line_of(max(pin.span.start, span.start))})"
    for whole, what in _enclosures(project, path):
        if whole.overlaps(span) and not span.covers(whole):
            return f"it would cut through {what} (line {document.line_of(whole.start)})"
    text = document.slice(span)
    tags = Counter[str]()
    for tag in _TAG.finditer(text) if "<" in text else ():
        if not document.in_fence(span.start + tag.start()):
            tags[tag[1] or tag[2]] += 1 if tag[1] else -1
    for name, depth in tags.items():
        if (depth > 0 and f"</{name}>" in document.body[span.end :]) or (
            depth < 0 and text.count(f"<{name}") < text.count(f"</{name}>")
        ):
            return f"it would cut through <{name}>"
    return _link_obstacle(document, span, text)


def _link_obstacle(document: Document, span: Span, text: str) -> str | None:
    rest = document.body[: span.start] + document.body[span.end :]
    for inside, outside in ((text, rest), (rest, text)):
        for label in _DEFINITION.findall(inside) if "]:" in inside else ():
            if label.lower() in outside.lower():
                return f"the link {label} would be parted from its definition"
    anchors = set(_ANCHOR.findall(rest)) if "](#" in rest else ()
    for heading in document.outline.headings if anchors else ():
        if span.start < heading.start < span.end and anchor_of(heading.title) in anchors:
            return f"a link elsewhere points to its heading “{heading.title}”"
    return None


def anchor_of(title: str) -> str:
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
