import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

from lsp.editor import span
from sandbox import BLOCK
from token_budget.tokens import o200k

PLAN = ".claude/commands/plan.md"
STEPS = "## Steps <b>[x](y)\n\nRead `guide.md`.\n\nThink hard.\n\nNext, run /work.\n"


@pytest.fixture
async def document(editor, box):
    box.write({PLAN: f"---\ndescription: Plan\n---\n# Plan\n\n{STEPS}", "guide.md": "Be exact.\n"})
    box.write({".claude/commands/work.md": "Work.\n", "CLAUDE.md": f"# Memory\n\n{BLOCK}\n"})
    return (await editor.start()).open(PLAN)


async def test_hover(editor, document):
    file, section, read, block = [await editor.hover(document, line) for line in (1, 5, 7, 9)]
    assert all(cost in file for cost in ("Always on", "On invocation", "On demand", "limit 3,000"))
    assert f"**{o200k.count(STEPS)} tokens**" in section
    assert r"Steps \<b\>\[x\](y)" in section
    assert read.startswith("**3 tokens**")
    assert "This paragraph" in block
    assert ".claude/commands/work.md" in await editor.hover(document, 11, 12)
    assert "Concise mode: on" in await editor.hover(editor.open("CLAUDE.md"), 3)


async def test_inlay_hints_and_the_code_lens(editor, document):
    hints = await editor.client.text_document_inlay_hint_async(types.InlayHintParams(document, span(4, 0, 20, 0)))
    assert [(hint.position.line, hint.label) for hint in hints] == [(5, f"· {o200k.count(STEPS)} tokens")]
    cost, toggle = await editor.client.text_document_code_lens_async(types.CodeLensParams(document))
    assert "on invocation" in cost.command.title
    assert toggle.command.title == "Disable concise mode"


async def test_definition_and_references(editor, box, document):
    for at, target in (((7, 8), "guide.md"), ((11, 12), ".claude/commands/work.md")):
        [found] = await editor.client.text_document_definition_async(
            types.DefinitionParams(document, types.Position(*at))
        )
        assert found.uri == box.uri(target)
    params = types.ReferenceParams(types.ReferenceContext(False), editor.open("guide.md"), types.Position(0, 0))
    [reader] = await editor.client.text_document_references_async(params)
    assert (reader.uri, reader.range.start.line) == (document.uri, 7)


async def test_commands_give_the_command_lines_json(editor, box, document):
    assert await editor.command("context") == box.json("context")
    assert await editor.command("context", detail="full", limit=1) == box.json(
        "context", "--detail", "full", "--limit", 1
    )
    assert await editor.command("timeline", name="plan") == box.json("timeline", "plan")
    assert await editor.command("search", query="think") == box.json("search", "think")
    assert await editor.command("show", uri=document.uri) == box.json("show", PLAN)
    assert (await editor.command("report"))["html"] == box.ok("context", "--format", "html")
    with pytest.raises(JsonRpcException, match="codex"):
        await editor.command("context", agent="nope")
