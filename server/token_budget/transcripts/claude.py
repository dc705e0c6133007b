"""Claude Code: one file for each session and each subagent, in a folder that is named after the working folder."""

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
    Read,
    Request,
    Thread,
    line_range,
)
from token_budget.transcripts.scope import Row, Scope, text_in

_COMMAND = re.compile(r"<command-name>(/?)([^<]+)</command-name>")  # without the slash, a preloaded skill
# One of these stands near the start of each row that matters, apart from replies and results.
_MARK = re.compile(rb'"(?:compact_boundary|nested_memory|invoked_skills|file)"|<command-name>')
_HEAD = 600  # bytes
_LONGEST_NAME = 200  # of a folder; a hash replaces the rest


def threads(scope: Scope) -> Iterator[Thread]:
    names = tuple(re.sub("[^A-Za-z0-9]", "-", root)[:_LONGEST_NAME] for root in scope.roots)
    folders = scope.folder("CLAUDE_CONFIG_DIR", ".claude", "projects").glob("*")
    paths = scope.recent(path for one in folders if one.name.startswith(names) for path in one.rglob("*.jsonl"))
    # Names are random. Shortest first, or a fork that copies a whole session would leave it no request of its own.
    for path in sorted(paths, key=os.path.getsize):
        first = scope.first_with(path, "cwd")
        if scope.holds(first.get("cwd")):
            yield Thread("claude", first["cwd"], bool(first.get("isSidechain")), partial(_events, scope, path))


def _events(scope: Scope, path: Path) -> Iterator[Event]:
    reader = _Reader()
    return scope.events(path, reader.is_wanted, reader.read)


class _Reader:
    def __init__(self) -> None:
        self._reply = ""
        self._calls: dict[bytes, Row] = {}  # of the last reply, by id: those whose results matter

    def is_wanted(self, line: bytes) -> object:
        if line.find(b'"assistant"', 0, _HEAD) >= 0:
            return True
        if line.find(b'"tool_result"', 0, _HEAD) < 0 and _MARK.search(line, 0, _HEAD):
            return True
        return self._calls and any(call in line for call in self._calls)

    def read(self, row: Row) -> list[Event]:
        kind, time = row["type"], row.get("timestamp", "")
        if kind == "assistant":
            return self._in_reply(row["message"], time)
        if kind != "user" and isinstance(row.get("message"), dict):
            raise ValueError("a message of an unknown type")
        found = self._from_user(row) if kind == "user" else _from_the_program(row)
        return [Event(f"{row['uuid']}/{number}", time, what) for number, what in enumerate(found)]

    def _in_reply(self, message: Row, time: str) -> list[Event]:
        """A reply is a row for each block, all with one id. Most of the time goes here."""
        if message["id"] != self._reply:
            self._reply, self._calls = message["id"], {}
        for block in message["content"]:
            if block["type"] == "tool_use" and _may_load(block["name"], block["input"]):
                self._calls[block["id"].encode()] = block
        usage = message["usage"]
        request = Request(
            int(usage["input_tokens"]),
            int(usage.get("cache_read_input_tokens") or 0),
            int(usage.get("cache_creation_input_tokens") or 0),
            int(usage["output_tokens"]),
        )
        return [] if message.get("model") == "<synthetic>" else [Event(self._reply, time, request)]

    def _from_user(self, row: Row) -> Iterator[Happening]:
        content = row["message"]["content"]
        text = text_in(content)
        if text.startswith("<command-") and (command := _COMMAND.search(text)):
            yield Invocation(command[2]) if command[1] else Attached(name=command[2])
        for block in content if isinstance(content, list) else ():
            call = self._calls.pop(block.get("tool_use_id", "").encode(), None)
            if call and not block.get("is_error"):
                yield from _result(call["name"], call["input"], row["cwd"], text_in(block["content"]))


def _may_load(tool: str, given: Row) -> bool:
    if tool == "Read":
        return bool(given.get("file_path", "").endswith((".md", ".mdc")))
    return tool == "Skill" or (tool == "Bash" and shell.may_read(given.get("command")))


def _result(tool: str, given: Row, cwd: str, output: str) -> Iterator[Happening]:
    if tool == "Skill":
        yield Invocation(given["skill"])
    elif tool == "Read":
        yield Read(os.path.join(cwd, given["file_path"]), output, line_range(given.get("offset"), given.get("limit")))
    else:
        yield from shell.reads_in(given["command"], cwd, output)


def _from_the_program(row: Row) -> Iterator[Happening]:
    match row.get("attachment", row):
        case {"subtype": "compact_boundary"}:
            yield Compaction()
        case {"type": "nested_memory", "path": path} | {"type": "file", "filename": path}:
            yield Attached(path)
        case {"type": "invoked_skills", "skills": skills}:
            yield from (Attached(name=skill["name"]) for skill in skills)
