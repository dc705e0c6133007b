"""Which transcripts are wanted, where they were looked for, and what could not be read."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

from token_budget import bounds
from token_budget.transcripts.events import Event

Row: TypeAlias = dict[str, Any]

# What a record of an unknown shape makes a reader raise.
UNEXPECTED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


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
        for line in self._lines(path):
            if not line.endswith((b"}\n", b"}\r\n", b"}")):
                self.skipped_records += not line.isspace()
            elif is_wanted(line):
                try:
                    yield from read(json.loads(line))
                except UNEXPECTED:
                    self.skipped_records += 1

    def first_with(self, path: Path, key: str) -> Row:
        """The first record that names a key, which tells whose transcript this is. Empty if there is none."""
        for line in self._lines(path):
            if f'"{key}"'.encode() in line:
                try:
                    return dict(json.loads(line))
                except UNEXPECTED:
                    continue
        self.skipped_files.setdefault(str(path), "no conversation in a known format")
        return {}

    def _lines(self, path: Path) -> Iterator[bytes]:
        try:
            with path.open("rb", buffering=1 << 18) as file:
                yield from _bounded_lines(file)
        except OSError as error:
            self.skipped_files[str(path)] = (error.strerror or "not readable").lower()


def _bounded_lines(file: BinaryIO) -> Iterator[bytes]:
    """A line past the bound is given as its first byte, which is no record."""
    while line := file.readline(bounds.TRANSCRIPT_LINE):
        is_whole = len(line) < bounds.TRANSCRIPT_LINE
        yield line if is_whole else line[:1]
        while not is_whole and line and not line.endswith(b"\n"):
            line = file.readline(bounds.TRANSCRIPT_LINE)


def time_of(milliseconds: float) -> str:
    return datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()


def text_in(content: object) -> str:
    """A message's content is a string, or a list of blocks of which some have text."""
    blocks: list[Row] = content if isinstance(content, list) else [{"text": content}]
    return "\n".join(block["text"] for block in blocks if isinstance(block.get("text"), str))


def counts(record: Row, *keys: str) -> list[int]:
    return [int(record.get(key) or 0) for key in keys]
