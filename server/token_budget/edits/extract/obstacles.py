"""What must stay in a body, and why a stretch of it cannot move."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.blocks import Block
from token_budget.document.document import SUBAGENT_CLOSE, SUBAGENT_OPEN, Document
from token_budget.document.ignores import find_ignores
from token_budget.document.markers import CONSTITUTION_GUARD, marked_blocks
from token_budget.document.spans import SpanIndex
from token_budget.document.text import Span, line_around, occurrences
from token_budget.edits.concise.location import blocks_in
from token_budget.edits.extract.links import broken_link
from token_budget.model.steps import located_steps, named_commands
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.conditions import plain
from token_budget.reading.cues import cues_for
from token_budget.reading.step import Located
from token_budget.wording import shorten

# What an agent fills in when it loads a body, and not when it reads a reference.
EXPANDED = re.compile(
    r"\$ARGUMENTS|\$(?:[0-9](?![0-9,.]?[0-9])|@)"  # "$ARGUMENTS", "$1" and "$@", but not "$1.50"
    r"|\$\{(?:@|CLAUDE_\w+|input:|selection|file|workspace|extensionPath)[^}\n]*\}"  # "${input:name}"
    r"|\{\{args\}\}|[!@]\{|(?<!\S)!`|```!|#(?:tool|file):"  # "{{args}}", "!{ls}", "!`ls`", "#tool:search"
)
_AT_FILE = re.compile(r"@(?<![^\s*\[]@)[\w.~/-]*\.(?:mdc?|txt|json|ya?ml|toml)\b")  # "@docs/style.md"
# "<steps>" at the start of a line, or "</steps>" anywhere
_TAG = re.compile(r"^[ \t]*<([A-Za-z][\w-]*)(?:[ \t][^<>\n]*)?(?<!/)>|</([A-Za-z][\w-]*)>", re.MULTILINE)
_DESCRIBES = re.compile(r" (?:\w{2,}(?<!e)ed|\w{2,}(?<![su])s)\b")  # " invoked", " fails"
_HANDOFF = "the hand-off to the next command"
STANDING_RULE = "a standing rule"


class Pin(NamedTuple):
    span: Span
    what: str
    is_title: bool = False  # a heading or a label, which speaks for a check as much as for what follows it


@query
def pins(project: Project, path: str) -> SpanIndex[Pin]:
    document = project.require(path)
    found = list(_must_not_miss(document, project.settings().keep_inline))
    for span in _expanded(project, document):
        found.append(Pin(span, f"`{shorten(document.slice(span), 40)}`, which works only in the body"))
    if kind_of(project, path) in INVOKED:
        found += [*_handoff_sections(document), *_calls(project, document)]
    else:
        found += (Pin(span, STANDING_RULE) for span in _standing(document))
    return SpanIndex(sorted(found), lambda pin: pin.span)


def _standing(document: Document) -> Iterator[Span]:
    """ "Never" and the like, unless it only describes, as in "present but never invoked"."""
    for word in cues_for(document.body).standing.finditer(document.body):
        if not document.in_fence(word.start()) and not _DESCRIBES.match(document.body, word.end()):
            yield Span(*word.span())


def standing_rules(project: Project, path: str, span: Span) -> list[str]:
    """Each line that holds one, with its number."""
    document = project.require(path)
    lines = (
        line_around(document.body, pin.span.start)
        for pin in pins(project, path).overlapping(span)
        if pin.what == STANDING_RULE
    )
    return [
        f"{document.line_of(line.start)}: {shorten(plain(document.slice(line)), 100)}" for line in dict.fromkeys(lines)
    ]


@query
def _markers(project: Project, path: str) -> list[Pin]:
    return list(_marked(project, project.require(path)))


def _marked(project: Project, document: Document) -> Iterator[Pin]:
    yield from (Pin(block, "the concise block") for block in blocks_in(project, document.path).blocks)
    yield from (Pin(block, "a block that a tool maintains") for block in marked_blocks(document))
    yield from (Pin(ignore.span, "an ignore-file comment") for ignore in find_ignores(document) if ignore.lines is None)
    for marker in (CONSTITUTION_GUARD, SUBAGENT_OPEN, SUBAGENT_CLOSE):
        yield from (Pin(Span(at, at + len(marker)), marker) for at in occurrences(document.body, marker))


def _expanded(project: Project, document: Document) -> Iterator[Span]:
    yield from (Span(*match.span()) for match in _AT_FILE.finditer(document.body))
    yield from (span for span, step in located_steps(project, document.path) if step.sent_by)
    if kind_of(project, document.path) in INVOKED:
        yield from (Span(*match.span()) for match in EXPANDED.finditer(document.body))


def _must_not_miss(document: Document, words: tuple[str, ...]) -> Iterator[Pin]:
    for word in filter(None, words):
        # For "RULE": "rule" and "Rules", but not "ruler" or "rule-based".
        pattern = rf"(?<![\w-]){re.escape(word)}" + (r"[sS]?(?![\w-])" if word[-1].isalnum() else "")
        what = f"text marked {word.rstrip(':')}"
        for heading, span in document.sections:
            if re.search(pattern, heading.title, re.IGNORECASE):
                yield Pin(span, what, is_title=True)
        for match in re.finditer(pattern, document.body, re.IGNORECASE):
            is_marked = match[0].startswith(word) or " " in word
            if is_marked or _is_in_label(document, match.start()):
                yield Pin(_governed_by(document, match.start()), what, is_title=not is_marked)


def _is_in_label(document: Document, offset: int) -> bool:
    """Whether `offset` is on a short line that ends in bold, such as "**Mandatory checks:**"."""
    line = document.slice(line_around(document.body, offset)).strip()
    has_words = bool(line.lstrip("0123456789.-* ").rstrip("*: "))
    return has_words and line.rstrip(":").endswith("**") and len(line) < 80 and not document.in_fence(offset)


def _governed_by(document: Document, offset: int) -> Span:
    """The text that a rule at `offset` speaks for: its paragraph, the list that it introduces, its item or section."""
    span, section = line_around(document.body, offset), document.section_at(offset)
    blocks = document.blocks_around(offset)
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


def _handoff_sections(document: Document) -> Iterator[Pin]:
    for section in document.sections:
        if cues_for(section.heading.title).handoff_title.search(section.heading.title):
            yield Pin(document.own_text(section), _HANDOFF)


def _calls(project: Project, document: Document) -> Iterator[Pin]:
    named = (one for one in named_commands(project, document.path) if one.step.verb)
    calls = [call for call in named if kind_of(project, call.step.target) is not Kind.SUBAGENT]
    for call in calls:
        if not call.step.is_possible:
            yield Pin(call.span, "a step that calls another command")
        if span := _handoff_around(document, call, is_last=call is calls[-1]):
            yield Pin(span, _HANDOFF)


def _handoff_around(document: Document, call: Located, *, is_last: bool) -> Span | None:
    """If a call hands off to the next command: its section, or its line where the section is long."""
    body, section = document.body, document.section_at(call.span.start)
    span = document.own_text(section) if section else Span(0, len(body))
    text, is_near_end = document.slice(span), call.span.start > len(body) * 2 // 3
    if (call.step.handoff and is_last) or (is_near_end and cues_for(text).handoff.search(text)):
        return span if len(text) < len(body) / 4 else line_around(body, call.span.start)
    return None


@query
def _enclosures(project: Project, path: str) -> SpanIndex[tuple[Span, str]]:
    """What may move only as a whole. Fences count both as the author meant them and as CommonMark reads them."""
    document = project.require(path)
    found = [(Span(start, end + (not closed)), "a code fence") for start, end, _, closed in document.outline.fences]
    found += [(comment, "a comment") for comment in document.outline.comments]
    nested: Iterator[Block] = (inner for block in document.blocks for inner in block.walk())
    names = {"CodeBlock": "a code fence", "Table": "a table"}
    found += [(block.span, names[block.kind]) for block in nested if block.kind in names]
    return SpanIndex(found, lambda one: one[0])


def must_stay(project: Project, path: str, span: Span, *, behind_gate: bool = False) -> str | None:
    """Why whole lines ought to stay. What lies `behind_gate` is needed only with some file, whatever its title says."""
    near = pins(project, path).overlapping(span)
    return _held(project.require(path), [pin for pin in near if not (behind_gate and pin.is_title)], span)


def _held(document: Document, among: list[Pin], span: Span) -> str | None:
    pin = next((pin for pin in among if pin.span.overlaps(span)), None)
    if pin is None:
        return None
    verb = "holds" if pin.span.start >= span.start else "lies in"
    return f"it {verb} {pin.what} (line {document.line_of(pin.span.start)})"


def obstacle(project: Project, path: str, span: Span) -> str | None:
    """What moving whole lines to another file would break; None if nothing."""
    document = project.require(path)
    if marker := _held(document, _markers(project, path), span):
        return marker
    for whole, what in _enclosures(project, path).overlapping(span):
        if not span.covers(whole):
            return f"it would cut through {what} (line {document.line_of(whole.start)})"
    if tag := _cut_tag(document, span):
        return f"it would cut through <{tag}>"
    return broken_link(project, path, span)


def _cut_tag(document: Document, span: Span) -> str | None:
    """The name of a pair of tags of which `span` holds only one."""
    text = document.slice(span)
    tags = Counter[str]()
    for tag in _TAG.finditer(text) if "<" in text else ():
        if not document.in_fence(span.start + tag.start()):
            tags[tag[1] or tag[2]] += 1 if tag[1] else -1
    for name, depth in tags.items():
        closes_later = depth > 0 and f"</{name}>" in document.body[span.end :]
        opened_earlier = depth < 0 and text.count(f"<{name}") < text.count(f"</{name}>")
        if closes_later or opened_earlier:
            return name
    return None
