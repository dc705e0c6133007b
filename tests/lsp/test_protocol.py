import random

import pytest

from lsp.editor import lines_of
from rpc import Rpc
from sandbox import BEGIN, COMMAND, END, words

FILES = {
    "CLAUDE.md": "# Memory\n",
    ".claude/commands/plan.md": "Read `constitution.md`.\r\n\r\nNext, run /work.\r\n",
    ".claude/skills/work/SKILL.md": "---\nname: work\n---\n# Work\n\n🙂 Read `constitution.md` and `guide.md`.\n",
    "guide.md": f"{words(60)}\n",
}
PIECES = [
    "\n",
    "\r\n",
    "\r",
    "\n\n",
    "🙂",
    "é",
    "\u2028",
    "\x0c",
    "\n# Part\n",
    "\n```\n",
    "",
    "",
    f"\n\n{words(60)}\n\n",
]
PIECES += [
    " Read `constitution.md`. ",
    " Read `guide.md`. ",
    "\n@constitution.md\n",
    "\n@gone.md\n",
    "\n1. Run /plan\n",
]
PIECES += [f"\n{BEGIN}\n", f"\n{END}\n", " Read `references/x.md`. ", " Write `guide.md`. ", "\nname: plan\n"]
WIDTHS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@pytest.fixture
def server():
    with Rpc([*COMMAND, "serve"]) as server:
        yield server


def diagnostics_in(notifications):
    return {
        params["uri"]: [(one["code"], one["range"]["start"], one["message"]) for one in params["diagnostics"]]
        for params in (message["params"] for message in notifications)
        if "diagnostics" in params
    }


@pytest.mark.parametrize("encoding", WIDTHS)
def test_after_random_edits_diagnostics_equal_a_fresh_check(box, server, encoding):
    def position(text, line, column):
        codec, width = WIDTHS[encoding]
        return {"line": line, "character": len(lines_of(text)[line][:column].encode(codec)) // width}

    def anywhere(text, first):
        lines = lines_of(text)
        line = chance.randrange(first, min(first + 3, len(lines))) if first else chance.randrange(len(lines))
        column = chance.randint(0, len(lines[line].rstrip("\r\n")))
        return line, column

    box.write({**FILES, "constitution.md": "Be exact.\n", "token-budget-config.yml": "limits: {body_words: 100}"})
    reply = server.start(box.root, {"general": {"positionEncodings": [encoding]}})
    assert reply["result"]["capabilities"]["positionEncoding"] == encoding
    chance, texts, version, published, rules = random.Random(encoding), dict(FILES), 0, {}, set()
    for path, text in texts.items():
        server.open(box.uri(path), text)
    for _ in range(60):
        for _ in range(chance.randint(1, 4)):
            path, piece, version = chance.choice(list(texts)), chance.choice(PIECES), version + 1
            text, first = texts[path], anywhere(texts[path], 0)
            ends = sorted([first, first if piece else anywhere(text, first[0])])
            start, end = (sum(map(len, lines_of(text)[:line])) + column for line, column in ends)
            where = {"start": position(text, *ends[0]), "end": position(text, *ends[1])}
            server.change(box.uri(path), version, {"range": where, "text": piece})
            texts[path] = text[:start] + piece + text[end:]
        last = server.diagnostics(box.uri(path), version)
        expected = {box.uri(path): [] for path in texts}
        for found in box.write({path: text.encode() for path, text in texts.items()}).findings():
            start = position(texts[found["path"]], found["line"] - 1, found["column"] - 1)
            expected[box.uri(found["path"])].append((found["rule"], start, found["message"]))
            rules.add(found["rule"])
        server.notifications.append({"params": {"uri": box.uri(path), "diagnostics": last}})
        for _ in range(200):  # other files follow the edited one
            published |= diagnostics_in(server.notifications)
            server.notifications.clear()
            if (current := {uri: published.get(uri, []) for uri in expected}) == expected:
                break
            server.request("workspace/executeCommand", {"command": "tokenBudget.concise", "arguments": [{}]})
        assert current == expected
    assert len(rules) >= 5


@pytest.mark.parametrize(
    ("body", "code"),
    [
        (b"{nope", -32700),
        (b'"\xff"', -32700),
        (b"[" * 100_000, -32700),
        (b"[]", -32600),
        (b'{"jsonrpc": "2.0", "id": 7}', -32600),
        (b'{"jsonrpc": "2.0", "id": 7, "method": "no/such"}', -32601),
        (b'{"jsonrpc": "2.0", "id": 7, "method": "textDocument/hover", "params": {"position": 1}}', -32602),
        (b'{"jsonrpc": "2.0", "id": 7, "method": "textDocument/hover"}', -32602),
        (b'{"jsonrpc": "2.0", "id": 7, "method": "workspace/executeCommand", "params": {"command": "no"}}', -32602),
    ],
    ids=range(9),
)
def test_a_malformed_request_gets_an_error_and_the_server_goes_on(box, server, body, code):
    server.start(box.root)
    server.send_bytes(body, header=b"content-length")
    assert server.wait_for(lambda message: "method" not in message)["error"]["code"] == code
    assert server.request("shutdown", None)["result"] is None
    server.notify("exit", None)
    assert server.process.wait() == 0


def test_bad_arguments_and_odd_places_get_a_reply(box, server):
    server.start(box.write(FILES).root)
    for name in ("concise", "context", "timeline", "search", "show", "report", "slim", "apply"):
        for argument in (5, {"uri": 5}, {"uri": "untitled:1"}):
            reply = server.request(
                "workspace/executeCommand", {"command": f"tokenBudget.{name}", "arguments": [argument]}
            )
            assert reply["error"]["code"] in (-32602, -32803), (name, argument, reply)
    far = {"line": 999, "character": 999}
    for uri in ("untitled:1", box.uri("CLAUDE.md"), box.uri("gone.md")):
        params = {"textDocument": {"uri": uri}, "position": far, "range": {"start": far, "end": far}}
        params["context"] = {"diagnostics": [], "includeDeclaration": True}
        for method in ("hover", "definition", "references", "codeAction", "codeLens", "inlayHint"):
            assert "result" in server.request(f"textDocument/{method}", params), (uri, method)
