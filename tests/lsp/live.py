"""A running server, with all that it has told its client, to hold against a fresh command line."""

import time

from rpc import Rpc
from sandbox import COMMAND


def fresh_answer(box):
    """What the command line says of a project, in the terms of `Live.shown`."""
    findings = sorted((one["path"], one["line"], one["rule"], one["message"]) for one in box.findings())
    agents = {item["agent"]: (item["tokens"], item["at_least"]) for item in box.json("context")["items"]}
    concise = box.json("concise")
    return {
        "findings": findings,
        "agents": agents,
        "alwaysOnTokens": max((tokens for tokens, _ in agents.values()), default=0),
        **{key: concise[key] for key in ("concise", "memoryFile", "unreachable")},
    }


class Live(Rpc):
    """Its client watches no files, and takes no edits."""

    def __init__(self, box):
        super().__init__([*COMMAND, "serve"])
        self.box, self.published, self.status = box, {}, None

    def __enter__(self):
        self.start(self.box.root)
        self.status = self.wait_for(lambda message: message.get("method") == "tokenBudget/status")["params"]
        return self

    def execute(self, name, /, **options):
        return self.request("workspace/executeCommand", {"command": f"tokenBudget.{name}", "arguments": [options]})

    def shown(self):
        """The diagnostics and the status that an editor would show, once a command has made the server look."""
        self.execute("concise")
        for message in self.notifications:
            if message["method"] == "tokenBudget/status":
                self.status = message["params"]
            elif message["method"] == "textDocument/publishDiagnostics":
                path = message["params"]["uri"].removeprefix(f"{self.box.root.as_uri()}/")
                self.published[path] = message["params"]["diagnostics"]
        self.notifications.clear()
        findings = [
            (path, one["range"]["start"]["line"] + 1, one["code"], one["message"])
            for path, diagnostics in self.published.items()
            for one in diagnostics
        ]
        return {
            "findings": sorted(findings),
            "agents": {one["agent"]: (one["tokens"], one["atLeast"]) for one in self.status["agents"]},
            **{key: self.status[key] for key in ("alwaysOnTokens", "concise", "memoryFile", "unreachable")},
        }

    def settled(self, expected):
        """What is shown once it is as expected, or once the server has had many chances. Publishing follows a reply."""
        for attempt in range(60):
            if (shown := self.shown()) == expected:
                break
            time.sleep(attempt / 1000)
        return shown

    def agrees(self):
        """Hold the server to the command line. Returns the rules that both report."""
        expected = fresh_answer(self.box)
        shown = self.settled(expected)
        assert shown == expected, f"the server shows\n{shown}\nand the command line\n{expected}"
        return [rule for _, _, rule, _ in shown["findings"]]
