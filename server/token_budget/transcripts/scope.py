"""Which transcripts are wanted, where they were looked for, and what could not be read."""

import codecs
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial, reduce
from io import BytesIO
from operator import getitem
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import orjson

from token_budget import bounds
from token_budget.transcripts.events import Event, sound

Row: TypeAlias = dict[str, Any]

# What a record of an unknown shape makes a reader raise.
UNEXPECTED = (ValueError, LookupError, TypeError, AttributeError, OverflowError, OSError, RecursionError)
_WHOLE_RECORD = (b"}\n", b"}\r\n", b"}")


@dataclass
class Scope:
    home: Path
    roots: Sequence[str]  # of the project and its worktrees
    since: datetime | None
    looked_in: list[str] = field(default_factory=list)
    skipped_records: int = 0
    skipped_files: dict[str, str] = field(default_factory=dict)  # each with the cause

    def folder(self, variable: str, default: str, *below: str) -> Path:
        """An agent's folder, which a variable of the environment may move."""
        found = Path(os.environ.get(variable) or self.home / default, *below)
        self.looked_in.append(str(found))
        return found

    def holds(self, cwd: object) -> bool:
        return isinstance(cwd, str) and any(Path(cwd).is_relative_to(root) for root in self.roots)

    def recent(self, paths: Iterable[Path]) -> list[Path]:
        """The files that were written to in the period."""
        oldest = self.since.timestamp() if self.since else 0
        return sorted(path for path in paths if path.is_file() and path.stat().st_mtime >= oldest)

    def events(
        self, path: Path, is_wanted: Callable[[bytes], object], read: Callable[[Row], Iterable[Event]]
    ) -> Iterator[Event]:
        """Most lines are never parsed: `is_wanted` sees their bytes first."""
        with self._opened(path) as file:
            for line in iter(partial(file.readline, bounds.TRANSCRIPT_LINE), b""):
                if not line.endswith(_WHOLE_RECORD):
                    self.skipped_records += not line.isspace()
                    _pass_over_the_rest(file, line)
                elif is_wanted(line):
                    try:
                        yield from sound(read(orjson.loads(line)))
                    except UNEXPECTED:
                        self.skipped_records += 1

    def first_with(self, path: Path, *keys: str) -> Row:
        """The first record with text under these nested keys, which tells whose transcript this is. Else empty."""
        with self._opened(path) as file:
            for line in iter(partial(file.readline, bounds.TRANSCRIPT_LINE), b""):
                with suppress(*UNEXPECTED):
                    row = orjson.loads(line) if f'"{keys[-1]}"'.encode() in line else {}
                    if isinstance(text := reduce(getitem, keys, row), str) and text and "\0" not in text:
                        return dict(row)
        self.skipped_files.setdefault(str(path), "no conversation in a known format")
        return {}

    def _opened(self, path: Path) -> BinaryIO:
        try:
            file = path.open("rb", buffering=1 << 18)
        except OSError as error:
            self.skipped_files[str(path)] = (error.strerror or "not readable").lower()
            return BytesIO()
        file.seek(len(codecs.BOM_UTF8) * (file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8))
        return file


def _pass_over_the_rest(file: BinaryIO, start: bytes) -> None:
    """Of a line that is past the bound."""
    while start and not start.endswith(b"\n"):
        start = file.readline(bounds.TRANSCRIPT_LINE)


def time_of(milliseconds: float) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()


def text_in(content: object) -> str:
    """A message's content is a string, or a list of blocks of which some have text."""
    blocks: list[Row] = content if isinstance(content, list) else [{"text": content}]
    return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))


def counts(record: Row, *keys: str) -> list[int]:
    return [int(record.get(key) or 0) for key in keys]
