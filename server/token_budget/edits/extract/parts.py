"""The parts of a body that could move to a reference, and when each is needed."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from token_budget.document.blocks import Block
from token_budget.document.document import Document, Section
from token_budget.document.outline import SHELLS
from token_budget.document.text import ITEM, Span, line_around, whole_lines
from token_budget.reading.conditions import (
    governs,
    in_first_sentence,
    in_opening,
    in_title,
    is_all_condition,
    plain,
)
from token_budget.reading.cues import cues_for

_CHECKED = re.compile(r"`[^`\s]+\.\w+` exists")  # "`hooks.yml` exists"
_DIVIDER = re.compile(r"\s*(?:-{3,}|\*{3,}|<(/?)([A-Za-z][\w-]*)(?: [^<>]*)?>)\s*")  # "---", "<steps>", "</steps>"
_ENTRY = re.compile(r"[\s│|]*[├└]|[\W_]*[\w.@*{}<>-]+(?:/|\.[a-z]{1,5}\b)")  # "├── api", "- `api/`", "| a.py |"
_SMALLEST_WORDS = 30


class Need(IntEnum):
    """In the order in which Slim moves them."""

    CONDITIONAL = 0
    MATERIAL = 1  # templates, tables and examples
    PROCEDURE = 2  # every run needs it


class Stated(Enum):
    """Where the author states a part's condition."""

    NOWHERE = auto()
    TITLE = auto()  # a heading or a label that is the condition, or ends in it
    TEXT = auto()
    OPTION = auto()  # "Option B", of which every run takes one
    GATE = auto()  # "check if X exists", with a branch for each answer


class Unit(NamedTuple):
    span: Span
    head: int  # how many of its first characters stay behind: a heading, or an item's first line
    title: str
    when: str = ""  # "If ...", or empty
    need: Need = Need.PROCEDURE
    stated: Stated = Stated.NOWHERE

    @property
    def content(self) -> Span:
        return Span(self.span.start + self.head, self.span.end)


def _condition(title: str, content: str) -> tuple[str, Stated]:
    if when := in_title(title):
        return when, Stated.TITLE if is_all_condition(title, when) else Stated.TEXT
    if option := cues_for(title).branch_title.match(title):
        return f"For {option[0]}", Stated.OPTION
    return in_opening(content), Stated.TEXT


def _classify(document: Document, span: Span, head: int, title: str) -> Unit:
    content = Span(span.start + head, span.end)
    when, stated = _condition(title, document.slice(content))
    if when and governs(when, document.slice(content)):
        return Unit(span, head, title, when, Need.CONDITIONAL, stated)
    cues, is_short = cues_for(title), len(title) < 60
    titles = (cues.example_title, cues.look_up_title, cues.trouble_title)
    is_look_up = (is_short and any(one.search(title) for one in titles)) or _is_mostly_material(document, content)
    return Unit(
        span, head, title, "", Need.MATERIAL if is_look_up and not cues.step_title.match(title) else Need.PROCEDURE
    )


def _is_mostly_material(document: Document, span: Span) -> bool:
    words = document.words_in(span)
    rest = words - sum(document.words_in(block.span) for block in _material(document, span))
    return rest < _SMALLEST_WORDS and rest * 4 < words


def is_inventory(document: Document, span: Span, share: float = 0.5) -> bool:
    """Whether most of a text is lines that start with a file's or a folder's name, as in a tree, a list or a table."""
    lines = [line.split() for line in document.slice(span).split("\n")]
    return sum(len(words) for words in lines if _ENTRY.match(" ".join(words))) > share * sum(map(len, lines))


def _material(document: Document, within: Span) -> Iterator[Block]:
    """Tables, and fences that are not commands to run."""
    for block in document.blocks_at(within):
        for inner in block.walk():
            if within.covers(inner.span) and _is_material(document, inner):
                yield inner


def _is_material(document: Document, block: Block) -> bool:
    """A fence of plain text may be a procedure in pseudo-code, so it counts only if it is introduced as material."""
    opening = document.slice(line_around(document.body, block.span.start)).strip()
    if block.kind != "CodeBlock" or not opening.startswith(("```", "~~~")):
        return block.kind == "Table"
    language = opening.strip("`~ ").lower()
    if language in ("", "text", "txt"):
        section = document.section_at(block.span.start)
        above = document.body[max(block.span.start - 200, 0) : block.span.start].rstrip().rpartition("\n")[2]
        return any(cues_for(text).material.search(text) for text in (above, section.heading.title if section else ""))
    return language not in SHELLS


def section_unit(document: Document, section: Section, *, own_text: bool = False) -> Unit:
    span = whole_lines(document.body, document.own_text(section) if own_text else section.span)
    # A rule or a tag before the next heading divides sections, and belongs to neither.
    while (last := line_around(document.body, span.end)).start > section.heading.end:
        divider = _DIVIDER.fullmatch(document.body, last.start, last.end)
        if not divider or document.in_fence(last.start) or (divider[1] and f"<{divider[2]}" in document.slice(span)):
            break
        span = whole_lines(document.body, Span(span.start, last.start))
    return _classify(document, span, section.heading.end - span.start, plain(section.heading.title))


def selection_unit(document: Document, selection: Span) -> Unit:
    """A selection as whole lines. One that is exactly a section keeps its heading."""
    span = whole_lines(document.body, selection)
    section = document.section_at(span.start)
    if section and section.span.start == span.start and section.heading.end < span.end <= section.span.end:
        return _classify(document, span, section.heading.end - span.start, plain(section.heading.title))
    first = plain(document.slice(line_around(document.body, span.start)))
    when = in_first_sentence(document.slice(span)) if _is_one_block(document, span) else ""
    title = _title_above(document, span) if first.startswith(("`", "~", "|")) else first
    return Unit(span, 0, title, when, Need.CONDITIONAL, Stated.TEXT) if when else Unit(span, 0, title)


def _is_one_block(document: Document, span: Span) -> bool:
    around = (inner for block in document.blocks if block.span.covers(span) for inner in block.walk())
    return any(block.span == span and block.kind != "List" for block in around)


def _title_above(document: Document, span: Span) -> str:
    above = plain(document.body[max(span.start - 400, 0) : span.start].rstrip().rpartition("\n")[2])
    section = document.section_at(span.start)
    return above if 2 <= len(above.split()) <= 8 or not section else plain(section.heading.title)


def find_units(document: Document) -> list[Unit]:
    """They overlap: a section, its subsections, their list items, labelled passages, templates and tables."""
    found = dict.fromkeys([*_in_sections(document), *_in_blocks(document, document.blocks)])
    return [unit for unit in found if document.words_in(unit.span) >= _SMALLEST_WORDS]


def _in_sections(document: Document) -> Iterator[Unit]:
    titles = [section for section in document.sections if section.heading.level == 1]
    for section in document.sections:
        if titles == [section]:
            continue
        unit = section_unit(document, section)
        nearly_all = section.span.end - section.span.start >= 0.9 * len(document.body)
        if not nearly_all or unit.need == Need.CONDITIONAL:
            yield unit
        if document.own_text(section) != section.span:
            yield section_unit(document, section, own_text=True)


def _in_blocks(document: Document, blocks: Sequence[Block]) -> Iterator[Unit]:
    for index, block in enumerate(blocks):
        line = line_around(document.body, block.span.start)
        title = plain(document.slice(line))
        if block.kind == "Item":
            yield _item_unit(document, block, line, title)
        elif _is_material(document, block):
            yield Unit(block.span, 0, _title_above(document, block.span), "", Need.MATERIAL)
        elif block.kind == "List":
            yield from _gated(document, block)
        elif block.kind == "Paragraph" and line.end == block.span.end and not ITEM.match(document.slice(line)):
            end = _labelled_end(document, blocks, index, title)
            if end:
                yield _under_label(document, Span(line.start, end), line, title)
        if block.kind != "BlockQuote":
            yield from _in_blocks(document, block.children)


def _gated(document: Document, items: Block) -> Iterator[Unit]:
    """After "check if X exists": the items from "if it exists" on. The check stays, and so does "if not, skip"."""
    lines = [plain(document.slice(item.span).partition("\n")[0]) for item in items.children]
    cues = cues_for(" ".join(lines))
    first = next((number for number, line in enumerate(lines) if cues.is_there.match(line)), None)
    absent = [n for n, line in enumerate(lines) if cues.is_absent.search(line) and cues.exception.search(line)]
    if first is None or not absent:
        return
    lead = plain(document.body[max(items.span.start - 400, 0) : items.span.start].rstrip().rpartition("\n")[2])
    checks = (line for line in reversed([lead, *lines[:first]]) if cues.checks_for.search(line))
    checked = _CHECKED.search(next(checks, ""))
    end = min((number for number in absent if number > first), default=len(lines))
    if checked and end >= len(lines) - 1:
        span = Span(items.children[first].span.start, items.children[end - 1].span.end)
        yield Unit(span, 0, _title_above(document, items.span), f"If {checked[0]}", Need.CONDITIONAL, Stated.GATE)


def _item_unit(document: Document, item: Block, line: Span, title: str) -> Unit:
    """An item keeps its first line if that stands alone above the rest."""
    rest = [child for child in item.children if child.span.start > line.end]
    if rest and not document.body[line.end : rest[0].span.start].strip() and len(title) < 200:
        if cues_for(title).other_branch.search(title) and in_title(title):  # it names both branches
            return Unit(item.span, line.end - line.start, title)
        return _under_label(document, item.span, line, title)
    return selection_unit(document, item.span)


def _under_label(document: Document, span: Span, label: Span, title: str) -> Unit:
    """A label that is only the condition moves too, since the pointer says the same."""
    unit = _classify(document, span, label.end - label.start, title)
    return unit._replace(head=0) if unit.when and title.rstrip(":. ").lower() == unit.when.lower() else unit


def _labelled_end(document: Document, blocks: Sequence[Block], index: int, title: str) -> int | None:
    """Where the passage under a label such as "**Option A:**" or "If it fails:" ends, if that is beyond doubt."""
    following, branch = blocks[index + 1 :], cues_for(title).branch_title
    if branch.match(title):
        for count, block in enumerate(following):
            if block.kind in ("Rule", "Heading") or branch.match(plain(document.slice(block.span)[:80])):
                return following[count - 1].span.end if count else None
        return None
    end = None
    for block in following if title.endswith(":") else ():
        if block.kind not in ("List", "CodeBlock", "Table"):
            break
        end = block.span.end
    return end
