"""An edit of several files: text is on disk at every moment, the user is told, and all of it can be taken back."""

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import span, until
from sandbox import words

SOURCE, NESTED, REFERENCE = "CLAUDE.md", "web/CLAUDE.md", "references/pages.md"
MEMORY = f"# Ours\n\nTabs.\n\n## Pages\n\n{words(80, 'page')}\n\n## Last\n\nSpaces.\n"
MOVES = {
    "reference": {"when": "When styling"},
    "nested": {"to": "nested", "paths": ["web"]},
    "rule": {"to": "rule", "paths": ["web/**"]},
}
every_move = pytest.mark.parametrize("move", MOVES)


@pytest.fixture
def box(box):
    return box.write({SOURCE: MEMORY, NESTED: "# Web\n", "web/index.html": ""})


@pytest.fixture
async def editor(editor):
    (await editor.start()).open(SOURCE)
    return editor


def extract(editor, move="reference"):
    return editor.command("extract", uri=editor.box.uri(SOURCE), lines="5", write=True, **MOVES[move])


def holders(box):
    return [path for path, data in box.snapshot().items() if data and b"page0" in data]


def replace_all(editor, path, text):
    editor.type(path, span(0, 0, editor.text(path).count("\n"), 0), text)


async def test_an_open_destination_is_on_disk_before_the_text_leaves(box, editor):
    editor.open(NESTED)
    await extract(editor, "nested")
    assert b"page0" in editor.disk_when_asked[NESTED]
    editor.save(SOURCE)
    assert (holders(box), editor.text(NESTED)) == ([NESTED], "# Web\n")


@pytest.mark.parametrize("draft", ["Draft\n", MEMORY])
async def test_a_destination_with_unsaved_changes_is_refused(box, editor, draft):
    before = box.snapshot()
    editor.open(NESTED, draft)
    with pytest.raises(JsonRpcException, match=f"Save {NESTED} first"):
        await extract(editor, "nested")
    assert (box.snapshot(), editor.text(SOURCE)) == (before, MEMORY)


@every_move
async def test_a_declined_move_leaves_no_trace(box, editor, move):
    before, editor.declines = box.snapshot(), True
    with pytest.raises(JsonRpcException, match="Nothing was changed"):
        await extract(editor, move)
    assert box.snapshot() == before


@pytest.mark.parametrize("flags", [["--when", "When styling"], ["--to", "rule", "--paths", "web/**"]])
async def test_a_new_file_stays_if_the_command_line_made_the_same_move_before_the_editor_declined(box, editor, flags):
    editor.declines, editor.meanwhile = True, lambda: box.ok("extract", f"{SOURCE}#Pages", *flags, "--write")
    with pytest.raises(JsonRpcException, match="No text was lost"):
        await extract(editor, "rule" if "rule" in flags else "reference")
    assert len(holders(box)) == 1


async def test_a_new_file_stays_if_another_file_names_it_before_the_editor_declines(box, editor):
    editor.open(NESTED, "A draft that hides the disk\n")
    editor.declines, editor.meanwhile = True, lambda: box.write({NESTED: f"See [pages](../{REFERENCE}).\n"})
    with pytest.raises(JsonRpcException, match="No text was lost"):
        await extract(editor)
    assert box.has(REFERENCE)


async def test_the_message_has_the_saving_and_what_is_still_to_be_saved(box, editor):
    before = box.json("context")["items"][0]["tokens"]
    answer = await extract(editor)
    editor.save(SOURCE)
    assert f"{before} → {box.json('context')['items'][0]['tokens']} tokens" in answer["message"]
    assert (f"Still to be saved: {SOURCE}." in answer["message"], answer["unsaved"]) == (True, [box.uri(SOURCE)])
    await until(lambda: any(said.message.startswith(answer["message"]) for said in editor.client.messages))


@every_move
@pytest.mark.parametrize("is_undone_in_the_editor", [False, True])
async def test_one_action_takes_all_of_it_back(box, editor, move, is_undone_in_the_editor):
    before = box.snapshot()
    await extract(editor, move)
    if is_undone_in_the_editor:
        replace_all(editor, SOURCE, MEMORY)
    await editor.act(editor.open(SOURCE, editor.text(SOURCE)), span(0), "Undo in 2 files")
    assert (box.snapshot(), editor.text(SOURCE)) == (before, MEMORY)
    with pytest.raises(JsonRpcException, match="only once"):
        await editor.command("undo")


@every_move
async def test_after_a_save_the_destination_keeps_the_text_until_the_source_is_saved_with_it(box, editor, move):
    before = box.snapshot()
    await extract(editor, move)
    editor.save(SOURCE)
    assert (await editor.command("undo"))["unsaved"] == [box.uri(SOURCE)]
    assert (len(holders(box)), editor.text(SOURCE)) == (1, MEMORY)
    editor.save(SOURCE)
    await editor.command("context")
    assert box.snapshot() == before


@every_move
async def test_the_editors_own_undo_after_ours_loses_no_text(box, editor, move):
    await extract(editor, move)
    moved, on_disk = editor.text(SOURCE), box.snapshot()
    await editor.command("undo")
    replace_all(editor, SOURCE, moved)
    editor.type(SOURCE, span(1), "More\n")
    await editor.command("context")
    assert box.snapshot() == on_disk


@pytest.mark.parametrize("where", ["the source", "the destination's tab", "the destination on disk"])
async def test_the_undo_is_refused_if_a_file_has_changed_since(box, editor, where):
    await extract(editor)
    if where == "the destination on disk":
        box.write({REFERENCE: box.read(REFERENCE) + "Mine\n"})
    else:
        editor.open(REFERENCE)
        editor.type(SOURCE if where == "the source" else REFERENCE, span(1), "Mine\n")
    before = box.snapshot(), dict(editor.buffers)
    with pytest.raises(JsonRpcException, match="has changed since"):
        await editor.command("undo")
    assert (box.snapshot(), editor.buffers) == before


async def test_the_undo_keeps_a_file_that_another_now_names(box, editor):
    await extract(editor)
    box.write({"README.md": f"See [pages]({REFERENCE}).\n"})
    assert REFERENCE in (await editor.command("undo"))["message"]
    assert (box.has(REFERENCE), editor.text(SOURCE)) == (True, MEMORY)


async def test_an_older_messages_undo_does_not_take_back_a_newer_edit(editor):
    first = await extract(editor)
    await editor.command("undo")
    await extract(editor, "rule")
    with pytest.raises(JsonRpcException, match="Only the last edit"):
        await editor.command("undo", **first["undo"])


async def test_the_undo_takes_back_guards_and_moves_in_open_and_closed_files(box, editor):
    plan, work, skill = ".claude/commands/plan.md", ".claude/commands/work.md", ".claude/skills/a/SKILL.md"
    box.write({plan: "Read `constitution.md`.\n\nNext, run /work.\n", work: "Read `constitution.md`.\n"})
    box.write({skill: f"# A\n\n## Steps\n\n{words(150)}\n\n## If the upload fails\n\n1. {words(200, 'undo')}\n"})
    before = box.write({"constitution.md": words(200, "law")}).snapshot()
    editor.open(work)
    assert len((await editor.command("optimize", write=True))["preview"]) == 4
    await editor.command("undo")
    assert (box.snapshot(), editor.text(work)) == (before, box.read(work))
