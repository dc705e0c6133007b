"""What the server tells a client unasked, and what it asks to be told."""

import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp.editor import FULL, span, until
from rpc import Rpc
from sandbox import BEGIN, Sandbox, words

GO = ".claude/commands/go.md"


def heard(editor, method):
    found = []
    editor.client.feature(method)(lambda params: found.append(params))
    return found


async def test_a_client_that_caches_its_configuration_is_asked_to_report_changes(box, editor):
    def change(values):
        editor.client.set_configuration(values, section="tokenBudget")
        editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings=None))

    box.write({GO: words(20)})
    asked = heard(editor, types.CLIENT_REGISTER_CAPABILITY)
    await editor.start(
        {**FULL, "workspace": {**FULL["workspace"], "didChangeConfiguration": {"dynamicRegistration": True}}}
    )
    editor.open(GO)
    await editor.sees(GO)
    assert [one.method for params in asked for one in params.registrations] == ["workspace/didChangeConfiguration"]
    change({"limits": {"body_words": 5}})
    await editor.sees(GO, "oversized-body")
    change({})
    await editor.sees(GO)


async def test_a_project_that_is_no_longer_followed_is_announced(box, editor):
    closed = heard(editor, "tokenBudget/projectClosed")
    box.write({"CLAUDE.md": "Mine\n"})
    document = (await editor.start(folders=[])).open("CLAUDE.md")
    status = await editor.status(concise=False)
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(document))
    assert (await until(lambda: closed))[0].rootUri == status.rootUri


async def test_a_report_that_is_followed_is_called_stale_after_each_change(box, editor):
    stale = heard(editor, "tokenBudget/reportStale")
    box.write({GO: "Go.\n"})
    await editor.start()
    for size in (30, 60):
        before = await editor.command("report", follow=True)
        box.write({GO: words(size)})
        assert (await until(lambda: stale)).pop().rootUri == before["rootUri"]
        assert (await editor.command("report"))["html"] != before["html"]


async def test_no_memory_file_is_made_outside_a_project(editor, tmp_path):
    stray = Sandbox(tmp_path / "downloads").write({"notes.md": "Milk\n"})
    await editor.start()
    with pytest.raises(JsonRpcException, match="is not a project"):
        await editor.command("concise", state="on", uri=stray.uri("notes.md"))
    assert list(stray.snapshot()) == ["notes.md"]


async def test_any_client_is_told_of_the_code_action_that_makes_the_block_reach(box, editor):
    box.write({".gemini/commands/a.toml": 'prompt = "A"\n'})
    document = (await editor.start({})).open(".gemini/commands/a.toml")
    await editor.act(document, span(0), "Enable concise mode")
    await until(lambda: any("“Make concise mode reach" in one.message for one in editor.client.messages))
    await editor.act(document, span(0), "Make concise mode reach Gemini CLI")
    assert BEGIN in box.read("GEMINI.md")


async def test_the_status_names_the_file_that_must_be_saved(box, editor):
    box.write({"AGENTS.md": "Ours\n", "GEMINI.md": "Mine\n", ".codex/config.toml": ""}).ok("concise", "on")
    (await editor.start()).open("GEMINI.md", "Mine, and more\n")
    await editor.command("concise", reach=True)
    await editor.status(memoryFile="AGENTS.md", unreachable=[], unsavedFiles=["GEMINI.md"])


def test_in_a_large_project_an_open_files_size_comes_first_and_then_the_rest(box):
    large = ".claude/commands/large.md"
    text = f"See @gone.md\n\n{words(2000)}\n"
    box.write({f".claude/commands/c{number}.md": "Go.\n" for number in range(250)} | {large: text})
    opened = {"textDocument": {"uri": box.uri(large), "languageId": "markdown", "version": 0, "text": text}}
    with Rpc([sys.executable, "-m", "token_budget", "serve"]) as server:
        server.request("initialize", {"processId": None, "rootUri": box.root.as_uri(), "capabilities": {}})
        server.notify("textDocument/didOpen", opened)
        first, second = ([one["code"] for one in server.diagnostics(box.uri(large), 0)] for _ in range(2))
    assert (first, second) == (["oversized-body"], ["oversized-body", "broken-import"])
