"""A click acts on the project that it names, takes effect for the agent in use, and is taken back without a trace."""

import json

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED, REPOSITORY
from editors.workbench import NO_FOLDER, eventually
from sandbox import BEGIN, Sandbox


@pytest.mark.parametrize("button", ["notification", "tooltip"])
def test_one_click_makes_the_block_reach_gemini(gemini_only, page, start, save_picture, button):
    before, code = gemini_only.snapshot(), start(INSTALLED, opens=f"folder={gemini_only.root}")
    code.status.click()
    expect(code.status).to_contain_text("Concise on (unreachable)")
    expect(code.toasts).to_contain_text("Gemini CLI will not see")
    assert "token-budget concise" not in code.toasts.inner_text()
    if button == "tooltip":
        code.pick(">Notifications: Clear All", "Clear All Notifications")
    place = code.hover(code.status, "Project: rocket") if button == "tooltip" else code.toasts
    save_picture("-offer")
    place.get_by_text("Make it reach Gemini CLI").click()
    expect(code.status).to_contain_text("Concise on ·")
    assert BEGIN in gemini_only.ok("context", "--agent", "gemini", "--text")
    assert gemini_only.findings() == []
    code.status.click()
    expect(code.status).to_contain_text("Concise off ·")
    assert gemini_only.snapshot() == before


def test_off_takes_back_the_import_that_a_fix_added(gemini_only, page, start):
    before = gemini_only.snapshot()
    gemini_only.ok("concise", "on")
    code = start(INSTALLED, opens=f"folder={gemini_only.root}")
    code.open("AGENTS.md")
    expect(code.status).to_contain_text("(unreachable)")
    code.act(code.word("BEGIN"), "Import AGENTS.md in GEMINI.md")  # which fails if it is listed twice
    expect(code.status).to_contain_text("Concise on ·")
    code.open("GEMINI.md")
    code.word("@AGENTS").wait_for()
    code.status.click()
    expect(code.status).to_contain_text("Concise off ·")
    assert gemini_only.snapshot() == before


def test_with_an_image_active_the_bar_names_its_project_and_changes_that(box, gemini_only, page, start, tmp_path):
    gemini_only.write({"GEMINI.md": "Mine\n", "logo.png": (REPOSITORY / "docs/screenshot.png").read_bytes()})
    (tmp_path / "two.code-workspace").write_text(json.dumps({"folders": [{"path": "lighthouse"}, {"path": "rocket"}]}))
    before, code = box.snapshot(), start(INSTALLED, opens=f"workspace={tmp_path / 'two.code-workspace'}")
    code.open("CLAUDE.md")
    expect(code.status).to_contain_text("104 tokens")
    code.open("logo.png")
    expect(page.locator(".statusbar")).to_contain_text("Whole Image")  # the image's own items move ours
    expect(code.status).to_contain_text("rocket: Concise off · 2 tokens")
    code.status.click()
    expect(code.status).to_contain_text("rocket: Concise on")
    assert (box.snapshot(), BEGIN in gemini_only.read("GEMINI.md")) == (before, True)
    code.open("CLAUDE.md")
    expect(code.status).to_contain_text("lighthouse: Concise off")


def test_with_no_folder_the_bar_goes_with_the_last_tab(box, page, start):
    memory, code = box.read("CLAUDE.md"), start(INSTALLED, opens=NO_FOLDER)
    code.open_outside(box.root / "CLAUDE.md")
    code.status.click()
    expect(code.status).to_contain_text("Concise on")
    code.pick(">View: Close All Editors", "Close All Editors")
    box.write({"CLAUDE.md": memory})
    expect(code.status).to_be_hidden()
    code.open_outside(box.root / "CLAUDE.md")
    expect(code.status).to_contain_text("lighthouse: Concise off")


def test_no_memory_file_appears_beside_a_stray_file(box, start, tmp_path):
    stray = Sandbox(tmp_path / "downloads").write({"notes.md": "Milk\n"})
    before, code = (box.snapshot(), stray.snapshot()), start(INSTALLED)
    expect(code.status).to_be_visible()
    code.open_outside(stray.root / "notes.md")
    expect(code.status).to_be_hidden()
    code.command("Enable Concise Mode")
    eventually(lambda: code.toasts.count())
    assert (box.snapshot(), stray.snapshot()) == before
    expect(code.toasts).to_contain_text("is not a project")
