"""Tabs and the disk, in the commonest layout: `CLAUDE.md` is a link to `AGENTS.md`."""

import json
import re

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED
from editors.workbench import eventually
from gitrepo import commit, git, repository
from sandbox import BEGIN, words


@pytest.fixture
def linked(box):
    (box.root / "CLAUDE.md").rename(box.root / "AGENTS.md")
    (box.root / "CLAUDE.md").symlink_to("AGENTS.md")
    return box


def test_the_links_tab_the_problems_and_the_bar_follow_a_checkout(linked, page, start):
    git(repository(linked), "checkout", "-b", "larger")
    commit(linked.write({"AGENTS.md": f"# Larger\n\n{words(3000)}\n"}))
    git(linked, "checkout", "main")
    code = start(INSTALLED)
    code.open("CLAUDE.md")
    expect(code.status).to_contain_text("104 tokens")
    page.locator(".codelens-decoration").first.wait_for()
    git(linked, "checkout", "larger")
    expect(code.status).to_contain_text(re.compile(r"\d,\d\d\d tokens"))
    code.word("Larger").wait_for()
    page.locator(".squiggly-warning").first.wait_for(state="attached")


@pytest.mark.parametrize("tab", ["active", "beside", "hidden"])
def test_the_links_tab_follows_the_toggle_and_can_be_saved(linked, page, start, tab):
    code = start(INSTALLED)
    code.open("CLAUDE.md")
    code.keep_tab()
    if tab == "beside":
        code.pick(">View: New Editor Group to the Right", "New Editor Group to the Right")
        expect(page.locator(".editor-group-container.empty.active")).to_be_focused()
    if tab != "active":
        code.open("constitution.md")
    code.status.click()
    expect(code.status).to_contain_text("Concise on ·")
    if tab == "hidden":
        page.locator(".tab", has_text="CLAUDE.md").click()
    code.word("BEGIN").wait_for()
    expect(code.tab).to_contain_text("constitution.md" if tab == "beside" else "CLAUDE.md")
    code.word("A probe never").click()
    page.keyboard.type("Draft")
    page.keyboard.press("Control+s")
    eventually(lambda: "Draft" in linked.read("AGENTS.md"))
    assert (BEGIN in linked.read("AGENTS.md"), (linked.root / "CLAUDE.md").is_symlink()) == (True, True)
    expect(code.toasts).to_have_count(0)


def test_with_unsaved_text_in_the_target_the_toggle_changes_only_that_buffer(linked, page, start):
    before, code = linked.snapshot(), start(INSTALLED)
    code.open("CLAUDE.md")
    code.keep_tab()
    code.open("AGENTS.md")
    code.word("Lighthouse").click()
    page.keyboard.type("Draft")
    code.status.click()
    expect(code.status).to_contain_text("Concise on (unsaved)")
    code.word("BEGIN").wait_for()
    assert linked.snapshot() == before


@pytest.mark.parametrize("switch", ["bar", "lens"])
def test_the_lens_follows_when_the_file_that_was_made_for_the_block_goes(box, page, start, switch):
    (box.root / "CLAUDE.md").unlink()
    code = start(INSTALLED)
    code.status.click()
    expect(code.status).to_contain_text("Concise on")
    code.open("AGENTS.md")
    lens = page.locator(".codelens-decoration a", has_text=re.compile(r"Disable\sconcise"))
    lens.wait_for()
    (lens if switch == "lens" else code.status).click()
    expect(code.status).to_contain_text("Concise off")
    page.wait_for_timeout(3000)  # for VS Code to notice that the file is gone
    expect(lens).to_have_count(0, timeout=20_000)


@pytest.mark.parametrize("name", ["GEMINI.md", "CLAUDE.md"])
def test_with_a_markdown_preview_active_no_other_project_changes(box, gemini_only, page, start, tmp_path, name):
    gemini_only.write({name: "Mine\n"})
    (tmp_path / "two.code-workspace").write_text(json.dumps({"folders": [{"path": "lighthouse"}, {"path": "rocket"}]}))
    before, code = box.snapshot(), start(INSTALLED, opens=f"workspace={tmp_path / 'two.code-workspace'}")
    code.open_outside(box.root / "CLAUDE.md")
    code.keep_tab()
    code.open_outside(gemini_only.root / name)
    code.keep_tab()
    code.pick(">Markdown: Open Preview", "Open Preview")
    expect(code.tab).to_contain_text("Preview")
    page.locator(".tab").nth(1).click(button="middle")
    expect(page.locator(".tab")).to_have_count(2)
    expect(code.status.filter(has_text="lighthouse")).to_be_hidden()
    code.command("Enable Concise Mode")
    expect(
        code.status.filter(has_text="rocket: Concise on").or_(code.toasts.filter(has_text="not clear"))
    ).to_be_visible()
    assert (box.snapshot(), BEGIN in gemini_only.read(name)) == (before, name == "GEMINI.md")


def test_with_a_source_file_of_a_nested_repository_active_that_project_changes(box, start):
    memory = box.write({"tools/.git/HEAD": "", "tools/AGENTS.md": "Mine\n", "tools/main.py": ""}).read("CLAUDE.md")
    code = start(INSTALLED)
    expect(code.status).to_be_visible()
    code.open("tools/main.py")
    expect(code.status).to_be_hidden()
    code.command("Toggle Concise Mode")
    expect(code.status).to_contain_text("tools: Concise on")
    assert (box.read("CLAUDE.md"), BEGIN in box.read("tools/AGENTS.md")) == (memory, True)
