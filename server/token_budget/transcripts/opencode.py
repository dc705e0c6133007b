"""opencode: one SQLite file for all projects. It also holds credentials, so only three tables are asked."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import groupby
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
    sound,
)
from token_budget.transcripts.scope import UNEXPECTED, Row, Scope, counts, time_of

_SESSIONS = "select id, directory, parent_id from session where time_updated >= ? order by time_created"
_MESSAGES = """
    select message.id, message.data, part.data from message left join part on part.message_id = message.id
    where message.session_id = ? order by message.time_created, message.id, part.id
"""
_PATIENCE = 1  # second, for a locked database


def threads(scope: Scope) -> Iterator[Thread]:
    path, sessions = scope.folder("XDG_DATA_HOME", ".local/share", "opencode", "opencode.db"), []
    if path.is_file():
        with _skipping_faults(scope, path), closing(_connect(path)) as database:
            sessions = database.execute(_SESSIONS, [scope.since.timestamp() * 1000 if scope.since else 0]).fetchall()
    for session, cwd, parent in sessions:
        if scope.holds(cwd):
            yield Thread("opencode", cwd, bool(parent), partial(_events, scope, path, session, cwd))


def _connect(path: Path) -> sqlite3.Connection:
    """Without a write-ahead log nobody has the file open, and `immutable` keeps SQLite from creating one."""
    is_open = any(path.with_name(path.name + ending).exists() for ending in ("-wal", "-journal"))
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?mode=ro&immutable={int(not is_open)}", timeout=_PATIENCE, uri=True
    )


@contextmanager
def _skipping_faults(scope: Scope, path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        scope.skipped_files[str(path)] = str(error)


def _events(scope: Scope, path: Path, session: str, cwd: str) -> Iterator[Event]:
    with _skipping_faults(scope, path), closing(_connect(path)) as database:
        for (_, data), rows in groupby(database.execute(_MESSAGES, [session]), key=lambda row: row[:2]):
            try:
                message, parts = json.loads(data), (json.loads(row[2]) for row in rows if row[2])
                created = message["time"]["created"]  # a fork gives its copies new ids, and keeps their times
                key, found = f"{message['role']}/{created}", enumerate(_in_message(message, parts, cwd))
                yield from sound(Event(f"{key}/{number}", time_of(created), what) for number, what in found)
            except UNEXPECTED:
                scope.skipped_records += 1


def _in_message(message: Row, parts: Iterator[Row], cwd: str) -> Iterator[Happening]:
    if tokens := message.get("tokens"):
        sent, output, reasoning = counts(tokens, "input", "output", "reasoning")
        read, written = counts(tokens["cache"], "read", "write")
        if any(request := Request(sent, read, written, output + reasoning)):
            yield request
    if message.get("summary") is True:
        yield Compaction()
    for part in parts:
        if part["type"] == "text" and message["role"] == "user":
            yield Prompt(part["text"])
        elif part["type"] == "tool" and part["state"]["status"] == "completed":
            yield from _result(part["tool"], part["state"], cwd)


def _result(tool: str, state: Row, cwd: str) -> Iterator[Happening]:
    given = state["input"]
    if tool == "skill":
        yield Invocation(given["name"])
    elif tool == "read":
        lines = line_range(given.get("offset"), given.get("limit"))
        yield Read(os.path.join(cwd, given["filePath"]), state["output"], lines)
        yield from map(Attached, state.get("metadata", {}).get("loaded", ()))
    elif tool == "bash":
        yield from shell.reads_in(given["command"], os.path.join(cwd, given.get("workdir", "")), state["output"])
