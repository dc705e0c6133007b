"""Gemini CLI: a log of updates for each session, in a folder that names its project in `.project_root`."""

import codecs
import os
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


def threads(scope: Scope) -> Iterator[Thread]:
    for marker in scope.folder("", ".gemini", "tmp").glob("*/.project_root"):
        cwd = os.fsdecode(marker.read_bytes().removeprefix(codecs.BOM_UTF8)).strip()
        for path in scope.recent((marker.parent / "chats").rglob("*.jsonl")) if scope.holds(cwd) else ():
            if first := scope.first_with(path, "sessionId"):
                yield Thread("gemini", cwd, first.get("kind") == "subagent", partial(_events, scope, path, cwd))


def _events(scope: Scope, path: Path, cwd: str) -> Iterator[Event]:
    return scope.events(path, _is_wanted, _Reader(cwd).read)


def _is_wanted(line: bytes) -> bool:
    """A result stands in its call and again in a user's message. A reply is first written without its calls."""
    if b'"functionResponse"' in line[:_HEAD] and b'"toolCalls"' not in line[:_HEAD]:
        return False
    return (
        b'"functionResponse"' not in line or b".md" in line or b"activate_skill" in line or b'"$patch"' in line[:_HEAD]
    )


class _Reader:
    def __init__(self, cwd: str) -> None:
        self._cwd = cwd
        self._calls: set[str] = set()  # a reply is written anew whenever one of its calls ends
        self._held: list[tuple[str, Attached]] = []  # each under the message that brought it
        self._summary: Row | None = None

    def read(self, row: Row) -> Iterator[Event]:
        if "$patch" in row and self._summary:
            row, found = self._summary, list(self._compaction(set(row["$patch"].get("removeIds", ()))))
            yield from (Event(f"{row['id']}/{number}", row["timestamp"], what) for number, what in enumerate(found))
        elif row.get("type") == "user":
            yield from (Event(row["id"], row["timestamp"], what) for what in self._from_user(row))
        elif row.get("type") == "gemini" and row.get("tokens"):
            sent, cached, output, thoughts = counts(row["tokens"], "input", "cached", "output", "thoughts")
            yield Event(row["id"], row["timestamp"], Request(sent - cached, cached, 0, output + thoughts))
            yield from self._in_calls(row)
        elif row.get("tokens"):
            raise ValueError("a reply of an unknown type")

    def _from_user(self, row: Row) -> Iterator[Happening]:
        text, typed = text_in(row["content"]), text_in(row.get("displayContent"))
        if "<state_snapshot>" in text:
            self._summary = row
        else:
            yield Invocation(typed.split()[0]) if typed.startswith("/") else Prompt(text)

    def _compaction(self, removed: set[str]) -> Iterator[Happening]:
        self._summary, self._held = None, [(message, what) for message, what in self._held if message not in removed]
        yield Compaction()
        yield from (what for _, what in self._held)

    def _in_calls(self, row: Row) -> Iterator[Event]:
        for call in row.get("toolCalls", ()):
            if call["status"] == "success" and call["id"] not in self._calls:
                self._calls.add(call["id"])
                for number, what in enumerate(self._result(call)):
                    self._held.append((row["id"], Attached(what.path, getattr(what, "name", ""))))
                    yield Event(f"{call['id']}/{number}", row["timestamp"], what)

    def _result(self, call: Row) -> Iterator[Read | Invocation]:
        given = call["args"]
        if call["name"] == "activate_skill":
            yield Invocation(given["name"])
        elif call["name"] == "read_file":
            lines = line_range(given.get("start_line"), last=given.get("end_line"))
            yield Read(os.path.join(self._cwd, given["file_path"]), _output(call), lines)
        elif call["name"] == "run_shell_command":
            yield from shell.reads_in(
                given["command"], os.path.join(self._cwd, given.get("dir_path", "")), _output(call)
            )


def _output(call: Row) -> str:
    return str(call["result"][0]["functionResponse"]["response"].get("output", ""))
