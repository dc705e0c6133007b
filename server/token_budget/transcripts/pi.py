"""Pi: one file for each session, in a folder that is named after the working folder."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from token_budget.transcripts import shell
from token_budget.transcripts.events import (
    Attached,
    Compaction,
    Event,
    Happening,
    Invocation,
    Prompt,
    Read,
    Request,
    Thread,
    line_range,
)
from token_budget.transcripts.scope import Row, Scope, counts, text_in

_HEAD = 300  # bytes
_SKILL = re.compile(r'<skill name="([^"]*)" location="([^"]*)"')  # what "/skill:name" expands to


def threads(scope: Scope) -> Iterator[Thread]:
    names = tuple("--" + re.sub(r"[/\\:]", "-", root.lstrip("/\\")) for root in scope.roots)
    folders = scope.folder("PI_CODING_AGENT_DIR", ".pi/agent", "sessions").glob("*")
    for path in scope.recent(path for one in folders if one.name.startswith(names) for path in one.glob("*.jsonl")):
        if scope.holds(cwd := scope.first_with(path, "cwd").get("cwd", "")):
            yield Thread("pi", cwd, False, partial(_events, scope, path, cwd))


def _events(scope: Scope, path: Path, cwd: str) -> Iterator[Event]:
    reader = _Reader(cwd)
    return scope.events(path, reader.is_wanted, reader.read)


class _Reader:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._calls: dict[str, Row] = {}
        self._places: dict[str, int] = {}  # of each entry in the file
        self._held: list[tuple[int, Attached]] = []

    def is_wanted(self, line: bytes) -> bool:
        return b'"toolResult"' not in line[:_HEAD] or any(call.encode() in line for call in self._calls)

    def read(self, row: Row) -> Iterator[Event]:
        place = self._places[row["id"]] = len(self._places)
        found = self._compaction(row) if row["type"] == "compaction" else self._message(row.get("message", {}))
        for number, what in enumerate(found):
            if isinstance(what, Read):
                self._held.append((place, Attached(what.path)))
            yield Event(f"{row['id']}/{row['timestamp']}/{number}", row["timestamp"], what)

    def _compaction(self, row: Row) -> Iterator[Happening]:
        first_kept = self._places.get(row.get("firstKeptEntryId", ""), len(self._places))
        self._held = [(place, what) for place, what in self._held if place >= first_kept]
        yield from _request(row)
        yield Compaction()
        yield from (what for _, what in self._held)

    def _message(self, message: Row) -> Iterator[Happening]:
        match message.get("role"):
            case "user":
                skill = _SKILL.match(text := text_in(message["content"]))
                yield Invocation(skill[1], skill[2]) if skill else Prompt(text)
            case "assistant":
                self._calls = {str(block["id"]): block for block in message["content"] if _may_read(block)}
                yield from _request(message)
            case "toolResult" if not message.get("isError") and (call := self._calls.get(message["toolCallId"])):
                yield from self._result(call["name"], call["arguments"], text_in(message["content"]))

    def _result(self, tool: str, given: Row, output: str) -> Iterator[Read]:
        if tool == "read":
            yield Read(
                os.path.join(self._cwd, given["path"]), output, line_range(given.get("offset"), given.get("limit"))
            )
        elif tool == "bash":
            yield from shell.reads_in(given["command"], self._cwd, output)


def _may_read(block: Row) -> bool:
    given = block["arguments"] if block["type"] == "toolCall" else {}
    return shell.may_read(given.get("path") or given.get("command"))


def _request(record: Row) -> Iterator[Request]:
    if any(tokens := counts(record.get("usage", {}), "input", "cacheRead", "cacheWrite", "output")):
        yield Request(*tokens)
