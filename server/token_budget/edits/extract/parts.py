"""The parts of a body that could move to a reference, and when each is needed."""

import re
from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

from token_budget.document.blocks import Block
from token_budget.document.cues import cues_for
from token_budget.document.document import Document, Section
from token_budget.document.prose import ITEM, SHELLS
from token_budget.document.text import Span, indent_of, line_around, whole_lines

# A condition, up to the end of its clause: "if the build fails" in "if the build fails, stop".
_CLAUSE = r"((?:if|when|unless)\b(?:[^,:;.()—\n]|[.:](?=[^\s*])|\([^()\n]*\)){3,140}?)\s*(?:[,:;.)—]| -+ |$)"
# "If it fails", "Step 2: only when asked"
_OPENING = re.compile(rf"(?:(?:step |phase )?[\w.]{{1,4}}[.:)] )?(?:only )?{_CLAUSE}", re.IGNORECASE)
_ANYWHERE = re.compile(rf"\b{_CLAUSE}", re.IGNORECASE)  # "if it fails" in "Check if it fails."
# What follows the name in "Rollback (only if it fails)" and "Rollback: when asked"
_IN_TITLE = re.compile(rf"(?:\(|[:—-] )(?:(?:run|only|optional|conditional)[,:]? )*{_CLAUSE}", re.IGNORECASE)
_ONLY = re.compile(
    r"(?:(?:(?:run|do|use|apply|follow|this)[\w ]{0,24} )?only (?:[\w ]{0,24} )?"  # "Run this step only if it fails"
    rf"|use (?:this )?(?:\w+ )?){_CLAUSE}",  # "Use this template when asked"
    re.IGNORECASE,
)
# "Skip this step if it passed"
_SKIP = re.compile(rf"skip(?: condition:| this[\w ]{{0,20}}?)? {_CLAUSE}", re.IGNORECASE)
_NEXT_CASE = re.compile(r"[.;] +(?:if|when)\b", re.IGNORECASE)  # ". If", "; when"
_DIVIDER = re.compile(r"\s*(?:-{3,}|\*{3,}|<(/?)([A-Za-z][\w-]*)(?: [^<>]*)?>)\s*")  # "---", "<steps>", "</steps>"
_FOR_AN_EXAMPLE = "If you need an example"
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
    if (
        not clause
        or cues_for(clause).vague_condition.fullmatch(clause)
        or clause.count("`") % 2
        or clause.count('"') % 2
    ):
        return ""
    word, _, rest = clause.partition(" ")
    return f"{word.capitalize()} {rest}"


def _condition(title: str, content: str) -> str:
    """When a part applies as a whole, from its title or its first line."""
    is_optional = bool(cues_for(title).optional_title.search(title))
    return (
        _clause(_OPENING.match(title))
        or _clause(_IN_TITLE.search(title))
        or _opening_condition(content, is_optional=is_optional)
        or _skip_condition(content, is_optional=is_optional)
        or _implied_condition(title, is_optional=is_optional)
    )


def _opening_condition(content: str, *, is_optional: bool) -> str:
    first = content.strip().partition("\n")[0]
    opening = plain(first)
    if when := _clause(_ONLY.match(opening)):
        return when
    # A condition in the first line speaks for the part only if no other case stands beside it.
    speaks_for_all = not ITEM.match(first) and not _has_other_case(content)
    if speaks_for_all and cues_for(opening).on_request.match(opening):
        return _clause(_OPENING.match(opening))
    if is_optional and (speaks_for_all or "whether" in opening):
        return _clause(_ANYWHERE.search(opening.replace("whether", "if")))
    return ""


def _skip_condition(content: str, *, is_optional: bool) -> str:
    """The opposite of "Skip this if ...", from the first line, or from the last line of an optional part."""
    first, _, rest = content.strip().partition("\n")
    for line in (first, rest.rpartition("\n")[2]) if is_optional else (first,):
        if when := _clause(_SKIP.match(plain(line))):
            opposite = ("If " if when.startswith("Unless") else "Unless ") + when.partition(" ")[2]
            return opposite.replace("Unless no ", "If any ")
    return ""


def _implied_condition(title: str, *, is_optional: bool) -> str:
    """For a title that marks its part as conditional, and does not say on what."""
    cues = cues_for(title)
    if is_optional:
        return "If you take this optional step" if "optional" in title.lower() else "If this step applies"
    if branch := cues.branch_title.match(title):
        return f"If you take {branch[0]}"
    return "If something goes wrong" if cues.trouble_title.search(title) else ""


def _has_other_case(text: str) -> bool:
    """Whether a later sentence at the text's own level starts with "If", "Otherwise" or the like."""
    first, *others = text.strip("\n").split("\n")
    margin = len(item[0]) if (item := ITEM.match(first)) else indent_of(first)
    same_level = [line for line in others if indent_of(line) <= margin and not ITEM.match(line)]
    sentences = ". ".join(map(plain, [first, *same_level]))
    return bool(cues_for(sentences).other_branch.search(sentences) or _NEXT_CASE.search(sentences))


def _classify(document: Document, span: Span, head: int, title: str) -> Unit:
    content = Span(span.start + head, span.end)
    if when := _condition(title, document.slice(content)):
        return Unit(span, head, title, when, Need.CONDITIONAL)
    cues, is_short = cues_for(title), len(title) < 60
    if is_short and cues.example_title.search(title):
        return Unit(span, head, title, _FOR_AN_EXAMPLE, Need.MATERIAL)
    is_look_up = (is_short and cues.look_up_title.search(title)) or _is_mostly_material(document, content)
    return Unit(
        span, head, title, "", Need.MATERIAL if is_look_up and not cues.step_title.match(title) else Need.PROCEDURE
    )


def _is_mostly_material(document: Document, span: Span) -> bool:
    words = document.words_in(span)
    rest = words - sum(document.words_in(block.span) for block in _material(document, span))
    return rest < _SMALLEST_WORDS and rest * 4 < words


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
    is_one_case = _is_one_block(document, span) and not _has_other_case(document.slice(span))
    when = _clause(_OPENING.match(first)) if is_one_case else ""
    title = _title_above(document, span) if first.startswith(("`", "~", "|")) else first
    return Unit(span, 0, title, when, Need.CONDITIONAL if when else Need.PROCEDURE)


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
            title = _title_above(document, block.span)
            when = _FOR_AN_EXAMPLE if cues_for(title).example_title.search(title) else ""
            yield Unit(block.span, 0, title, when, Need.MATERIAL)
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
        has_both_branches = unit.when and cues_for(title).other_branch.search(title)
        return unit._replace(when="", need=Need.PROCEDURE) if has_both_branches else unit
    return selection_unit(document, item.span)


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
