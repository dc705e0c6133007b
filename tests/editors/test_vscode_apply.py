"""From a preview to Apply, and back."""

import re

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED
from editors.workbench import eventually
from sandbox import words


@pytest.fixture
def box(box):
    memory = f"# Ours\n\nTabs.\n\n## Style\n\nShort.\n\n## Pages\n\n{words(150, 'page')}\n"
    return box.write({"CLAUDE.md": memory, "web/CLAUDE.md": "# Web\n", "web/index.html": ""})


def preview_a_move_to_web(code, box):
    code.open_outside(box.root / "CLAUDE.md")
    code.keep_tab()
    code.word("Pages").click()
    code.command("Extract with a Condition or a Scope")
    code.page.locator(".quick-input-list .monaco-list-row", has_text="A nested memory file").click()
    expect(code.page.locator(".quick-input-widget")).to_contain_text("The folder")
    code.page.keyboard.type("web\n")
    expect(code.page.locator(".multiDiffEditor")).to_contain_text("page0")
    return code.changes.get_by_role("button", name="Apply")


def test_an_open_destination_has_the_text_on_disk_before_the_source_is_saved(box, page, start):
    code = start(INSTALLED)
    code.open("web/CLAUDE.md")
    code.keep_tab()
    preview_a_move_to_web(code, box).click()
    code.toasts.get_by_role("button", name="Save").click()
    eventually(lambda: "page0" not in box.read("CLAUDE.md"))
    assert "page0" in box.read("web/CLAUDE.md")
    expect(page.locator(".tab.dirty")).to_have_count(0)


def test_a_double_click_applies_once_and_one_button_takes_all_of_it_back(box, page, start, save_picture):
    before, code = box.snapshot(), start(INSTALLED)
    preview_a_move_to_web(code, box).dblclick()
    code.toasts.get_by_role("button", name="Undo All").wait_for()
    expect(code.changes.get_by_role("button", name="Apply")).to_be_hidden()
    expect(code.toasts).to_have_text([re.compile(r"Changed 2 files.* \d+ → \d+ tokens.*Still to be saved: CLAUDE.md")])
    save_picture("-message")
    code.toasts.get_by_role("button", name="Undo All").click()
    code.word("page0").wait_for()
    eventually(lambda: box.snapshot() == before)

    code.word("Tabs").click()
    page.keyboard.press("Control+z")
    page.keyboard.press("Control+s")
    eventually(lambda: "page0" not in box.read("CLAUDE.md") and "page0" in box.read("web/CLAUDE.md"))


def test_a_preview_is_made_again_from_the_same_answers_after_typing(box, page, start):
    code = start(INSTALLED)
    apply = preview_a_move_to_web(code, box)
    page.locator(".tab", has_text="CLAUDE.md").click()
    code.word("Tabs").click()
    page.keyboard.press("End")
    page.keyboard.type("\n\nDraft.\n\nMore.")
    page.locator(".tab", has_text="Token Budget").click()
    page.wait_for_timeout(3000)  # for the pause after which it is made again
    apply.click()
    code.toasts.get_by_role("button", name="Save").click()
    eventually(lambda: "Draft" in box.read("CLAUDE.md"))
    assert ("Short" in box.read("CLAUDE.md"), "page0" in box.read("CLAUDE.md")) == (True, False)
    assert "page0" in box.read("web/CLAUDE.md")


def test_apply_shows_a_preview_that_the_disk_has_changed_before_it_writes(box, start):
    code = start(INSTALLED)
    code.optimize()
    code.row("Load “Pages”").get_by_role("checkbox").click()
    code.page.locator(".quick-input-list .monaco-list-row", has_text="A scoped rule").click()
    expect(code.page.locator(".quick-input-widget")).to_contain_text("as globs")
    code.page.keyboard.type("web/**\n")
    expect(code.changes).to_contain_text(".claude/rules/pages.md")
    before = box.write({"CLAUDE.md": box.read("CLAUDE.md").replace("page7 ", "Draft ")}).snapshot()
    code.changes.get_by_role("button", name="Apply").click()
    expect(code.toasts).to_contain_text("the preview was made again")
    assert box.snapshot() == before
    code.command("Apply")
    eventually(lambda: "page0" not in box.read("CLAUDE.md"))
    assert "Draft" in box.read(".claude/rules/pages.md")
