"""A damaged record costs that record, and is counted. It never costs the answer."""

import codecs
import copy
import json
import re
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from sessions import ClaudeSession, lines

NOW = datetime.now(UTC)
TIME = NOW.isoformat()
ODD = [None, 7, "", "a\0.md", [1], {"a": 1}, 1e300]


def claude(cwd):
    session = ClaudeSession(cwd).invoke("go").read("a.md").tool("Skill", "", skill="go")
    session.rows.append({"attachment": {"type": "file", "filename": f"{cwd}/a.md"}, "type": "attachment"})
    session.rows[-1] |= {"uuid": "a", "timestamp": TIME}
    return f".claude/projects/{re.sub('[^A-Za-z0-9]', '-', str(cwd))}/a.jsonl", session.reply().rows


def codex(cwd):
    command = {"type": "CommandExecution", "exit_code": 0, "aggregated_output": "A."}
    command["parsed_cmd"] = [{"type": "read", "path": "a.md", "cmd": "cat a.md"}]
    payloads = [
        ("session_meta", {"cwd": str(cwd), "subagent_history_start_ordinal": 0}),
        ("event_msg", {"type": "item_completed", "item": command}),
        *(("token_usage_record", {"response_id": key, "usage": {"input_tokens": 9}}) for key in "abc"),
    ]
    rows = [{"timestamp": TIME, "ordinal": 10, "type": kind, "payload": payload} for kind, payload in payloads]
    return ".codex/sessions/rollout-a.jsonl", rows


def gemini(_cwd):
    result = [{"functionResponse": {"response": {"output": "A."}}}]
    calls = [
        {"id": "c", "name": "read_file", "args": {"file_path": "a.md"}, "status": "success", "result": result},
        {"id": "d", "name": "activate_skill", "args": {"name": "go"}, "status": "success"},
    ]
    rows = [{"id": key, "timestamp": TIME, "type": "gemini", "tokens": {"input": 9}} for key in "abc"]
    rows[0]["toolCalls"] = calls
    return ".gemini/tmp/a/chats/a.jsonl", [{"sessionId": "a"}, *rows]


def pi(cwd):
    call = {"type": "toolCall", "id": "call", "name": "read", "arguments": {"path": "a.md"}}
    messages = [{"role": "assistant", "content": content, "usage": {"input": 9}} for content in ([call], [], [])]
    messages.insert(1, {"role": "toolResult", "toolCallId": "call", "content": "A."})
    rows = [{"type": "message", "id": str(at), "timestamp": TIME, "message": one} for at, one in enumerate(messages)]
    folder = "--" + re.sub(r"[/\\:]", "-", str(cwd).lstrip("/\\")) + "--"
    return f".pi/agent/sessions/{folder}/a.jsonl", [{"type": "session", "id": "s", "cwd": str(cwd)}, *rows]


@pytest.fixture
def usage(box, home):
    box.write({"a.md": "A.", ".claude/commands/go.md": "Go."})
    home.write({".gemini/tmp/a/.project_root": str(box.root)})

    def of(path, rows, start=b""):
        home.write({path: start + lines(rows).encode()})
        return box.json("usage")

    return of


def damaged(value):
    """Each way to put an odd value in one place."""
    for key, inner in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        for odd in (*ODD, *damaged(inner)):
            changed = copy.copy(value)
            changed[key] = odd
            yield changed


@pytest.mark.parametrize("agent", [claude, codex, gemini, pi])
def test_a_byte_order_mark_changes_nothing(box, usage, agent):
    path, rows = agent(box.root)
    whole = usage(path, rows)
    assert (whole["requests"], whole["skipped"]) == (3, {"records": 0, "files": {}})
    assert usage(path, rows, codecs.BOM_UTF8) == whole


@pytest.mark.parametrize("agent", [claude, codex, gemini, pi])
def test_no_value_in_any_place_costs_the_other_records(box, usage, agent):
    path, rows = agent(box.root)
    answer = usage(
        path, [*rows, *(one for at, row in enumerate(rows) for bad in damaged(row) for one in (rows[at - 1], bad))]
    )
    assert (answer["sessions"], answer["requests"] >= 3, answer["skipped"]["records"] > 0) == (1, True, True)


@pytest.mark.parametrize("agent", [claude, codex, gemini, pi])
def test_a_damaged_first_record_drops_no_session_in_silence(box, usage, agent):
    path, [first, *rest] = agent(box.root)
    for bad in damaged(first):
        if all(bad.get(key) == first.get(key) for key in ("message", "uuid")):
            answer = usage(path, [bad, *rest])
            assert answer["requests"] == 3 or answer["skipped"]["files"], bad


@pytest.mark.parametrize(
    ("agent", "change"),
    [
        *((agent, {"timestamp": None}) for agent in (claude, codex, gemini, pi)),
        *((agent, {"type": "from-the-future"}) for agent in (claude, codex, gemini)),
        (gemini, {"id": [1]}),
    ],
)
def test_a_request_that_cannot_be_read_is_skipped_and_counted(box, usage, agent, change):
    path, [*rows, last] = agent(box.root)
    answer = usage(path, [*rows, last | change])
    assert (answer["requests"], answer["skipped"]["records"]) == (2, 1)


def test_no_value_in_a_database_costs_the_other_messages(box, home, usage):
    message = {"role": "assistant", "time": {"created": NOW.timestamp() * 1000}, "tokens": {"input": 9, "cache": {}}}
    state = {"status": "completed", "input": {"filePath": "a.md"}, "output": "A.", "metadata": {"loaded": ["a.md"]}}
    part = {"type": "tool", "tool": "read", "state": state}
    pairs = [(message, part), *((bad, part) for bad in damaged(message)), *((message, bad) for bad in damaged(part))]
    path = home.write({".local/share/opencode/opencode.db": b""}).root / ".local/share/opencode/opencode.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript(
            "pragma synchronous = off; create table session (id, directory, parent_id, time_created, time_updated);"
            "create table message (id, session_id, time_created, data); create table part (id, message_id, data)"
        )
        database.execute("insert into session values (1, ?, null, 0, 1e99)", [str(box.root)])
        for at, (one, its_part) in enumerate(pairs):
            database.execute("insert into message values (?, 1, 0, ?)", [at, json.dumps(one)])
            database.execute("insert into part values (1, ?, ?)", [at, json.dumps(its_part)])
    answer = box.json("usage")
    assert (answer["sessions"], answer["skipped"]["records"] > 0) == (1, True)
