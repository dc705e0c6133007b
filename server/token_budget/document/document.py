"""One version of one file. Everything is worked out on first use.

Structure is reported in offsets into `body`; `place` and `replace` turn those into places and edits in the file.
"""

import os
import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence
from functools import cached_property
from hashlib import sha1
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from token_budget import bounds
from token_budget.document.blocks import Block, parse_blocks
from token_budget.document.encoding import Encoding, dominant_newline, in_ascii, normalise
from token_budget.document.frontmatter import Fields, FrontMatter, front_matter_end
from token_budget.document.imports import SYNTAXES, Import, Syntax
from token_budget.document.outline import Heading, Outline, enclosing, scan
from token_budget.document.segment import Segment
from token_budget.document.spans import SpanIndex
from token_budget.document.text import Edit, Lines, Place, Span, apply_edits, line_around
from token_budget.document.toml_body import TomlBody, parse_toml
from token_budget.errors import Unreadable
from token_budget.tokens import o200k
from token_budget.tokens.chunks import LINE_CUT

SUBAGENT_OPEN, SUBAGENT_CLOSE = "<subagent-steps>", "</subagent-steps>"


_BLANK_RUN = re.compile(rf"(?<!\s)\s{{{bounds.BLANK_RUN}}}")  # white space, as long as the bound
_LONG_ITEM = re.compile(r"\n- .{200,}")  # a list item that is prose of its own
_LONG = 8000  # characters, after which a section is also cut between such items
_DEEP_QUOTE = re.compile(rf">(?: {{0,3}}>){{{bounds.QUOTE_DEPTH}}}")  # "> > > >", past the bound


def check_blank_runs(text: str) -> None:
    if len(text) >= bounds.BLANK_RUN and _BLANK_RUN.search(text):
        raise Unreadable(f"it holds a run of more than {bounds.BLANK_RUN:,} white-space characters")


def _check_quote_depth(text: str) -> None:
    runs = _DEEP_QUOTE.finditer(text) if text.count(">") > bounds.QUOTE_DEPTH else ()
    if any(text[run.start() - 1 : run.start()] in "\n " for run in runs):
        raise Unreadable(f"its block quotes nest more than {bounds.QUOTE_DEPTH} levels deep")


class Section(NamedTuple):
    heading: Heading
    span: Span  # with its subsections


class Document:
    def __init__(
        self,
        path: str,
        raw: str,
        encoding: Encoding | None = None,
        previous: "Document | None" = None,
        *,
        as_text: bool = False,
    ) -> None:
        """Raises `Unreadable` past a bound. What was worked out for `previous` is used again where it still holds."""
        self.path = path
        self.raw = raw
        self.encoding = encoding or Encoding()
        self.text = text = normalise(raw)
        self.toml: TomlBody | None = parse_toml(text) if path.lower().endswith(".toml") and not as_text else None
        self.body_start = 0 if self.toml else front_matter_end(text)
        self.body = self.toml.text if self.toml else text[self.body_start :]
        check_blank_runs(self.body if self.toml else "")
        _check_quote_depth(text)
        header = text[: self.body_start]
        same_header = previous and previous.front_matter.source == header
        self.front_matter: FrontMatter = previous.front_matter if previous and same_header else FrontMatter(header)
        self.fields: Fields = self.toml.fields if self.toml else self.front_matter.fields
        self._earlier: list[Segment] = vars(previous).get("segments", []) if previous else []
        self._last_position = (0, 0)
        self.notes: dict[Hashable, Any] = {}  # plain facts that higher layers have worked out from the text

    @cached_property
    def digest(self) -> bytes:
        return sha1(os.fsencode(self.path) + b"\0" + self.text.encode(), usedforsecurity=False).digest()

    # Sizes

    @cached_property
    def tokens(self) -> int:
        """Of the whole file."""
        if self.toml or self.body_start:
            first = self.segments[0]
            if self.toml or len(self.segments) == 1:
                return o200k.count(self.text)
            return o200k.count(self.text[: self.body_start] + first.text) + self.body_tokens - first.tokens
        return self.body_tokens

    @cached_property
    def body_tokens(self) -> int:
        return self._tokens_before[-1]

    @cached_property
    def _tokens_before(self) -> list[int]:
        """The running total at each segment's start, and at the end."""
        return list(accumulate([segment.tokens for segment in self.segments], initial=0))

    def counted_texts(self) -> list[str]:
        """The texts whose counts make up `tokens` and `body_tokens`."""
        texts = [segment.text for segment in self.segments]
        return [self.text if self.toml else self.text[: self.body_start] + texts[0], *texts]

    @cached_property
    def body_words(self) -> int:
        return sum(segment.words for segment in self.segments)

    @cached_property
    def data(self) -> bytes:
        """The bytes that the file has, or would have if saved now."""
        return self.encoding.encode(self.raw)

    def slice(self, span: Span) -> str:
        return self.body[span.start : span.end]

    def tokens_in(self, span: Span) -> int:
        starts = self.starts
        first, last = bisect_left(starts, span.start), bisect_left(starts, span.end)
        if last < len(starts) and starts[first] == span.start and starts[last] == span.end:
            return self._tokens_before[last] - self._tokens_before[first]
        return o200k.count(self.slice(span))

    def tokens_saved_by(self, edits: Sequence[Edit]) -> int:
        """Only the lines around the edits are counted, between two cuts that no token spans."""
        raw, start, end = self.raw, min(edit.start for edit in edits), max(edit.end for edit in edits)
        while (start := raw.rfind("\n", 0, max(start - 1, 0)) + 1) and not LINE_CUT.match(raw, start):
            pass
        cut = LINE_CUT.search(raw, end + 1)
        old = raw[start : cut.start() if cut else None]
        new = apply_edits(old, [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits])
        return o200k.count(normalise(old)) - o200k.count(normalise(new))

    def words_in(self, span: Span) -> int:
        return len(self.slice(span).split())

    # Structure

    @cached_property
    def outline(self) -> Outline:
        return scan(self.body)

    @cached_property
    def starts(self) -> list[int]:
        """Segment boundaries. Counts add up across a cut before `#` or `-`."""
        body = self.body
        starts = [0, *(start for start, _, _, _ in self.outline.headings if start and body[start] == "#"), len(body)]
        items = (item for start, end in pairwise(starts) for item in _LONG_ITEM.finditer(body, start + _LONG, end))
        # An item's own length decides, so that an edit to one moves no cut beside another.
        cuts = (item.start() + 1 for item in items if len(item[0]) % 4 == 0)
        return sorted([*starts, *(cut for cut in cuts if not self.in_fence(cut) and not self.in_comment(cut))])

    @cached_property
    def segments(self) -> list[Segment]:
        known, self._earlier = {segment.text: segment for segment in self._earlier}, []
        texts = (self.body[start:end] for start, end in pairwise(self.starts))
        return [known.get(text) or Segment(text) for text in texts]

    def segment_index(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset), len(self.segments)) - 1

    @cached_property
    def section_ends(self) -> list[int]:
        headings = self.outline.headings
        ends = [len(self.body)] * len(headings)
        opened: list[int] = []
        for index, heading in enumerate(headings):
            while opened and headings[opened[-1]].level >= heading.level:
                ends[opened.pop()] = heading.start
            opened.append(index)
        return ends

    @cached_property
    def sections(self) -> list[Section]:
        pairs = zip(self.outline.headings, self.section_ends, strict=True)
        return [Section(heading, Span(heading.start, end)) for heading, end in pairs]

    def section_at(self, offset: int) -> Section | None:
        """The innermost section."""
        index = bisect_right(self.outline.headings, offset, key=lambda heading: heading.start) - 1
        return self.sections[index] if index >= 0 else None

    def own_text(self, section: Section) -> Span:
        """A section up to its first subsection."""
        headings = self.outline.headings
        index = bisect_right(headings, section.span.start, key=lambda heading: heading.start)
        return Span(section.span.start, headings[index].start if index < len(headings) else len(self.body))

    def in_fence(self, offset: int) -> bool:
        return enclosing(self.outline.fences, offset) is not None

    def in_comment(self, offset: int) -> bool:
        return enclosing(self.outline.comments, offset) is not None

    @cached_property
    def blocks(self) -> list[Block]:
        return parse_blocks(self.body)

    def blocks_at(self, span: Span) -> list[Block]:
        """The outermost blocks that overlap a span."""
        return self._block_index.overlapping(span)

    def blocks_around(self, offset: int) -> list[Block]:
        """The outermost blocks that reach an offset, with a neighbour on each side."""
        index = bisect_left(self.blocks, offset, key=lambda block: block.span.end)
        return self.blocks[max(index - 1, 0) : index + 2]

    @cached_property
    def _block_index(self) -> SpanIndex[Block]:
        return SpanIndex(self.blocks, lambda block: block.span)

    def headings_in(self, span: Span) -> list[Heading]:
        first, last = (bisect_left(self.outline.headings, at, key=lambda heading: heading.start) for at in span)
        return self.outline.headings[first:last]

    # Instructions

    @cached_property
    def paths(self) -> list[Span]:
        placed = zip(self.starts, self.segments, strict=False)
        return [span.shifted(start) for start, segment in placed for span in segment.paths][: bounds.NAMES]

    @cached_property
    def written_paths(self) -> set[str]:
        return {self.body[start:end] for start, end in self.paths}

    def imports(self, syntax: Syntax) -> list[Import]:
        if not syntax or "@" not in self.body:
            return []
        if syntax != "claude-memory":
            return list(SYNTAXES[syntax](self.body))
        return [
            Import(found.span.shifted(start), found.target)
            for start, segment in zip(self.starts, self.segments, strict=False)
            for found in segment.memory_imports
        ]

    # Between the body and the file

    @cached_property
    def lines(self) -> Lines:
        return Lines(self.text)

    @cached_property
    def raw_lines(self) -> Lines:
        return Lines(self.raw)

    @cached_property
    def newline(self) -> str:
        return dominant_newline(self.raw)

    def to_file(self, offset: int) -> int:
        return self.toml.to_file(offset) if self.toml else offset + self.body_start

    def offset_at(self, line: int, column: int = 0) -> int:
        """The body offset of a position (line from 1). It is negative before the body."""
        offset = self.lines.offset(line - 1, column)
        return self.toml.to_body(offset) if self.toml else offset - self.body_start

    def _position(self, offset: int) -> tuple[int, int]:
        # Counting on from the last answer saves building an index of all lines after every edit.
        at, line = self._last_position
        line += self.text.count("\n", at, offset) if offset >= at else -self.text.count("\n", offset, at)
        self._last_position = (offset, line)
        return line + 1, offset - self.text.rfind("\n", 0, offset) - 1

    def place(self, span: Span) -> Place:
        return Place(self.path, *self._position(self.to_file(span.start)), *self._position(self.to_file(span.end)))

    def line_of(self, offset: int) -> int:
        return self._position(self.to_file(offset))[0]

    def line_place(self, line: int = 1) -> Place:
        return Place(self.path, line, 0, line, len(self.line_text(line)))

    def line_text(self, line: int) -> str:
        """Empty past the end. A finding needs a few lines after every edit, which is too few to build `lines` for."""
        if line == 1:
            return self.text[: line_around(self.text, 0).end]
        return "".join(self._line_texts[line - 1 : line])

    @cached_property
    def _line_texts(self) -> list[str]:
        return self.text.split("\n")

    def to_raw(self, offset: int) -> int:
        """The offset in `raw` of a body offset."""
        offset = self.to_file(offset)
        return offset if len(self.raw) == len(self.text) else self.raw_lines.offset(*self.lines.position(offset))

    def native(self, text: str) -> str:
        """LF text with this file's line ends."""
        return text.replace("\n", self.newline)

    def encodable(self, text: str) -> str:
        """Text that we add, as this file can hold it."""
        return in_ascii(self.path, text) if self.encoding.is_legacy else text

    def verbatim(self, span: Span) -> str:
        """Part of the body with the line ends that it has in the file."""
        return self.native(self.slice(span)) if self.toml else self.raw[self.to_raw(span.start) : self.to_raw(span.end)]

    def replace(self, span: Span, text: str, *, verbatim: bool = False) -> Edit:
        """An edit of the body. `text` has LF line ends, unless it is `verbatim` and keeps its own."""
        text = text if verbatim else self.encodable(text)
        if self.toml:
            text = self.native(self.toml.escape(normalise(text)))
        elif not verbatim:
            text = self.native(text)
        return Edit(self.to_raw(span.start), self.to_raw(span.end), text)

    def insert(self, offset: int, text: str) -> Edit:
        return self.replace(Span(offset, offset), text)
