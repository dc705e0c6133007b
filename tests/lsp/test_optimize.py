"""Optimize and Extract from an editor: previews write nothing, and no file changes unnamed."""

from copy import deepcopy

import pytest
from pygls.exceptions import JsonRpcException

from lsp.editor import FULL, span, until
from sandbox import words

SKILL = ".claude/skills/a/SKILL.md"
BRANCH = f"## If the upload fails\n\n1. {words(90, 'undo')}\n2. {words(90, 'redo')}\n"
MEMORY = f"# Ours\n\n## Style\n\nTabs. {words(40)}\n\n## Pages\n\n{words(150, 'page')}\n"
PLAN, WORK = ".claude/commands/plan.md", ".claude/commands/work.md"
CHAIN = {PLAN: "Read `constitution.md`.\n\nNext, run /work.\n", WORK: "Read `constitution.md`.\n"}


@pytest.fixture
def box(box):
    return box.write({SKILL: f"# A\n\n## Steps\n\n{words(150)}\n\n{BRANCH}", "CLAUDE.md": MEMORY})


def able_to(workspace_edit=None, code_action=None):
    capabilities = deepcopy(FULL)
    capabilities["workspace"]["workspaceEdit"] |= workspace_edit or {}
    capabilities["textDocument"]["codeAction"] |= code_action or {}
    return capabilities


async def test_the_list_is_the_command_lines(editor, box):
    await editor.start()
    assert (await editor.command("optimize"))["items"] == box.json("optimize")["items"] != []


async def test_a_preview_shows_every_file_and_writes_none(editor, box):
    before = box.snapshot()
    await editor.start()
    shown = (await editor.command("optimize", preview=True))["preview"]
    assert box.snapshot() == before
    await editor.command("optimize", write=True)
    assert [(file["isNew"], file["text"]) for file in shown] == [(False, box.read(SKILL)), (True, BRANCH)]


async def test_an_item_takes_the_users_decision(editor, box):
    box.write({"web/page.js": ""})
    (await editor.start()).open("CLAUDE.md")
    [item] = [one for one in (await editor.command("optimize"))["items"] if one["path"] == "CLAUDE.md"]
    with pytest.raises(JsonRpcException, match="saves nothing without a condition"):
        await editor.command("optimize", items=[{"id": item["id"], "apply": True}], write=True)
    await editor.command("optimize", items=[{"id": item["id"], "apply": True, "paths": ["web/**"]}], write=True)
    assert "page0" not in editor.text("CLAUDE.md")
    assert "page0" in editor.disk_when_asked[".claude/rules/pages.md"].decode()


async def test_an_item_is_a_code_action_on_its_line(editor):
    document = (await editor.start()).open(SKILL)
    await editor.act(document, span(6), "Optimize: Extract the steps")
    assert "If the upload fails, read `references/" in editor.text(SKILL)


async def test_extract_takes_lines_and_a_condition(editor):
    document = (await editor.start()).open("CLAUDE.md")
    await editor.command("extract", uri=document.uri, lines="7", when="When styling a page", write=True)
    assert "When styling a page, read `references/pages.md`" in editor.text("CLAUDE.md")


async def test_a_section_that_must_stay_says_why_and_can_be_overruled(editor, box):
    box.write({SKILL: f"# A\n\nGo.\n\n## Limits\n\nHARD RULE: {words(120)}\n"})
    document = (await editor.start(able_to(code_action={"disabledSupport": True}))).open(SKILL)
    assert "HARD RULE" in (await editor.actions(document, span(4)))["Extract “Limits” to a reference"].disabled.reason
    await editor.act(document, span(4), "Move “Limits” anyway")
    assert "HARD RULE" not in editor.text(SKILL)


async def test_a_refusal_that_can_be_overruled_has_its_reason_and_its_rules_as_data(editor, box):
    box.write({"CLAUDE.md": f"{MEMORY}\nNever nest forms.\n"})
    document = (await editor.start()).open("CLAUDE.md")
    with pytest.raises(JsonRpcException) as refused:
        await editor.command("extract", uri=document.uri, lines="7", when="When styling a page")
    assert refused.value.data["objection"] == {
        "reason": "CLAUDE.md:7: “Pages” ought to stay: it holds a standing rule (line 11).",
        "rules": ["11: Never nest forms."],
    }
    assert "--" not in refused.value.message


@pytest.mark.parametrize("to", ["rule", "nested", "skill"])
async def test_a_refusal_names_no_flag(editor, to):
    document = (await editor.start()).open("CLAUDE.md")
    with pytest.raises(JsonRpcException, match="needs") as refused:
        await editor.command("extract", uri=document.uri, lines="7", to=to)
    assert ("--" in refused.value.message, refused.value.data) == (False, None)


async def test_a_refused_item_is_not_named_by_its_id(editor):
    await editor.start()
    [item] = [one for one in (await editor.command("optimize"))["items"] if one["path"] == "CLAUDE.md"]
    with pytest.raises(JsonRpcException) as refused:
        await editor.command("optimize", items=[{"id": item["id"], "apply": True, "paths": ["no/**"]}], preview=True)
    assert ("no/**" in refused.value.message, item["id"] in refused.value.message) == (True, False)


async def test_a_closed_file_that_a_guard_changes_is_named(editor, box):
    box.write({**CHAIN, "constitution.md": words(50)})
    await editor.act((await editor.start()).open(WORK), span(0, 8), "Guard")
    await until(lambda: any(PLAN in said.message for said in editor.client.messages))
    assert "already in context" in box.read(PLAN)


async def test_a_closed_file_joins_the_edit_where_one_undo_takes_all_back(editor, box):
    before = box.write({**CHAIN, "constitution.md": words(50)}).snapshot()
    await editor.start(able_to(workspace_edit={"failureHandling": "textOnlyTransactional"}))
    await editor.act(editor.open(WORK), span(0, 8), "Guard")
    assert ("already in context" in editor.text(PLAN), box.snapshot()) == (True, before)
