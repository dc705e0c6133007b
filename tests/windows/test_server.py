from threading import Timer

from rpc import Rpc
from windows.wine import vs_code_uri

CAPABILITIES = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}}


def is_status(message):
    return message.get("method") == "tokenBudget/status"


def test_a_session_with_vs_codes_uris(box, wine):
    text = "# Rules\r\n\r\n@My\\ Notes/é.md\r\n"
    box.write({"CLAUDE.md": text.encode(), "My Notes/é.md": "@gone.md\n"})
    root, memory, notes = (vs_code_uri(box.root / path) for path in ("", "CLAUDE.md", "My Notes/é.md"))
    on_import = {"textDocument": {"uri": memory}, "position": {"line": 2, "character": 3}}
    with Rpc([*wine.program, "serve"], cwd=box.root, env=wine.environment) as server:
        watchdog = Timer(120, server.process.kill)
        watchdog.daemon = True
        watchdog.start()
        server.request("initialize", {"processId": None, "rootUri": root, "capabilities": CAPABILITIES})
        server.notify("initialized", {})
        assert [one["code"] for one in server.diagnostics(notes, None)] == ["broken-import"]
        status = server.wait_for(is_status)["params"]
        assert (status["rootUri"], status["memoryFileUri"]) == (root, memory)

        server.open(memory, text)
        assert server.diagnostics(memory, 0) == []
        assert "Imported" in server.request("textDocument/hover", on_import)["result"]["contents"]["value"]
        assert [one["uri"] for one in server.request("textDocument/definition", on_import)["result"]] == [notes]
        server.change(memory, 1, {"text": text + "\r\n@lost.md\r\n"})
        assert [one["range"]["start"]["line"] for one in server.diagnostics(memory, 1)] == [4]

        box.write({"My Notes/gone.md": "Back.\n"})
        created = {"uri": vs_code_uri(box.root / "My Notes/gone.md"), "type": 1}
        server.notify("workspace/didChangeWatchedFiles", {"changes": [created]})
        assert server.diagnostics(notes, None) == []

        server.notify("textDocument/didClose", {"textDocument": {"uri": memory}})
        toggle = {"command": "tokenBudget.concise", "arguments": [{"state": "on", "uri": root}]}
        assert "error" not in server.request("workspace/executeCommand", toggle)
        assert "concise-mode" in box.read("CLAUDE.md")
        server.request("shutdown", None)
        server.notify("exit", None)
        assert server.process.wait(60) == 0
