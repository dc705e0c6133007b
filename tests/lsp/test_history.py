"""Usage and the change since HEAD, in an editor."""

import asyncio
import json
from pathlib import Path

import pytest
from lsprotocol import types

from gitrepo import commit, needs_git, repository
from lsp.editor import span
from sandbox import words
from sessions import ClaudeSession

GO = ".claude/commands/go.md"


@pytest.fixture(autouse=True)
def _recorded(box, home):
    box.write({GO: "# Go\n\nRead `docs/a.md`.\n\nRead `docs/b.md`.\n", "docs/a.md": "A.", "docs/b.md": "B."})
    ClaudeSession(box.root).invoke("go").read("docs/a.md").invoke("go").read("docs/a.md").reply().save(home)


async def lenses(editor, document, *, showing="", without="\0"):
    async with asyncio.timeout(30):
        while True:
            found = await editor.client.text_document_code_lens_async(types.CodeLensParams(document))
            titles = " | ".join(lens.command.title for lens in found)
            if showing in titles and without not in titles:
                return titles
            await asyncio.sleep(0.05)


def configure(editor, **settings):
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams({"tokenBudget": settings}))


async def test_the_editors_switch_brings_usage_to_the_lens_the_hover_and_the_report(editor):
    document = (await editor.start(initialization_options={"readTranscripts": True})).open(GO)
    await lenses(editor, document, showing="invoked 2 times in 30 days")
    assert "read again in 1 of 1 session" in await editor.hover(document, 2, 8)
    assert "never read in 30 days" in await editor.hover(document, 4, 8)
    assert "What really happened" in (await editor.command("report"))["html"]
    configure(editor, readTranscripts=False)
    await lenses(editor, document, without="invoked")


async def test_it_is_off_by_default_and_a_projects_settings_cannot_switch_it_on(box, editor):
    document = (await editor.start()).open(GO)
    await editor.status()
    for _ in range(3):  # longer than a reading in the background would take
        assert (await editor.command("usage"))["sessions"] == 1
    assert "invoked" not in await lenses(editor, document)
    box.write({"token-budget-config.yml": "readTranscripts: true\n"})
    assert "unknown setting 'readTranscripts'" in box.refused("check")
    assert "What really happened" not in (await editor.command("report"))["html"]


def test_a_vs_code_workspace_cannot_switch_it_on():
    manifest = json.loads((Path(__file__).parents[2] / "client-vscode/package.json").read_text("utf-8"))
    setting = manifest["contributes"]["configuration"]["properties"]["tokenBudget.readTranscripts"]
    assert (setting["scope"], setting["default"]) == ("machine", False)


@needs_git
async def test_the_lens_and_the_command_show_the_change_since_head(box, editor):
    repository(box)
    document = (await editor.start()).open(GO)
    assert "HEAD" not in await lenses(editor, document)
    editor.type(GO, span(1), f"\n{words(10)}\n")
    await lenses(editor, document, showing="+21 since HEAD")
    assert (await editor.command("diff"))["items"][0]["change"] == 21
    editor.save(GO)
    commit(box)
    await lenses(editor, document, without="HEAD")


@needs_git
@pytest.mark.parametrize(
    ("path", "text", "at", "typed"),
    [
        (GO, "---\ndescription: Goes.\n---\nGo.\n", (1, 13, 1, 13), words(9)),
        ("pkg/CLAUDE.md", "# Package\n\nTabs.\n", (1,), "\n<!-- The agent is not sent this. -->\n\nNo spaces.\n"),
    ],
)
async def test_the_lens_has_the_figure_of_diff(box, editor, path, text, at, typed):
    repository(box.write({path: text}))
    document = (await editor.start()).open(path)
    assert "HEAD" not in await lenses(editor, document)
    editor.type(path, span(*at), typed)
    [item] = (await editor.command("diff"))["items"]
    assert f"{item['change']:+,} since HEAD" in await lenses(editor, document)


async def test_with_the_claude_code_plugins_options_only_open_files_get_diagnostics(box, editor):
    plugin = json.loads((Path(__file__).parents[2] / "client-claude/.lsp.json").read_text("utf-8"))["token-budget"]
    box.write({GO: words(2000), ".claude/commands/other.md": words(2000)})
    (await editor.start(initialization_options=plugin["initializationOptions"])).open(GO)
    await editor.sees(GO, "oversized-body")
    await editor.status()
    assert list(editor.client.diagnostics) == [box.uri(GO)]
