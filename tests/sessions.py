"""Transcripts in the agents' formats, written step by step."""

import json
import re
from datetime import UTC, datetime, timedelta
from itertools import count

_ids = count()


def lines(rows):
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


class ClaudeSession:
    def __init__(self, cwd, days_ago=0):
        self.cwd, self.rows = cwd, []
        self.time = (datetime.now(UTC) - timedelta(days_ago)).isoformat()

    def _add(self, kind, **message):
        row = {"message": {"role": kind, **message}, "type": kind, "uuid": f"row-{next(_ids)}"}
        self.rows.append(row | {"timestamp": self.time, "cwd": str(self.cwd)})
        return self

    def say(self, text):
        return self._add("user", content=text)

    def invoke(self, name, arguments=""):
        return self.say(f"<command-name>/{name}</command-name>\n<command-args>{arguments}</command-args>")

    def reply(self, *blocks):
        usage = {"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 3, "output_tokens": 4}
        return self._add("assistant", id=f"reply-{next(_ids)}", content=list(blocks), usage=usage)

    def tool(self, name, result, **given):
        call = f"call-{next(_ids)}."
        self.reply({"type": "tool_use", "id": call, "name": name, "input": given})
        return self._add("user", content=[{"tool_use_id": call, "type": "tool_result", "content": result}])

    def read(self, path, result=None, **given):
        text = (self.cwd / path).read_text() if result is None else result
        return self.tool("Read", text, file_path=str(self.cwd / path), **given)

    def save(self, home, folder=".claude", session=None):
        name = re.sub("[^A-Za-z0-9]", "-", str(self.cwd))
        path = f"{folder}/projects/{name}/session-{session or next(_ids)}.jsonl"
        home.write({path: lines(self.rows).encode()})
        return home.root / path


def codex_session(cwd, *rows):
    """Each row is a type and a payload."""
    time = datetime.now(UTC).isoformat()
    rows = [("session_meta", {"cwd": str(cwd)}), *rows]
    return lines({"timestamp": time, "type": kind, "payload": payload} for kind, payload in rows).encode()
