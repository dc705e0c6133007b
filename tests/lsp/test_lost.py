"""What a file has lost since HEAD: the lens, the list and Restore."""

import asyncio
from types import SimpleNamespace

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from gitrepo import commit, needs_git, repository
from lsp.editor import FULL, span, until
from token_budget.api.projects import open_project
from token_budget.lsp.folder import File, Folder
from token_budget.lsp.lost import Lost

pytestmark = needs_git

PUSH, TESTS = "- NEVER force-push to a shared branch.\n", "- Run `make test --fast` before each commit.\n"
MEMORY = f"# Ours\n\n## Git\n\n- Keep commits small.\n{PUSH}\n## Style\n\nUse tabs.\n\n## Tests\n\n{TESTS}"
TRIMMED = MEMORY.replace(PUSH, "").replace(" --fast", "")


@pytest.fixture
def box(box):
    return repository(box.write({"CLAUDE.md": MEMORY}))


async def lens(editor, document, saying):
    """Wait until the lens on what is lost says this, or with None is absent."""
    async with asyncio.timeout(30):
        while True:
            found = await editor.client.text_document_code_lens_async(types.CodeLensParams(document))
            command = next((one.command for one in found if one.command.command == "tokenBudget.sinceHead"), None)
            if (command and command.title) == saying:
                return command
            await asyncio.sleep(0.05)


async def test_the_lens_follows_unsaved_text_and_a_commit_and_no_diagnostic_appears(box, editor):
    refreshes = []
    editor.client.feature(types.WORKSPACE_CODE_LENS_REFRESH)(lambda _: refreshes.append(True))
    await editor.start({**FULL, "workspace": {**FULL["workspace"], "codeLens": {"refreshSupport": True}}})
    document = editor.open("CLAUDE.md")
    await lens(editor, document, None)
    editor.type("CLAUDE.md", span(5, 0, 6, 0), "")
    await until(lambda: refreshes)
    await lens(editor, document, "1 gone since HEAD")
    await editor.sees("CLAUDE.md")
    editor.save("CLAUDE.md")
    commit(box)
    await lens(editor, document, None)


async def test_a_click_lists_the_entries_with_the_old_text(box, editor):
    document = (await editor.start()).open("CLAUDE.md", f"New first line.\n\n{TRIMMED}")
    click = await lens(editor, document, "1 gone, 1 weakened since HEAD")
    answer = await editor.command("sinceHead", **click.arguments[0])
    places = [(item["fate"], item["line"], item["line_now"]) for item in answer["items"]]
    assert (answer["before"], places) == (MEMORY, [("gone", 6, 8), ("weakened", 14, 15)])
    assert "--fast" in answer["items"][1]["detail"]
    await until(lambda: any("force-push" in said.message for said in editor.client.messages))


async def test_one_entry_is_restored_and_then_no_more(box, editor):
    document = (await editor.start()).open("CLAUDE.md", TRIMMED)
    only = [(await editor.command("sinceHead", uri=document.uri))["items"][0]["id"]]
    await editor.command("restore", uri=document.uri, only=only)
    with pytest.raises(JsonRpcException, match="nothing of that to restore"):
        await editor.command("restore", uri=document.uri, only=only)
    assert editor.text("CLAUDE.md") == MEMORY.replace(" --fast", "")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
async def test_a_client_without_lenses_restores_with_code_actions(box, editor, newline):
    commit(box.write({"CLAUDE.md": MEMORY.replace("\n", newline)}))
    document = (await editor.start()).open("CLAUDE.md", TRIMMED.replace("\n", newline))
    async with asyncio.timeout(30):
        while not (titles := [one for one in await editor.actions(document, span(4)) if one.startswith("Restore")]):
            await asyncio.sleep(0.05)
    assert titles == [
        "Restore “NEVER force-push to a shared branch.” from HEAD",
        "Restore all 2 lost statements from HEAD",
    ]
    await editor.act(document, span(4), "Restore all")
    assert editor.text("CLAUDE.md") == box.read("CLAUDE.md")


async def test_text_in_a_file_that_nothing_names_is_unreachable(box, editor):
    document = (await editor.start()).open("CLAUDE.md", MEMORY.replace(PUSH, ""))
    box.write({"notes.md": PUSH})
    await lens(editor, document, "1 unreachable since HEAD")


async def test_verify_answers_as_the_command_line_does(box, editor):
    (await editor.start()).open("CLAUDE.md", TRIMMED)
    answer, text = await editor.command("verify"), await editor.command("verify", format="text")
    editor.save("CLAUDE.md")
    assert (answer, text["lines"]) == (box.json("verify"), box.ok("verify").splitlines())
    assert answer["total"] == 2
    with pytest.raises(JsonRpcException, match="no such revision"):
        await editor.command("verify", revisions=["nowhere"])


async def test_no_step_is_taken_for_a_lens_request_or_while_a_message_waits(box, monkeypatch):
    monkeypatch.setattr("token_budget.lsp.lost._PAUSE_SECONDS", 0)
    project = open_project(box.write({"CLAUDE.md": TRIMMED}).root)
    folder, lost, steps, tasks = Folder("", "", project, buffers={"CLAUDE.md": []}, indexed=True), Lost(project), [], []
    transport, work = SimpleNamespace(has_input=True), lost.head.working_out
    workspace = SimpleNamespace(folders=[folder], last_edited=None, server=SimpleNamespace(transport=transport))
    workspace.spawn, workspace.refresh_lenses = (
        (lambda one: tasks.append(asyncio.ensure_future(one))),
        folder.buffers.clear,
    )

    def counted(path):
        steps.append(path)
        return (yield from work(path))

    lost.head.working_out = counted
    assert lost.lens(workspace, File(folder, "CLAUDE.md")) == ""
    for _ in range(100):
        await asyncio.sleep(0)
    assert steps == []
    transport.has_input = False
    await until(lambda: not folder.buffers)
    assert steps == ["CLAUDE.md"]
    await tasks[0]
