"""Optimize's panel, and the other edits that it previews."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED
from editors.workbench import eventually
from gitrepo import repository
from sandbox import words

SKILL = ".claude/skills/release/SKILL.md"
RULE = "Never skip the [form](command:x) check."
PAGES = f"## Pages\n\n{RULE}\n\n{words(150, 'page')}\n"
RELEASES = f"## When cutting a release\n\nNever tag twice.\n\n{words(250, 'tag')}\n"


@pytest.fixture
def box(box):
    memory = f"# Ours\n\nTabs. {words(200)}\n\n{RELEASES}\n{PAGES}"
    return box.write({"CLAUDE.md": memory, "web/page.js": ""})


def answer(code, place, text):
    code.page.locator(".quick-input-list .monaco-list-row", has_text=place).click()
    expect(code.page.locator(".quick-input-message")).to_contain_text("to confirm")
    code.page.keyboard.type(f"{text}\n")


def test_the_saving_comes_first_and_the_message_says_what_was_applied(box, start, save_picture):
    code = start(INSTALLED)
    code.optimize()
    rows = code.changes.get_by_role("treeitem")
    expect(rows.first).to_contain_text(re.compile(r"On every turn of Claude Code: [\d,]+ → [\d,]+ tokens"))
    order = ["take along 1 standing rule", "Recommended: 2", "cutting a release", "For you to judge: 1", "Load “Pages”"]
    expect(rows).to_contain_text([*order, "Files that change", "Trim with an Agent"])
    expect(code.row("Load “When cutting").get_by_role("checkbox")).to_be_checked()
    expect(code.row("Load “Pages”").get_by_role("checkbox")).not_to_be_checked()
    code.row("Load “When cutting").locator(".monaco-tl-twistie").click()
    expect(code.row("Line 7: Never tag twice.")).to_be_visible()
    save_picture("-list")

    code.changes.get_by_role("button", name="Apply").click()
    said = r"Applied 2 edits: .*release.*Not applied: 1 unticked edit\..* → [\d,]+ tokens on every turn of Claude Code"
    expect(code.toasts).to_contain_text(re.compile(said))
    assert ("tag0" in box.read("CLAUDE.md"), "page0" in box.read("CLAUDE.md")) == (False, True)


def test_an_error_stands_above_the_list(box, start):
    box.write({"AGENTS.md": f"# Ours\n\n{words(4000)}\n\n## Old\n\n{words(2000, 'old')}\n", ".codex/config.toml": ""})
    code = start(INSTALLED)
    code.optimize()
    expect(code.changes.get_by_role("treeitem")).to_contain_text(["Codex drops the file", "Recommended"])


def test_standing_rules_move_only_after_the_user_has_seen_them(box, page, start, save_picture):
    code = start(INSTALLED)
    code.optimize()
    tick = code.row("Load “Pages”").get_by_role("checkbox")
    for button, is_ticked in (("Cancel", False), ("Move It Anyway", True)):
        tick.click()
        expect(page.locator(".quick-input-title")).to_have_text("When is this text needed?")
        answer(code, "A reference", "When styling a page")
        expect(code.dialog).to_contain_text(re.compile("Line 13: Never skip the .*form"))
        expect(code.dialog.get_by_role("link")).to_have_count(0)
        save_picture("-question")
        code.dialog.get_by_role("button", name=button).click()
        expect(tick).to_be_checked(checked=is_ticked)
    expect(code.changes).to_contain_text("references/pages.md")
    code.changes.get_by_role("button", name="Apply").click()
    eventually(lambda: "When styling a page, read" in box.read("CLAUDE.md"))


def test_a_destination_that_git_ignores_is_refused_when_it_is_chosen(box, start, tmp_path):
    repository(box.write({".gitignore": ".claude/rules/\n", "CLAUDE.md": box.read("CLAUDE.md").replace(RULE, "")}))
    (tmp_path / "tools/git").symlink_to(shutil.which("git"))
    code = start(INSTALLED)
    code.optimize()
    tick = code.row("Load “Pages”").get_by_role("checkbox")
    tick.click()
    answer(code, "A scoped rule", "web/**")
    expect(code.toasts).to_contain_text("would move to .claude/rules/pages.md, which git ignores")
    expect(tick).not_to_be_checked()
    expect(code.changes.get_by_role("treeitem").first).to_contain_text("On every turn of Claude Code")


def test_extract_asks_before_it_moves_a_standing_rule(box, page, start):
    code = start(INSTALLED)
    code.open("CLAUDE.md")
    code.pick(":11", "line 11")
    code.command("Extract with a Condition or a Scope")
    answer(code, "A reference", "When styling a page")
    expect(code.dialog).to_contain_text("Line 13: Never skip the")
    code.dialog.get_by_role("button", name="Move It Anyway").click()
    expect(code.changes).to_contain_text("“Pages” ought to stay: it holds a standing rule (line 13).")
    expect(page.locator(".multiDiffEditor")).to_be_visible()
    code.changes.get_by_role("button", name="Apply").click()
    eventually(lambda: box.has("references/pages.md"))
    assert RULE in box.read("references/pages.md")


def test_the_light_bulb_shows_the_saving_and_keeps_the_sections_own_condition(box, page, start):
    box.write({SKILL: f"# Release\n\nTag it.\n\n## Recovery\n\nIf the upload fails, undo it. {words(150, 'undo')}\n"})
    code = start(INSTALLED)
    code.open(SKILL)
    code.act(code.word("Recovery"), "Extract “Recovery” to a reference (saves about")
    expect(page.locator(".view-lines")).to_contain_text(re.compile(r"If\sthe\supload\sfails,\sread\s`references/"))


def test_a_second_slim_gives_the_reason_and_a_next_step(box, page, start):
    steps = f"## Build\n\n{words(200)}\n\n## Ship\n\n{words(200, 'ship')}\n"
    box.write({SKILL: f"# Release\n\n{steps}\n## If the upload fails\n\n{words(200, 'undo')}\n"})
    code = start(INSTALLED)
    code.open(SKILL)
    code.command("Slim This File")
    expect(page.locator(".multiDiffEditor")).to_be_visible()
    code.changes.get_by_role("button", name="Apply").click()
    expect(page.locator(".tab.dirty")).to_contain_text("SKILL.md")
    code.command("Slim This File")
    message = code.toasts.filter(has_text="Slim can move nothing more. The rest states no condition")
    expect(message).to_be_visible()
    expect(message).not_to_contain_text("--")
    message.get_by_role("button", name="Trim with an Agent").click()
    assert f"Every run of {SKILL}" in code.copied_work_order()


def test_cancel_leaves_a_preview_tab_and_opens_no_terminal(page, start):
    code = start(INSTALLED)
    code.open(SKILL)
    in_explorer = page.locator(".explorer-folders-view .monaco-list-row", has_text="SKILL.md")
    in_explorer.wait_for()
    code.pick(">View: Close All Editors", "Close All Editors")
    expect(code.tab).to_have_count(0)
    in_explorer.click()
    expect(code.tab.locator(".italic")).to_be_visible()
    page.locator(".codelens-decoration").first.wait_for()
    code.command("Slim This File")
    expect(page.locator(".multiDiffEditor")).to_be_visible()
    code.changes.get_by_role("button", name="Cancel").click()
    expect(page.locator(".tab")).to_have_text([re.compile(r"SKILL\.md")])
    expect(code.changes).to_be_hidden()
    expect(page.locator(".terminal-wrapper")).to_have_count(0)
