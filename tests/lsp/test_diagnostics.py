import pytest
from lsprotocol import types
from pygls.protocol import default_converter
from pytest_lsp import client_capabilities

from lsp.editor import span, until

PLAN, WORK = ".claude/commands/plan.md", ".claude/commands/work.md"
READ = "Read `constitution.md`.\n"
DUPLICATE = "duplicate-constitution"


@pytest.fixture
def box(box):
    return box.write({"constitution.md": "Be exact.\n", PLAN: "Next, run /work.\n", WORK: "🙂 " + READ})


@pytest.mark.parametrize("profile", ["visual-studio-code", "neovim", "emacs"])
async def test_with_each_editors_capabilities(editor, box, profile):
    box.write({"CLAUDE.md": "@constitution.md\n"})
    await editor.start(default_converter().unstructure(client_capabilities(profile)))
    document = editor.open(WORK)
    await editor.sees(WORK, DUPLICATE)
    assert "3 tokens" in await editor.hover(document, 0, 10)
    await editor.act(document, span(0, 10), "Guard")
    await editor.sees(WORK)


async def test_typing_changes_another_files_verdict(editor, box):
    await editor.start()
    editor.open(PLAN)
    await editor.sees(PLAN)
    editor.type(PLAN, span(0), READ + "\n")
    [found] = await editor.sees(WORK, DUPLICATE)
    assert (found.range, found.related_information[0].location.uri) == (span(0, 8, 0, 23), box.uri(PLAN))
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(types.TextDocumentIdentifier(box.uri(PLAN))))
    await editor.sees(WORK)


async def test_changes_on_disk_are_followed_without_file_watching(editor, box):
    await (await editor.start()).status(concise=False, alwaysOnTokens=box.json("context")["items"][0]["tokens"])
    box.write({"CLAUDE.md": "@constitution.md\n"})
    await editor.sees(WORK, DUPLICATE)
    box.ok("concise", "on")
    await editor.status(concise=True, memoryFile="CLAUDE.md", unsaved=False)
    (box.root / WORK).unlink()
    await editor.sees(WORK)


async def test_a_file_that_was_never_saved(editor):
    await editor.start()
    editor.open("CLAUDE.md", "@constitution.md\n")
    await editor.sees(WORK, DUPLICATE)


async def test_other_markdown_gets_nothing(editor, box):
    await editor.start()
    document = editor.open("README.md", READ * 2)
    await editor.sees("README.md")
    assert await editor.hover(document, 0) is None


async def test_settings_take_effect_live_and_bad_ones_do_not(editor, box):
    box.write({"token-budget-config.yml": "limits:\n  body_words: 2\n"})
    await (await editor.start()).sees(WORK, "oversized-body")
    editor.open("token-budget-config.yml")
    editor.type("token-budget-config.yml", span(1, 14), "x")
    [problem] = await editor.sees("token-budget-config.yml", "invalid-settings")
    assert problem.range.start.line == 1
    await editor.sees(WORK, "oversized-body")
    editor.type("token-budget-config.yml", span(1, 14, 1, 15), "")
    settings = {"tokenBudget": {"limits": {"body_words": 100}}}
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(settings))
    await editor.sees(WORK)


async def test_no_workspace_folder(editor, box):
    box.write({"CLAUDE.md": "@constitution.md\n"})
    await editor.start(folders=[])
    editor.open(WORK)
    await editor.sees(WORK, DUPLICATE)


async def test_a_repository_inside_the_folder_is_its_own_project(editor, box):
    box.write({"clone/.git": "", "clone/CLAUDE.md": "@constitution.md\n"})
    await editor.start()
    editor.open("clone/CLAUDE.md")
    await editor.sees("clone/CLAUDE.md", "broken-import")


async def test_several_folders_and_progress(editor, box):
    other = box.write({"../other/AGENTS.md": "Hi\n"}).root.parent / "other"
    await editor.start(folders=[box.root, other])
    await until(lambda: len(editor.statuses) == 2)
    assert {(status.root, status.agent) for status in editor.statuses} == {
        (str(box.root), "claude"),
        (str(other), "codex"),
    }
    # A folder that was indexed before the client had answered shows no progress.
    reports = filter(None, editor.client.progress_reports.values())
    assert {(steps[0].kind, steps[-1].kind) for steps in reports} == {("begin", "end")}
