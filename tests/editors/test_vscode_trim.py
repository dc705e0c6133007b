"""Trim with an Agent."""

import re

from playwright.sync_api import expect

from editors.programs import INSTALLED

SKILL = ".claude/skills/release/SKILL.md"


def test_without_a_chat_the_report_and_the_status_bar_copy_the_work_order(box, page, start):
    before, code = box.snapshot(), start(INSTALLED)
    code.hover(code.status, "Memory file").get_by_text("Trim with an Agent").click()
    assert code.copied_work_order() == box.ok("brief").strip()

    page.evaluate("navigator.clipboard.writeText('')")
    code.pick(">Notifications: Clear All", "Clear All Notifications")
    code.command("Show Report")
    code.report.get_by_role("button", name="Trim with an Agent").click()
    assert code.copied_work_order() == box.ok("brief").strip()
    code.toasts.get_by_role("button", name="Read It").click()
    expect(code.word("Every turn pays for")).to_be_visible()
    assert box.snapshot() == before


def test_in_a_skill_the_user_chooses_between_it_and_the_project(box, page, start):
    code = start(INSTALLED)
    code.open(SKILL)
    page.locator(".squiggly-warning").first.wait_for(state="attached")
    rows = page.locator(".quick-input-list .monaco-list-row")
    code.act(code.word("---"), "Trim with an Agent")
    rows.filter(has_text="This file").click()
    assert code.copied_work_order() == box.ok("brief", SKILL).strip()

    code.pick(">Notifications: Clear All", "Clear All Notifications")
    code.command("Trim with an Agent")
    rows.filter(has_text="The project").click()
    assert code.copied_work_order() == box.ok("brief").strip()


def test_the_work_order_names_a_program_that_is_not_on_path(start):
    code = start(settings={"tokenBudget.path": f"{INSTALLED}/token-budget"})
    expect(code.status).to_be_visible()
    code.command("Trim with an Agent")
    assert f"{INSTALLED}/token-budget" in code.copied_work_order().splitlines()[-1]


def test_a_chat_gets_the_work_order_in_its_input_and_nothing_is_sent(page, start):
    code = start(INSTALLED, has_chat=True)
    expect(code.status).to_be_visible()
    code.command("Trim with an Agent")
    expect(code.toasts).to_contain_text("is in the chat's input, and has not been sent")
    expect(page.locator(".interactive-input-editor .view-lines")).to_contain_text(re.compile(r"Every\sturn\spays"))
    expect(page.locator(".interactive-request")).to_have_count(0)
    code.toasts.get_by_role("button", name="Copy for Another Agent").click()
    assert code.copied_work_order().startswith("# Trim this project's agent instructions")
