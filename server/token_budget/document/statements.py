"""A body as statements: sentences, list items, table rows and lines of code.

A statement's `key` is its words alone, so it stays the same when the text is wrapped, marked or emphasised otherwise.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple
from unicodedata import normalize

from token_budget.document.document import Document
from token_budget.document.outline import Fence, enclosing
from token_budget.document.text import ITEM, Span

CODE_SPAN = re.compile(r"(?<!`)(`{1,3})(?!`)((?:[^`]|(?!\1(?!`))`++){1,1000}?)\1(?!`)")
# The target in "[text](target)", "[label]: target", 'src="target"' or "@target.md". Moving a text adjusts these.
LINK = re.compile(
    r"""\]\(\s*(<[^<>]*>|(?:[^\s()]|\([^\s()]*\))*+)(?:\s+["'][^"']*["'])?\s*\)|^\[[^\]^]+\]:\s*(\S+)"""
    r"""|\b(?:href|src)=["']?([^"'\s>]*)["']?|(?<![^\s(*])@((?:[\w.~/-]|\\ )+\.[A-Za-z]+)"""
)
UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff01-\uff60"  # Chinese and Japanese, where each character counts as a word

_MAY_LINK = re.compile(r"[\]=@]")
_UNSPACED = re.compile(f"[{UNSPACED}]")
_MARKUP = re.compile(r"<!--|-->|[*|\[\]\\]+|(?<![^\W_])_+|_+(?![^\W_])")
_HYPHEN = re.compile(r"-(?<=[^\W\d]-)(?=[^\W\d][\w-]{0,60}+(?![\w/-]|\.\w))")  # in "read-only", where a line may break
_AROUND_A_WORD = ",:;!?()\"'“”‘’—–…。、，：；！？（）「」"
_AFTER_A_WORD = _AROUND_A_WORD + ".-"
_MAY_BE_MARKED = re.compile(r"[<>*|\[\]\\_]")
_MAY_NEED_ITS_CASE = re.compile(r"[/-]")  # a path or a flag
_QUOTE_MARKS = re.compile(r"\n[ \t]*>[ \t>]*")
_IS_STRUCTURE = re.compile(r"[\s|:=*_~`>-]*")  # an empty line, a rule, or the line under a table's header
_BEFORE_TITLE = re.compile(r"^[ #]*(?:\d+\.[\d.]* +)?")  # "## 3.1 "
_TAG_LINE = re.compile(r"</?[A-Za-z][^<>]*>\s*")
_SENTENCE_END = re.compile(
    r"[.!?](?<!\b[a-zA-Z]\.[a-zA-Z]\.)(?<!\b(?:vs|cf)\.)"  # not in "e.g."
    r"""(?:[.!?]*+[)"'”’*_]*+(?=\s++[*_]*+[^\sa-z])|(?<=[\w)*]\.)(?<!etc\.)(?=\s))"""
    r"|[。！？]+[」）*_]*"
    r"|\n(?=[ \t>]*+(?:\*\*[^*\n]{1,60}(?::\*\*|\*\*:)|@\S+[ \t]*+(?![^\n])|\[[^\]\n]+\]:))"  # a label, an import
)
_TREE = re.compile(r"^[│├└─ ]+")  # the branches before a name in a tree of files
_ORNAMENT = re.compile(r"[\u2600-\u274b\u274d-\u27bf\U0001f300-\U0001f6aa]\ufe0f? ?(?=[^\W\d])")  # "✅ Done"
_WORD = re.compile(r"[^\W_]")


class Form(StrEnum):
    PROSE = "prose"
    ITEM = "item"
    ROW = "row"
    CODE = "code"
    HEADING = "heading"
    COMMENT = "comment"


class Paragraph(NamedTuple):
    """A paragraph, one list item's own text, or a line that stands by itself."""

    form: Form
    span: Span  # whole lines
    start: int  # of its text, after any list marker
    fence: Fence | None = None


class Statement(NamedTuple):
    span: Span
    text: str  # on one line
    key: str
    paragraph: Paragraph

    @property
    def form(self) -> Form:
        return self.paragraph.form


def find_statements(document: Document, within: Span) -> list[Statement]:
    found = []
    for paragraph in _paragraphs(document, within):
        for span in _sentences(document.body, paragraph):
            text = " ".join(_QUOTE_MARKS.sub(" ", document.slice(span)).split())
            if _WORD.search(key := _TREE.sub("", text) if paragraph.fence else key_of(text)):
                found.append(Statement(span, text, key, paragraph))
    return found


def key_of(text: str) -> str:
    """Code keeps its case and punctuation, since there they matter."""
    parts = CODE_SPAN.split(text if text.isascii() else normalize("NFC", text))
    words = _words(parts[0])
    for code, prose in zip(parts[2::3], parts[3::3], strict=True):
        words += code.split() + _words(prose)
    return " ".join(words)


def _words(prose: str) -> list[str]:
    prose = LINK.sub(_without_target, prose) if _MAY_LINK.search(prose) else prose
    prose = prose if prose.isascii() else _UNSPACED.sub(r" \g<0> ", _ORNAMENT.sub("", prose))
    prose = _MARKUP.sub(_without_markup, prose) if _MAY_BE_MARKED.search(prose) else prose
    prose = _HYPHEN.sub(" ", prose) if "-" in prose else prose
    if _MAY_NEED_ITS_CASE.search(prose):
        prose = " ".join(
            [word if "/" in word or word.lstrip("(")[:1] == "-" else word.lower() for word in prose.split()]
        )
    else:
        prose = prose.lower()
    return [bare for word in prose.split() if (bare := word.lstrip(_AROUND_A_WORD).rstrip(_AFTER_A_WORD))]


def _without_markup(markup: re.Match[str]) -> str:
    return " " if "|" in markup[0] else ""


def _without_target(link: re.Match[str]) -> str:
    if link[2]:
        return link[0].partition(":")[0]
    return "@" + link[4].rpartition("/")[2] if link[4] else ""


def _sentences(body: str, paragraph: Paragraph) -> Iterator[Span]:
    start, end = paragraph.start, paragraph.span.end
    text, ends = body[start:end], []
    if paragraph.form in (Form.PROSE, Form.ITEM, Form.COMMENT) and _SENTENCE_END.search(text):
        masked = CODE_SPAN.sub(lambda code: "X" * len(code[0]), text)
        ends = [found.end() for found in _SENTENCE_END.finditer(masked)]
    for first, last in zip([0, *ends], [*ends, len(text)], strict=True):
        part = text[first:last]
        margin = len(part) - len(part.lstrip(" \t\n>" if first else " \t"))
        yield Span(start + first + margin, start + first + len(part.rstrip()))


def _paragraphs(document: Document, within: Span) -> Iterator[Paragraph]:
    current: Paragraph | None = None  # that the next line may continue
    for line in _lines(document, within):
        if current and line and _continues(document, current, line):
            current = current._replace(span=Span(current.span.start, line.span.end))
            continue
        yield from [current] if current else []
        is_open = line and line.form in (Form.PROSE, Form.ITEM, Form.COMMENT)
        current = line if line and is_open and not _TAG_LINE.fullmatch(document.slice(line.span)) else None
        yield from [line] if line and not current else []
    yield from [current] if current else []


def _continues(document: Document, current: Paragraph, line: Paragraph) -> bool:
    if line.form is Form.COMMENT:
        return current.form is Form.COMMENT and not document.slice(current.span).rstrip().endswith("-->")
    is_prose = line.form is Form.PROSE and not _TAG_LINE.fullmatch(document.slice(line.span).lstrip())
    return is_prose and current.form is not Form.COMMENT


def _lines(document: Document, within: Span) -> Iterator[Paragraph | None]:
    """Each line as if it were a paragraph by itself; None for one that holds no text."""
    outline, start = document.outline, within.start
    headings = {heading.start for heading in outline.headings}
    for text in document.slice(within).split("\n"):
        span = Span(start, start + len(text))
        start = span.end + 1
        if _IS_STRUCTURE.fullmatch(text):
            yield None
        elif fence := enclosing(outline.fences, span.start):
            yield None if span.start == fence.start else Paragraph(Form.CODE, span, _after_margin(text, span), fence)
        elif span.start in headings:
            yield Paragraph(Form.HEADING, span, span.end - len(_BEFORE_TITLE.sub("", text)))
        elif enclosing(outline.comments, span.start):
            yield Paragraph(Form.COMMENT, span, _after_margin(text, span))
        elif item := ITEM.match(text):
            yield Paragraph(Form.ITEM, span, span.start + item.end())
        else:
            form = Form.ROW if text.lstrip(" \t>").startswith("|") else Form.PROSE
            yield Paragraph(form, span, _after_margin(text, span))


def _after_margin(text: str, line: Span) -> int:
    return line.end - len(text.lstrip(" \t>"))
