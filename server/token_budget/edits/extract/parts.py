"""The parts of a body that could move to a reference, and when each is needed."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from token_budget.document.blocks import Block
from token_budget.document.document import Document, Section
from token_budget.document.prose import ITEM, SHELLS
from token_budget.document.text import Span, indent_of, line_around, whole_lines

_CLAUSE = r"((?:if|when|unless)\b(?:[^,:;.()—\n]|[.:](?=[^\s*])|\([^()\n]*\)){3,140}?)\s*(?:[,:;.)—]| -+ |$)"
_OPENING = re.compile(rf"(?:(?:step |phase )?[\w.]{{1,4}}[.:)] )?(?:only )?{_CLAUSE}", re.IGNORECASE)
_ANYWHERE = re.compile(rf"\b{_CLAUSE}", re.IGNORECASE)
_IN_TITLE = re.compile(rf"(?:\(|[:—-] )(?:(?:run|only|optional|conditional)[,:]? )*{_CLAUSE}", re.IGNORECASE)
_ONLY = re.compile(
    r"(?:(?:(?:run|do|use|apply|follow|this)[\w ]{0,24} )?only (?:[\w ]{0,24} )?|use (?:this )?(?:\w+"
    rf" )?){_CLAUSE}",
    re.IGNORECASE,
)
_SKIP = re.compile(rf"skip(?: condition:| this[\w ]{{0,20}}?)? {_CLAUSE}", re.IGNORECASE)
_BEST_FOR = re.compile(r"(?:best|use) for:? (.{3,100}?)[.:]?$", re.IGNORECASE)
_NO_SUBJECT = re.compile(
    r"if (?:it )?(?:exists?|present|any|so|not empty)|when (?:to|not to|\w+ )?(?:done|complete|finished|ready).*|when"
    r" (?:not )?to .*",
    re.IGNORECASE,
)
_OTHER_CASE = re.compile(r"\b(?:otherwise|else)\b|[.;] +(?:if|when)\b", re.IGNORECASE)
_ON_REQUEST = re.compile(r"(?:when|if) (?:the )?user (?:selects|chooses|picks|asks|requests)", re.IGNORECASE)
_OPTIONAL = re.compile(r"\((?:[\w ]*, )?(?:optional|conditional)\b|^\W*(?:[\d.]+ )?optional\b", re.IGNORECASE)
_BRANCH = re.compile(r"(?:option|tier|mode|variant|alternative|path) [A-Z0-9]\b", re.IGNORECASE)
_TROUBLE = re.compile(r"troubleshoot|error handling|common (?:issues|errors|problems)|\bfaq\b", re.IGNORECASE)
_EXAMPLES = re.compile(r"\b(?:examples?|samples?)\b", re.IGNORECASE)
_LOOK_UP = re.compile(
    r"\b(?:templates?|appendix|glossary|cheat ?sheet|(?:quick|api) reference|references?$)", re.IGNORECASE
)
_STEP = re.compile(r"\W*(?:\d|step\b|phase\b|stage\b)", re.IGNORECASE)
_SHOWN = re.compile(r"template|example|sample|format|output|summary|report|schema|structure", re.IGNORECASE)
_DIVIDER = re.compile(r"\s*(?:-{3,}|\*{3,}|<(/?)([A-Za-z][\w-]*)(?: [^<>]*)?>)\s*")
_SMALLEST_WORDS = 30


class Need(IntEnum):
    """In the order in which Slim moves them."""

    CONDITIONAL = 0
    MATERIAL = 1  # templates, tables and examples
    PROCEDURE = 2  # every run needs it


class Unit(NamedTuple):
    span: Span
    head: int  # how many of its first characters stay behind: a heading, or an item's first line
    title: str
    when: str = ""  # "If ...", or empty
    need: Need = Need.PROCEDURE


def plain(line: str) -> str:
    """A line without its list marker and emphasis."""
    item = ITEM.match(line)
    return line[item.end() if item else 0 :].replace("**", "").strip(" \t#>_")[:400]


def _clause(match: re.Match[str] | None) -> str:
    clause = match[1].strip() if match else ""
    if not clause or _NO_SUBJECT.fullmatch(clause) or clause.count("`") % 2 or clause.count('"') % 2:
        return ""
    word, _, rest = clause.partition(" ")
    return f"{word.capitalize()} {rest}"


def _condition(title: str, content: str) -> str:
    """When a part applies as a whole, from its title or its first line."""
    if when := _clause(_OPENING.match(title)) or _clause(_IN_TITLE.search(title)):
        return when
    first, _, rest = content.strip().partition("\n")
    opening, closing = plain(first), plain(rest.rpartition("\n")[2])
    if when := _clause(_ONLY.match(opening)):
        return when
    # A condition in the first line speaks for the part only if no other case stands beside it.
    speaks_for_all = not ITEM.match(first) and not _has_other_case(content)
    if speaks_for_all and _ON_REQUEST.match(opening):
        return _clause(_OPENING.match(opening))
    if _OPTIONAL.search(title):
        stated = _clause(_ANYWHERE.search(opening.replace("whether", "if")))
        if stated and (speaks_for_all or "whether" in opening):
            return stated
    for line in (opening, closing) if _OPTIONAL.search(title) else (opening,):
        if when := _clause(_SKIP.match(line)):
            opposite = ("If " if when.startswith("Unless") else "Unless ") + when.partition(" ")[2]
            return opposite.replace("Unless no ", "If any ")
    if best := _BEST_FOR.match(opening):
        return f"If this option fits ({best[1][0].lower()}{best[1][1:]})"
    if _OPTIONAL.search(title):
        return "If you take this optional step" if "optional" in title.lower() else "If this step applies"
    if _BRANCH.match(title):
        return f"If you take {title[: title.index(' ') + 2]}"
    return "If something goes wrong" if _TROUBLE.search(title) else ""


def _has_other_case(text: str) -> bool:
    """Whether a later sentence at the text's own level starts with "If", "Otherwise" or the like."""
    first, *others = text.strip("\n").split("\n")
    margin = len(item[0]) if (item := ITEM.match(first)) else indent_of(first)
    same_level = [line for line in others if indent_of(line) <= margin and not ITEM.match(line)]
    return bool(_OTHER_CASE.search(". ".join(map(plain, [first, *same_level]))))


def _classify(document: Document, span: Span, head: int, title: str) -> Unit:
    content = Span(span.start + head, span.end)
    if when := _condition(title, document.slice(content)):
        return Unit(span, head, title, when, Need.CONDITIONAL)
    if _EXAMPLES.search(title) and len(title) < 60:
        return Unit(span, head, title, "If you need an example", Need.MATERIAL)
    if _LOOK_UP.search(title) and not _STEP.match(title) and len(title) < 60:
        return Unit(span, head, title, "", Need.MATERIAL)
    rest = document.words_in(content) - sum(document.words_in(block.span) for block in _material(document, content))
    if rest < _SMALLEST_WORDS and rest * 4 < document.words_in(content) and not _STEP.match(title):
        return Unit(span, head, title, "", Need.MATERIAL)
    return Unit(span, head, title, "", Need.PROCEDURE)


def _material(document: Document, within: Span) -> Iterator[Block]:
    """Tables, and fences that are not commands to run."""
    for block in document.blocks:
        if block.span.overlaps(within):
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
        return bool(_SHOWN.search(above) or (section and _SHOWN.search(section.heading.title)))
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
    one_block = any(
        inner.span == span
        for block in document.blocks
        if block.span.covers(span)
        for inner in block.walk()
        if inner.kind != "List"
    )
    when = _clause(_OPENING.match(first)) if one_block and not _has_other_case(document.slice(span)) else ""
    title = _title_above(document, span) if first.startswith(("`", "~", "|")) else first
    return Unit(span, 0, title, when, Need.CONDITIONAL if when else Need.PROCEDURE)


def _title_above(document: Document, span: Span) -> str:
    above = plain(document.body[max(span.start - 400, 0) : span.start].rstrip().rpartition("\n")[2])
    section = document.section_at(span.start)
    return above if 2 <= len(above.split()) <= 8 or not section else plain(section.heading.title)


def find_units(document: Document) -> list[Unit]:
    """They overlap: a section, its subsections, their list items, labelled passages, templates and tables."""
    found = []
    titles = [section for section in document.sections if section.heading.level == 1]
    for section in document.sections:
        if titles != [section]:
            unit = section_unit(document, section)
            nearly_all = section.span.end - section.span.start >= 0.9 * len(document.body)
            found += [] if nearly_all and unit.need != Need.CONDITIONAL else [unit]
        if document.own_text(section) != section.span and titles != [section]:
            found.append(section_unit(document, section, own_text=True))
    found += _in_blocks(document, document.blocks)
    return [unit for unit in dict.fromkeys(found) if document.words_in(unit.span) >= _SMALLEST_WORDS]


def _in_blocks(document: Document, blocks: Sequence[Block]) -> Iterator[Unit]:
    for index, block in enumerate(blocks):
        line = line_around(document.body, block.span.start)
        title = plain(document.slice(line))
        if block.kind == "Item":
            yield _item_unit(document, block, line, title)
        elif _is_material(document, block):
            title = _title_above(document, block.span)
            yield Unit(block.span, 0, title, "If you need an example" if _EXAMPLES.search(title) else "", Need.MATERIAL)
        elif block.kind == "Paragraph" and line.end == block.span.end and not ITEM.match(document.slice(line)):
            end = _labelled_end(document, blocks, index, title)
            if end:
                yield _classify(document, Span(line.start, end), line.end - line.start, title)
        if block.kind != "BlockQuote":
            yield from _in_blocks(document, block.children)


def _item_unit(document: Document, item: Block, line: Span, title: str) -> Unit:
    """An item keeps its first line if that stands alone above the rest."""
    rest = [child for child in item.children if child.span.start > line.end]
    if rest and not document.body[line.end : rest[0].span.start].strip() and len(title) < 200:
        unit = _classify(document, item.span, line.end - line.start, title)
        has_both_branches = unit.when and re.search(r"\b(?:otherwise|else)\b", title, re.IGNORECASE)
        return unit._replace(when="", need=Need.PROCEDURE) if has_both_branches else unit
    return selection_unit(document, item.span)


def _labelled_end(document: Document, blocks: Sequence[Block], index: int, title: str) -> int | None:
    """Where the passage under a label such as "**Option A:**" or "If it fails:" ends, if that is beyond doubt."""
    following = blocks[index + 1 :]
    if _BRANCH.match(title):
        for count, block in enumerate(following):
            if block.kind in ("Rule", "Heading") or _BRANCH.match(plain(document.slice(block.span)[:80])):
                return following[count - 1].span.end if count else None
        return None
    end = None
    for block in following if title.endswith(":") else ():
        if block.kind not in ("List", "CodeBlock", "Table"):
            break
        end = block.span.end
    return end
