#!/usr/bin/env python3
"""Record what an agent's real program has been sent once it has read some files.

    record.py WIRE_FOLDER CASES --cli NAME[=PATH] [--only REGEX] [--write]

It runs `wire.py` of that folder, which explains the cases and the other flags, against a scripted model. That model
calls the agent's own tool on each file in the case's "read", one for each answer. The next request is counted.
A case without "read" counts the first request. Keep the CLIs outside the repository, and give their PATH with --path.
"""

import http.server
import importlib
import json
import sys
from functools import partial

sys.dont_write_bytecode = True
sys.path.insert(0, sys.argv[1])
wire = importlib.import_module("wire")

# Each agent's tool and the argument for the path. Codex has no such tool, and uses the shell.
TOOLS = {
    "claude": ("Read", "file_path"),
    "codex": ("exec", ""),
    "copilot-cli": ("view", "path"),
    "gemini": ("read_file", "file_path"),
    "opencode": ("read", "filePath"),
    "pi": ("read", "path"),
}
SCRIPTS = {}  # by the mock's port: the agent, and the files that it has yet to read


def calling(events, cli, file, call_id):
    """The events of a plain answer, with a call in place of its text."""
    tool, key = TOOLS[cli]
    arguments = json.dumps({key: file})
    if cli == "claude":
        events[1]["content_block"] = {"type": "tool_use", "id": call_id, "name": tool, "input": {}}
        events[2]["delta"] = {"type": "input_json_delta", "partial_json": arguments}
        events[4]["delta"] = {"stop_reason": "tool_use"}
    elif cli == "codex":
        script = f"text((await tools.exec_command({json.dumps({'cmd': f'cat {file}'})})).output)"
        events[1]["item"] = {"type": "custom_tool_call", "call_id": call_id, "name": tool, "input": script}
    elif cli == "gemini":
        events[0]["candidates"][0]["content"]["parts"] = [{"functionCall": {"name": tool, "args": {key: file}}}]
    else:
        call = {"index": 0, "id": call_id, "type": "function", "function": {"name": tool, "arguments": arguments}}
        events[0]["choices"][0] |= {"delta": {"role": "assistant", "tool_calls": [call]}, "finish_reason": "tool_calls"}
    return events


class Scripted(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        request, path = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), self.path.partition("?")[0]
        (cli, files), events = SCRIPTS[self.server.server_port], wire.reply(path)
        if events and files:
            events = calling(events, cli, files.pop(0), f"call_{len(files)}")
        elif events:
            self.server.seen.append((path, request))
        self.send_response(200 if events else 404)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events or ():
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


def start(cli, configure, home, repo, url, prompt, options):
    SCRIPTS[int(url.rpartition(":")[2])] = cli, [str(repo / file) for file in options.get("read", ())]
    return configure(home, repo, url, prompt, options)


def run_case(run, case, cli, *rest):
    """A read of a file that holds the canary `file` must show, or the recording would prove nothing."""
    options = {**case.get("options", {}).get(cli, {}), "read": case.get("read", ())}
    result = run({**case, "options": {cli: options}}, cli, *rest)
    if "error" in result:
        return result
    if result["counts"].pop("file", None) == 0:
        return {"error": "the file's text was not sent"}
    return {"counts": result["counts"]}


if __name__ == "__main__":
    wire.isolate()
    del sys.argv[1]
    wire.Mock = Scripted
    wire.CLIS = {cli: partial(start, cli, configure) for cli, configure in wire.CLIS.items()}
    wire.run_case = partial(run_case, wire.run_case)
    sys.exit(wire.main())
