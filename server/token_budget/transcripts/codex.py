"""Codex: one file for each thread, of all projects together. Its first record says whose it is."""

import os
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from urllib.parse import urlparse
from urllib.request import url2pathname

from token_budget.transcripts.events import Compaction, Event, Happening, Invocation, Read, Request, Thread
from token_budget.transcripts.scope import Row, Scope, counts, text_in
from token_budget.transcripts.shell import lines_of

_SKILL = re.compile(r"<skill>\s*<name>([^<]*)</name>\s*<path>([^<]*)</path>")
_MARKS = (b'"token_usage_record"', b'"response_id"', b'"token_count"', b"<skill>", b'"compacted"')
_HEAD = 600  # bytes


def threads(scope: Scope) -> Iterator[Thread]:
    folders = [scope.folder("CODEX_HOME", ".codex", name) for name in ("sessions", "archived_sessions")]
    paths = [path for folder in folders for path in folder.rglob("rollout-*.jsonl")]
    family = _Family(scope, paths)
    for path in scope.recent(paths):
        meta = scope.first_with(path, "payload", "cwd").get("payload", {})
        if scope.holds(meta.get("cwd")):
            is_subagent = meta.get("thread_source") == "subagent" or "subagent" in str(meta.get("source"))
            yield Thread("codex", meta["cwd"], is_subagent, partial(family.events, path))


class _Family:
    """A fork or a subagent has its parent's context, and its own file lacks the reads that made it."""

    def __init__(self, scope: Scope, paths: list[Path]) -> None:
        self._scope = scope
        self._by_id = {path.stem[-36:]: path for path in paths}
        self._parents: dict[str, list[Event]] = {}

    def events(self, path: Path) -> Iterator[Event]:
        first = self._scope.first_with(path, "payload", "cwd")
        meta = first.get("payload", {})
        inherited = self._of_parent(str(meta.get("forked_from_id")))
        yield from (event for event in inherited if event.time <= str(first.get("timestamp") or ""))
        start = meta.get("subagent_history_start_ordinal")
        reader = _Reader(path.stem, meta.get("cwd", ""), start if isinstance(start, int) else 0)
        yield from self._scope.events(path, _is_wanted, reader.read)

    def _of_parent(self, thread: str) -> list[Event]:
        if thread in self._by_id and thread not in self._parents:
            self._parents[thread] = []  # ends a cycle
            skipped = self._scope.skipped_records
            self._parents[thread] = list(map(_without_text, self.events(self._by_id[thread])))
            self._scope.skipped_records = skipped
        return self._parents.get(thread, [])


def _without_text(event: Event) -> Event:
    return event._replace(what=event.what._replace(result=None)) if isinstance(event.what, Read) else event


def _is_wanted(line: bytes) -> bool:
    head = line[:_HEAD]
    return any(mark in head for mark in _MARKS) or (b'"CommandExecution"' in head and b".md" in line)


class _Reader:
    def __init__(self, name: str, cwd: str, first_ordinal: int) -> None:
        self._name, self._cwd, self._first_ordinal = name, cwd, first_ordinal
        self._has_records = False  # older versions have only the events that newer ones write besides

    def read(self, row: Row) -> Iterator[Event]:
        payload, time = row["payload"], row["timestamp"]
        if row.get("ordinal", 0) < self._first_ordinal:
            return
        if row["type"] == "token_usage_record":
            self._has_records = True
            yield Event(payload["response_id"], time, _request(payload["usage"]))
        elif payload.get("type") == "token_count" and payload.get("info") and not self._has_records:
            total = payload["info"]["total_token_usage"]["total_tokens"]
            yield Event(f"{self._name}/{total}", time, _request(payload["info"]["last_token_usage"]))
        elif {"response_id", "usage"} <= payload.keys() and row["type"] not in ("compacted", "event_msg"):
            raise ValueError("a request of an unknown type")
        else:
            key = f"{self._name}/{row.get('ordinal', time)}"
            yield from (Event(f"{key}/{number}", time, what) for number, what in enumerate(self._others(row)))

    def _others(self, row: Row) -> Iterator[Happening]:
        match row:
            case {"type": "compacted"}:
                yield Compaction()
            case {"type": "response_item", "payload": {"role": "user", "content": content}}:
                if skill := _SKILL.match(text_in(content)):
                    yield Invocation(skill[1], skill[2])
            case {"payload": {"type": "item_completed", "item": {"parsed_cmd": commands, "exit_code": 0} as item}}:
                cwd = url2pathname(urlparse(item["cwd"]).path) if item.get("cwd") else self._cwd
                output = item.get("aggregated_output") if len(commands) == 1 else None
                reads = (one for one in commands if one["type"] == "read")
                yield from (Read(os.path.join(cwd, one["path"]), output, lines_of(one["cmd"])) for one in reads)


def _request(usage: Row) -> Request:
    sent, read, written, output = counts(
        usage, "input_tokens", "cached_input_tokens", "cache_write_input_tokens", "output_tokens"
    )
    return Request(sent - read - written, read, written, output)
