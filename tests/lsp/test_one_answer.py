"""Two ways of asking the same thing get the same answer."""

import re

import pytest

from lsp.live import Live
from rpc import Rpc
from sandbox import COMMAND, words

GO, PLAN, WORK = (f".claude/commands/{name}.md" for name in ("go", "plan", "work"))
PIPELINE = {GO: "1. Run /plan\n2. Run /work\n", PLAN: "Plan it.\n", WORK: "Do it.\n"}


@pytest.mark.parametrize("guide", ["guide.md", "api/guide.md"])
def test_a_hover_says_attached_only_of_what_the_cost_on_invocation_holds(box, guide):
    command = f"api/{GO}"
    box.write({command: "Follow @guide.md\n", guide: f"{words(200)}\n"})
    size = box.json("count", guide)["files"][0]["tokens"]
    with Live(box) as server:
        where = {"textDocument": {"uri": box.uri(command)}, "position": {"line": 0, "character": 10}}
        hover = server.request("textDocument/hover", where)["result"]["contents"]["value"]
    on_invocation = int(re.search(r"On invocation[^:]*: (\d+)", hover)[1])
    assert ("attached on every invocation" in hover.lower()) == (on_invocation > size), hover


@pytest.mark.parametrize(
    ("first", "repeats"),
    [("Read the Testing section of `constitution.md`.\n", 0), ("Read `constitution.md`.\n", 1)],
    ids=["a section", "the whole"],
)
def test_check_and_timeline_agree_on_what_is_a_repeat(box, first, repeats):
    box.write({"constitution.md": f"# Testing\n\nTest first.\n\n# Style\n\n{words(100)}\n"})
    box.write({**PIPELINE, PLAN: first, WORK: "Read `constitution.md`.\n"})
    timeline = box.json("timeline", "go")
    assert len(box.findings("duplicate-constitution")) == repeats
    assert sum(item["repeat"] for item in timeline["items"]) == repeats
    assert bool(timeline["run"]["repeated"]) == bool(repeats)


@pytest.mark.parametrize("detail", ["summary", "standard", "full"])
def test_the_timeline_command_gives_the_command_lines_text_at_each_detail(box, detail):
    with Live(box.write(PIPELINE)) as server:
        lines = server.execute("timeline", name="go", detail=detail, format="text")["result"]["lines"]
    assert lines == box.ok("timeline", "go", "--detail", detail).splitlines()


@pytest.mark.parametrize(
    ("name", "key", "value"), [("timeline", "detail", "most"), *(("slim", "target", bad) for bad in (0, 100, 500))]
)
def test_a_value_that_the_command_line_refuses_is_refused(box, name, key, value):
    box.write(PIPELINE).refused(name, f"--{key}", value)
    with Live(box) as server:
        reply = server.execute(name, uri=box.uri(PLAN), **{key: value})
    assert reply.get("error", {}).get("code") == -32803, reply
    assert key in reply["error"]["message"]


@pytest.mark.parametrize(
    "unknown",
    [
        {"capabilities": {"textDocument": {"hover": {"contentFormat": ["asciidoc", "markdown"]}}}},
        {"capabilities": {"textDocument": {"documentSymbol": {"symbolKind": {"valueSet": [1, 99]}}}}},
        {"capabilities": {"textDocument": {"publishDiagnostics": {"tagSupport": {"valueSet": [1, 99]}}}}},
        {"capabilities": {"workspace": {"workspaceEdit": {"resourceOperations": ["create", "copy"]}}}},
        {"capabilities": {"workspace": {"workspaceEdit": {"failureHandling": "retry"}}}},
        {"capabilities": {"general": {"positionEncodings": ["utf-7", "utf-16"]}}},
        {"trace": "compact"},
    ],
    ids=["markup", "symbol kind", "tag", "resource operation", "failure handling", "encoding", "trace"],
)
def test_initialize_ignores_an_enum_value_that_it_does_not_know(box, unknown):
    box.write({"CLAUDE.md": "@gone.md\n"})
    with Rpc([*COMMAND, "serve"]) as server:
        reply = server.request(
            "initialize", {"processId": None, "rootUri": box.root.as_uri(), "capabilities": {}, **unknown}
        )
        assert "result" in reply, reply
        server.notify("initialized", {})
        assert [one["code"] for one in server.diagnostics(box.uri("CLAUDE.md"), None)] == ["broken-import"]
