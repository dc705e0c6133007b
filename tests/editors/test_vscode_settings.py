import json
import re

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED

CHANGES = {
    "the project's file": {"token-budget-config.yml": "limits: {body_tokens: 77}\n"},
    "the editor's settings": {".vscode/settings.json": '{"tokenBudget.limits.bodyTokens": 77}'},
}


@pytest.mark.parametrize("source", CHANGES)
def test_the_lens_follows_a_limit_that_changes_on_disk(box, page, start, source):
    code, lens = start(INSTALLED), page.locator(".codelens-decoration").first
    expect(code.status).to_be_visible()
    code.open(".claude/commands/plan.md")
    expect(lens).to_contain_text(re.compile(r"limit\s3,000"))
    box.write(CHANGES[source])
    expect(lens).to_contain_text(re.compile(r"limit\s77"))


def test_each_setting_has_a_title_in_words_and_a_description_of_its_own(page, start):
    page.set_viewport_size({"width": 1400, "height": 3600})  # the list draws only the rows in view
    code = start(INSTALLED)
    expect(code.status).to_be_visible()
    code.pick(">Preferences: Open Settings (UI)", "Open Settings (UI)")
    page.locator(".settings-header .monaco-editor").click()
    page.keyboard.type("@ext:token-budget.token-budget")
    rows = page.locator(".settings-tree-container .setting-item-contents")
    expect(rows.filter(has_text=re.compile("Concise: Marker"))).to_have_count(2)
    assert [title for title in rows.locator(".setting-item-title").all_inner_texts() if "_" in title] == []
    expect(rows.filter(has_text="Limits: Body Tokens")).to_contain_text("a command, skill or subagent has more tokens")


def test_a_setting_works_under_both_its_names_and_the_new_one_wins(box, page, start):
    def set_limits(**limits):
        values = {f"tokenBudget.limits.{name}": value for name, value in limits.items()}
        box.write({".vscode/settings.json": json.dumps(values)})

    set_limits(body_words=5)
    code, squiggles = start(INSTALLED), page.locator(".squiggly-warning")
    code.open(".claude/commands/plan.md")
    expect(squiggles).to_have_count(1)
    set_limits(body_words=5, bodyWords=500)
    expect(squiggles).to_have_count(0)
    set_limits(bodyWords=5)
    expect(squiggles).to_have_count(1)
    expect(code.toasts).to_have_count(0)
