"""From the lens to the list, the comparison and Restore."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED
from editors.workbench import eventually
from gitrepo import repository

RULE = "- NEVER run $(zap) or [this](command:x) <b>here</b>.\n"


@pytest.fixture
def memory(box, start, tmp_path):
    """Its text at HEAD. `CLAUDE.md` is a link to it."""
    text = box.read("CLAUDE.md") + RULE
    (box.root / "CLAUDE.md").unlink()
    (box.root / "CLAUDE.md").symlink_to("AGENTS.md")
    repository(box.write({"AGENTS.md": text}))
    (tmp_path / "tools/git").symlink_to(shutil.which("git"))
    return text


def test_the_lens_lists_what_is_lost_and_restores_it(box, memory, page, start, save_picture):
    code = start(INSTALLED)
    box.write({"AGENTS.md": memory.replace(RULE, "").replace("Python 3.11", "Python")})
    lens = page.locator(".codelens-decoration a", has_text=re.compile(r"(gone|weakened)\ssince"))
    rows = page.locator(".quick-input-list .monaco-list-row")
    code.open("CLAUDE.md")
    code.word("A probe never").click()
    page.keyboard.press("Control+Shift+k")
    expect(lens).to_have_text("2 gone, 1 weakened since HEAD")
    save_picture("-lens")
    lens.click()
    expect(rows).to_contain_text(
        [re.compile("Weakened.*lacks 3.11"), "A probe never", "(zap) or [this]", "Restore all"]
    )
    save_picture("-list")

    rows.filter(has_text="A probe never").click()
    expect(page.locator(".monaco-diff-editor .editor.original")).to_contain_text(re.compile(r"probe\snever"))
    restore = page.locator(".editor-actions").get_by_role("button", name="Restore")
    restore.wait_for()
    page.locator(".monaco-diff-editor .line-delete").first.wait_for(state="attached")
    save_picture("-comparison")
    restore.click()
    expect(page.locator(".monaco-diff-editor .editor.modified")).to_contain_text(re.compile(r"probe\snever"))
    expect(restore).to_be_hidden()

    page.locator(".tab").first.click()
    expect(lens).to_have_text("1 gone, 1 weakened since HEAD")
    code.command("Verify the Project")
    expect(page.locator(".view-lines")).to_contain_text(re.compile(r"1\sgone,\s1\sweakened"))
    save_picture("-verify")
    page.locator(".tab").first.click()
    lens.click()
    rows.filter(has_text="Restore all").click()
    expect(lens).to_have_count(0)
    page.keyboard.press("Control+s")
    eventually(lambda: box.read("AGENTS.md") == memory)
