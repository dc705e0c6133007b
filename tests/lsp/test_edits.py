import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import FULL, span, until
from sandbox import BEGIN, words

SKILL, REFERENCE = ".claude/skills/a/SKILL.md", ".claude/skills/a/references/undo.md"
SECTION = f"## Undo (if it fails)\r\n\r\n🙂 {words(120)}\r\n"
TEXT = f"# A\r\n\r\n{SECTION}"


@pytest.fixture
def box(box):
    return box.write({SKILL: TEXT, "CLAUDE.md": "Mine\n"})


async def test_the_toggle_edits_an_open_file_in_the_editor(editor, box):
    document = (await editor.start()).open("CLAUDE.md")
    assert (await editor.act(document, span(0), "Enable concise mode"))["concise"]
    assert (BEGIN in editor.text("CLAUDE.md"), box.read("CLAUDE.md")) == (True, "Mine\n")
    await editor.status(concise=True, unsaved=True)
    editor.save("CLAUDE.md")
    await editor.status(concise=True, unsaved=False)
    await editor.act(document, span(0), "Disable concise mode")
    assert editor.text("CLAUDE.md") == "Mine\n"


async def test_the_toggle_edits_a_closed_file_on_disk(editor, box):
    await editor.start()
    for on in (True, False):
        assert (await editor.command("concise", state="toggle"))["concise"] == on == (BEGIN in box.read("CLAUDE.md"))


async def test_the_toggle_writes_past_a_buffer_that_the_client_calls_saved(editor, box):
    before = box.write({"CLAUDE.md": "One  \r\nTwo\n"}).snapshot()
    document = (await editor.start()).open("CLAUDE.md", "One  \nTwo\n")
    for on in (True, False):  # the editor has no time to load the file in between
        answer = await editor.command("concise", state="toggle", saved=[document.uri])
        assert (answer["concise"], answer["unsaved"], BEGIN in box.read("CLAUDE.md")) == (on, False, on)
    assert (box.snapshot(), editor.text("CLAUDE.md")) == (before, "One  \nTwo\n")


async def test_text_does_not_move_out_of_a_buffer_whose_code_page_the_editor_guessed(editor, box):
    before = box.write({SKILL: "## Undo\n\nОткати всё.\n".encode("cp1251")}).snapshot()
    document = (await editor.start()).open(SKILL, before[SKILL].decode("latin-1"))
    with pytest.raises(JsonRpcException, match="not UTF-8"):
        await editor.act(document, span(0), "Extract")
    assert box.snapshot() == before


async def test_off_removes_an_open_file_that_on_created_once_it_is_saved(editor, box):
    await editor.start()
    await editor.command("concise", state="on", file="AGENTS.md")
    editor.open("AGENTS.md")
    await editor.command("concise", state="off")
    editor.save("AGENTS.md")
    await until(lambda: not box.has("AGENTS.md"))


async def test_extract_writes_the_reference_before_the_text_leaves(editor, box):
    document = (await editor.start()).open(SKILL)
    await editor.act(document, span(2), "Extract")
    assert editor.disk_when_asked[REFERENCE] == SECTION.encode()
    assert editor.text(SKILL).endswith(
        "read `references/undo.md` and follow it. That file alone has the instructions.\r\n"
    )
    editor.save(SKILL)
    await editor.act(document, span(4), "Inline")
    assert (editor.text(SKILL), box.read(REFERENCE)) == (TEXT, SECTION)
    editor.save(SKILL)
    await editor.command("context")
    assert box.read(REFERENCE) == SECTION  # an undo may still bring the pointer back


async def test_a_declined_edit_removes_the_new_file(editor, box):
    before, editor.declines = box.snapshot(), True
    document = (await editor.start()).open(SKILL)
    with pytest.raises(JsonRpcException, match="declined"):
        await editor.act(document, span(2), "Extract")
    assert REFERENCE in editor.disk_when_asked
    assert box.snapshot() == before


async def test_an_action_from_before_an_edit_is_refused(editor, box):
    document = (await editor.start()).open(SKILL)
    [extract] = [one for title, one in (await editor.actions(document, span(2))).items() if title.startswith("Extract")]
    editor.type(SKILL, span(0), "More\r\n")
    with pytest.raises(JsonRpcException, match="changed meanwhile"):
        await editor.command("apply", **extract.command.arguments[0])


async def test_slim_as_a_preview_and_as_an_action(editor, box):
    before = box.snapshot()
    editor.client.set_configuration({"limits": {"body_words": 50}}, section="tokenBudget")
    document = (await editor.start(FULL)).open(SKILL)
    await editor.sees(SKILL, "oversized-body")
    preview = await editor.command("slim", uri=document.uri)
    assert box.snapshot() == before
    await editor.act(document, span(0), "Slim")
    assert (editor.text(SKILL), box.read(REFERENCE)) == (preview["text"], preview["references"][0]["text"])


async def test_isolate_edits_an_open_and_a_closed_file(editor, box):
    box.write({f".claude/commands/{name}.md": "Do it.\n" for name in ("plan", "compound")})
    document = (await editor.start()).open(".claude/commands/go.md", "1. Run /plan\n2. Run /compound\n")
    editor.save(".claude/commands/go.md")
    await editor.act(document, span(0, 0, 0, 12), "Isolate plan")
    assert "session-state.md" in editor.text(".claude/commands/go.md")
    assert "session-state.md" in box.read(".claude/commands/compound.md")


async def test_a_client_with_no_capabilities(editor, box):
    document = (await editor.start({})).open(SKILL)
    await editor.act(document, span(2), "Extract")
    assert (box.read(REFERENCE), "references/undo.md" in box.read(SKILL)) == (SECTION, True)
    editor.open("CLAUDE.md", "Unsaved\n")
    with pytest.raises(JsonRpcException, match=r"Save CLAUDE\.md first"):
        await editor.command("concise", state="on")
