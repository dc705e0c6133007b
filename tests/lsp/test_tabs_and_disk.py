"""Which text counts where tabs and the disk disagree, as they do when `CLAUDE.md` is a link."""

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import span, until
from lsp.live import Live, fresh_answer
from sandbox import BEGIN, words

MEMORY = f"# Ours\n\nTabs.\n\n## Pages\n\n{words(80, 'page')}\n"


@pytest.fixture
def box(box):
    (box.write({"AGENTS.md": MEMORY}).root / "CLAUDE.md").symlink_to("AGENTS.md")
    return box


def test_an_unchanged_tab_never_wins_over_a_newer_disk(box):
    with Live(box) as server:
        server.open(box.uri("CLAUDE.md"), MEMORY)
        assert server.agrees() == []
        box.write({"AGENTS.md": f"{MEMORY}\n{words(3000)}\n"})
        expected = fresh_answer(box)
        expected["findings"] = [("CLAUDE.md", *rest) for _, *rest in expected["findings"]]
        assert server.settled(expected) == expected
        assert "oversized-memory" in [one["code"] for one in server.published["CLAUDE.md"]]


async def test_the_client_is_told_of_a_tab_that_the_disk_has_left_behind(box, editor):
    told = []
    editor.client.feature("tokenBudget/newerOnDisk")(lambda params: told.append(params.uri))
    link = (await editor.start()).open("CLAUDE.md")
    await editor.command("concise", state="on", saved=[link.uri])
    assert await until(lambda: told) == [link.uri]


@pytest.mark.parametrize("file", ["CLAUDE.md", "made-for-it.md"])
async def test_a_tab_that_loads_the_block_after_it_is_gone_has_no_unsaved_changes(box, editor, file):
    await (await editor.start()).command("concise", state="on", file=file)
    request = {"file": file, "saved": [editor.open(file).uri]}
    await editor.command("concise", state="off", **request)
    box.write({file: (loaded := editor.text(file).replace("toggled: 2", "toggled: 1"))})
    await editor.command("concise", state="off", **request)
    editor.type(file, span(0, 0, loaded.count("\n"), 0), loaded)
    assert not (await editor.command("concise", file=file))["concise"]


@pytest.mark.parametrize("is_opened_last", [False, True])
async def test_unsaved_changes_count_whatever_the_links_tab_shows(box, editor, is_opened_last):
    await editor.start()
    if not is_opened_last:
        editor.open("CLAUDE.md")
    editor.open("AGENTS.md")
    editor.type("AGENTS.md", span(1), "Draft\n")
    if is_opened_last:
        editor.open("CLAUDE.md")
    assert (await editor.command("concise", state="on", saved=[box.uri("CLAUDE.md")]))["unsaved"]
    assert (BEGIN in editor.text("AGENTS.md"), editor.text("CLAUDE.md"), box.read("AGENTS.md")) == (True, *[MEMORY] * 2)


async def test_an_edit_goes_through_the_tab_that_asked_for_it(box, editor):
    link = (await editor.start()).open("CLAUDE.md")
    editor.open("AGENTS.md")
    await editor.command("extract", uri=link.uri, version=1, lines="5", when="When styling", write=True)
    assert ("page0" in editor.text("CLAUDE.md"), editor.text("AGENTS.md")) == (False, MEMORY)


async def test_the_lines_of_a_stale_tab_choose_no_text(box, editor):
    link = (await editor.start()).open("CLAUDE.md")
    assert any(title.startswith("Extract") for title in await editor.actions(link, span(4)))
    before = box.write({"AGENTS.md": MEMORY.replace("Pages", "Other")}).snapshot()
    with pytest.raises(JsonRpcException, match="does not show the latest text"):
        await editor.command("extract", uri=link.uri, lines="5", write=True)
    assert (list(await editor.actions(link, span(4))), box.snapshot()) == (["Enable concise mode"], before)


@pytest.mark.parametrize("clone", ["tools", "vendor/tools"])
async def test_a_file_of_a_nested_repository_belongs_to_that(box, editor, clone):
    box.write({f"{clone}/.git/HEAD": "", f"{clone}/AGENTS.md": "Mine\n", f"{clone}/main.py": "", "src/main.py": ""})
    await editor.start()
    for folder, root in ((clone, clone), ("src", "")):
        asked = {"uri": box.uri(f"{folder}/main.py")}
        assert await editor.client.protocol.send_request_async("tokenBudget/root", asked) == box.uri(root)
    await editor.command("concise", state="on", uri=box.uri(f"{clone}/main.py"))
    assert (box.read("AGENTS.md"), BEGIN in box.read(f"{clone}/AGENTS.md")) == (MEMORY, True)
