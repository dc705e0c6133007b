"""Columns in the client's units, and the text buffer that its edits apply to."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lsprotocol import types

from token_budget.document.document import Document
from token_budget.document.text import Lines, Place

Json = dict[str, Any]

BOM = "\ufeff"

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Units:
    """The position encoding that was agreed on."""

    def __init__(self, encoding: str) -> None:
        self._codec, self._width = _CODECS[encoding]

    def to_client(self, line: str, column: int) -> int:
        return column if line.isascii() else len(line[:column].encode(self._codec, "surrogatepass")) // self._width

    def from_client(self, line: str, units: int) -> int:
        """A column past the end is the end; one inside a character is that character's start."""
        if line.isascii():
            return min(units, len(line))
        low, high = 0, min(units, len(line))
        while low < high:
            middle = (low + high + 1) // 2
            low, high = (middle, high) if self.to_client(line, middle) <= units else (low, middle - 1)
        return low


@dataclass
class Buffer:
    uri: str
    text: str  # as the client has it
    version: int
    saved_version: str | None = None  # its text when it last equalled the disk's
    is_behind: bool = False  # it has no unsaved changes, and the disk has other text or none
    heard_of: str | None = None  # the newer text on disk that the client was last told of
    missed: list[str] = field(default_factory=list)  # the disk's last texts, one of which it may still be loading

    @property
    def has_unsaved(self) -> bool:
        return self.text != self.saved_version

    def apply(self, changes: Iterable[types.TextDocumentContentChangeEvent], units: Units) -> None:
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangeWholeDocument):
                self.text = change.text
                continue
            lines = Lines(self.text)
            start, end = sorted(
                lines.offset(at.line, units.from_client(lines.line(at.line), at.character))
                for at in (change.range.start, change.range.end)
            )
            self.text = self.text[:start] + change.text + self.text[end:]


class Positions:
    """Converts for one document. A few clients keep the BOM in their text, where it shifts the first line."""

    def __init__(self, units: Units, document: Document | None, buffer: Buffer | None = None) -> None:
        self._units = units
        self._document = document
        self._bom = BOM if buffer and buffer.text.startswith(BOM) else ""

    def _line(self, line: int) -> str:
        return (self._bom if line == 0 else "") + (self._document.line_text(line + 1) if self._document else "")

    def position(self, line: int, column: int) -> Json:
        """From a line that counts from 0."""
        if column and self._document and (self._bom or not self._document.text.isascii()):
            column = self._units.to_client(self._line(line), column + (line == 0 and bool(self._bom)))
        return {"line": line, "character": column}

    def range(self, place: Place) -> Json:
        return {
            "start": self.position(place.line - 1, place.column),
            "end": self.position(place.end_line - 1, place.end_column),
        }

    def from_client(self, at: types.Position) -> tuple[int, int]:
        """To a line that counts from 1."""
        column = self._units.from_client(self._line(at.line), at.character)
        return at.line + 1, max(column - (at.line == 0 and bool(self._bom)), 0)

    def raw_position(self, offset: int) -> Json:
        assert self._document
        line, column = self._document.raw_lines.position(offset)
        return (
            self.position(line, column)
            if column or line or not self._bom
            else {"line": 0, "character": self._units.to_client(BOM, 1)}
        )
