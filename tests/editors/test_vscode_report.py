import re

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED
from sandbox import words


@pytest.fixture
def code(start):
    """With the report beside an editor."""
    code = start(INSTALLED)
    expect(code.status).to_be_visible()
    code.open("CLAUDE.md")
    code.command("Show Report")
    expect(code.report.locator(".agent")).to_contain_text("104")
    return code


def test_a_name_opens_its_file_and_a_line_opens_that_line(code, page):
    repeat = code.report.locator(".step", has_text="loaded again")
    repeat.get_by_role("link", name="constitution.md").click()
    expect(page.locator(".tab.active")).to_have_text([re.compile(r"constitution\.md"), re.compile("Token Budget")])
    repeat.get_by_role("link", name="work.md, line 7").click()
    expect(page.locator(".tab.active").first).to_contain_text("work.md")
    expect(page.locator(".statusbar")).to_contain_text("Ln 7, Col 1")


def test_the_next_step_is_a_button(code):
    expect(code.report.locator(".next code:visible")).to_have_count(0)
    code.report.get_by_role("button", name="Optimize").click()
    expect(code.changes).to_contain_text("Files that change: 2")


def test_the_report_follows_the_disk_and_keeps_the_readers_place(code, box):
    descriptions = code.report.locator("details details")
    descriptions.locator("summary").click()
    code.report.locator(".terms").scroll_into_view_if_needed()
    box.write({".claude/commands/work.md": f"{words(2000)}\n"})  # which changes nothing in the status bar
    expect(code.report.locator(".files .row").first).to_contain_text("work.md")
    expect(descriptions).to_have_attribute("open", "")
    expect(code.report.locator("h1")).not_to_be_in_viewport()
    code.status.click()
    expect(code.report.locator(".files .row", has_text="CLAUDE.md")).to_contain_text("196")


def test_the_report_comes_back_after_a_reload(code, box, page):
    with page.expect_event("load"):
        code.pick(">Developer: Reload Window", "Reload Window")
    expect(code.report.locator("h1")).to_have_text("Where the tokens go in lighthouse")
    box.write({".claude/commands/work.md": f"{words(2000)}\n"})
    code.report.locator(".files .row", has_text="over the limit of 3,000").get_by_role("link").click()
    expect(page.locator(".tab.active").first).to_contain_text("work.md")
