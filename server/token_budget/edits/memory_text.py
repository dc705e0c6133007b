"""Putting a paragraph into a memory file and taking it out again, byte for byte."""

from collections.abc import Iterator
from itertools import chain

from token_budget.agents import profiles
from token_budget.document.blocks import parse_blocks
from token_budget.document.document import Document
from token_budget.document.markers import marked_blocks
from token_budget.document.text import Edit, Span, line_around, whole_lines
from token_budget.files.change import Change, NewFile
from token_budget.project.globs import exact
from token_budget.project.project import Project


def after_last_line(document: Document, span: Span) -> int:
    """The start of the line after the last one in `span` that is not blank."""
    return min(whole_lines(document.body, span).end + 1, len(document.body))


def safe_offset(document: Document, offset: int | None = None) -> int:
    """A line start (by default the end), moved up until it is outside fences, comments and marked blocks."""
    body, outline = document.body, document.outline
    enclosures = [*marked_blocks(document), *outline.comments]
    enclosures += [Span(start, end + (0 if closed else 2)) for start, end, _, closed in outline.fences]
    enclosures += _open_to_commonmark(document)
    at = len(body) if offset is None else offset
    while around := [span.start for span in enclosures if span.start < at < span.end]:
        at = line_around(body, min(around)).start
        at = after_last_line(document, Span(0, at)) if body[:at].strip() else 0
    return at


def _open_to_commonmark(document: Document) -> Iterator[Span]:
    """Code and HTML blocks. The last one reaches past the end if a line added there would fall into it."""
    blocks = parse_blocks(document.body + "\n\nx\n")
    return (block.span for block in blocks if block.kind in ("CodeBlock", "HtmlBlock"))


def insertion(document: Document, offset: int, text: str) -> Edit:
    """`text` as a paragraph at a line start, or at the end of a file that has no final line end."""
    raw, at = document.raw, document.to_raw(offset)
    newline = document.newline
    if raw[at - 1 : at] + newline[0] == "\r\n" or newline + raw[at : at + 1] == "\r\n":
        newline = "\r\n"  # a lone CR and a lone LF would merge into one line end
    line_is_open = at and raw[at - 1] not in "\r\n"
    text = "\n\n" + text if line_is_open else ("\n" if at else "") + text + "\n"
    return Edit(at, at, text.replace("\n", newline))


def removal(document: Document, span: Span) -> Edit:
    """The inverse of `insertion`: whole lines go, with the blank line before them."""
    text = document.text
    start, end = document.to_file(span.start), document.to_file(span.end)
    if start and not text[line_around(text, start - 1).start : start].strip():
        start = line_around(text, start - 1).start
    if end < len(text):
        end += 1
    elif start:
        start -= 1
    return Edit(document.to_raw(start - document.body_start), document.to_raw(end - document.body_start), "")


def cutting(document: Document, span: Span) -> list[Edit]:
    """Whole lines go, with the narrower gap beside them. A gap is an edit of its own, which neighbours can share."""
    body = document.body
    above, below = whole_lines(body, Span(0, span.start)), whole_lines(body, Span(span.end, len(body)))
    gaps = [Span(above.end, span.start)] if above.end else []
    gaps += [Span(span.end, below.start)] if below.end > span.end else []
    gap = min(gaps, key=lambda gap: gap.end - gap.start, default=Span(span.end, len(body)))
    return [document.replace(part, "") for part in (span, gap) if part.start < part.end]


def header_for(path: str) -> str:
    """The front matter that makes a new rule file always load."""
    for rules in chain.from_iterable(profile.rules for profile in profiles().values()):
        if rules.header and exact(tuple(rules.files)).fullmatch(path):
            return f"---\n{rules.header}\n---\n"
    return ""


def new_memory_file(path: str, text: str) -> Change:
    header = header_for(path)
    return Change(new_files=[NewFile(path, header + ("\n" if header else "") + text + "\n")])


def append_to_memory(project: Project, path: str, text: str) -> Change:
    if not project.real(path):
        return new_memory_file(path, text)
    document = project.require(path)
    return Change().edit(document, insertion(document, safe_offset(document), document.encodable(text)))
