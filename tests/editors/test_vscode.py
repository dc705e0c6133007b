import json
import os
import re
import shutil
import signal
import sys

import pytest
from playwright.sync_api import expect

from editors.programs import INSTALLED
from editors.workbench import eventually
from gitrepo import repository
from sandbox import BEGIN, words
from sessions import ClaudeSession

SKILL, ROLLBACK = ".claude/skills/release/SKILL.md", ".claude/skills/release/references/rollback.md"


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return str(path)


@pytest.mark.parametrize("server", ["on PATH", "frozen", pytest.param("installed", marks=pytest.mark.network)])
def test_a_new_users_first_minutes(box, page, start, tmp_path, server):
    memory, skill = box.read("CLAUDE.md"), box.read(SKILL)
    if server == "installed":
        script(tmp_path / "tools/python3", f'exec "{sys.executable}" "$@"')
    code = start(*[INSTALLED] * (server == "on PATH"), frozen=server == "frozen")
    expect(code.status).to_contain_text("Concise off · 104 tokens/turn", timeout=300_000)
    started = next(tmp_path.glob("code/data/logs/**/Token Budget.log")).read_text().rpartition("Starting")[2]
    assert {"on PATH": str(INSTALLED), "frozen": "/bundled/", "installed": "/globalStorage/"}[server] in started

    code.open(".claude/commands/work.md")
    expect(code.hover(page.locator(".squiggly-warning").first, "Read on demand")).to_contain_text("wastes 222 tokens")

    code.open(SKILL)
    expect(code.hover(code.word("Rollback"), "of the body")).to_contain_text("138 tokens")
    code.act(code.word("Rollback"), "Extract “Rollback")
    code.word("references/rollback").wait_for()
    assert box.read(SKILL) == skill
    assert "Do not deploy again" in box.read(ROLLBACK)
    expect(code.toasts).to_have_text([re.compile(f"Still to be saved: {SKILL}")])
    code.pick(">Notifications: Clear All", "Clear All Notifications")

    code.status.click()
    expect(code.status).to_contain_text("Concise on ·")
    assert BEGIN in box.read("CLAUDE.md")
    code.open("CLAUDE.md")
    code.word("BEGIN").wait_for()
    code.status.click()
    expect(code.status).to_contain_text("Concise off ·")
    assert box.read("CLAUDE.md") == memory
    expect(code.toasts).to_have_count(0)


def test_undoing_an_inline_loses_no_text(box, page, start):
    skill, code = box.read(SKILL), start(INSTALLED)
    code.open(SKILL)
    page.locator(".squiggly-warning").first.wait_for(state="attached")
    code.act(code.word("Rollback"), "Extract “Rollback")
    code.word("references/rollback").wait_for()
    page.keyboard.press("Control+s")
    eventually(lambda: "references/rollback.md" in box.read(SKILL))
    code.act(code.word("and follow it"), "Inline rollback")
    expect(code.toasts.filter(has_text="an undo loses nothing")).to_be_visible()
    page.keyboard.press("Control+s")
    eventually(lambda: box.read(SKILL) == skill)
    page.keyboard.press("Control+z")
    code.word("and follow it").wait_for()
    page.keyboard.press("Control+s")
    eventually(lambda: "references/rollback.md" in box.read(SKILL))
    assert "Do not deploy again" in box.read(ROLLBACK)


def test_the_toggle_keeps_every_byte_whatever_happens_on_save(box, page, start):
    box.write({".vscode/settings.json": '{"files.trimTrailingWhitespace": true, "files.insertFinalNewline": true}'})
    before = box.write({"CLAUDE.md": "# Mine  \r\n\nTrailing  \nNo final line end"}).snapshot()
    code = start(INSTALLED)
    code.open("CLAUDE.md")
    expect(code.status).to_contain_text("Concise off ·")
    code.status.click()
    code.word("BEGIN").wait_for()
    expect(code.status).to_contain_text("Concise on ·")
    code.status.click()
    code.word("BEGIN").wait_for(state="detached")
    expect(code.status).to_contain_text("Concise off ·")
    assert box.snapshot() == before
    expect(page.locator(".tab.dirty")).to_have_count(0)


def test_the_status_bar_warns_and_follows_the_disk(box, page, start):
    memory, code = box.read("CLAUDE.md"), start(INSTALLED)
    box.write({"CLAUDE.md": f"{BEGIN}\n"})
    expect(code.status).to_contain_text("(damaged)")
    code.status.click()
    expect(code.toasts).to_contain_text("CLAUDE.md:1: a begin marker with no end marker")
    box.write({"CLAUDE.md": memory, "GEMINI.md": "Mine\n"}).ok("concise", "on")
    expect(code.status).to_contain_text("Concise on (unreachable)")
    page.keyboard.press("Escape")
    tooltip = code.hover(code.status, "Memory file: CLAUDE.md")
    expect(tooltip).to_contain_text(re.compile(r"Last toggled: .*Claude Code: \d+ tokens.*Gemini CLI: 2 tokens", re.S))

    code.open("CLAUDE.md")
    code.word("Lighthouse").click()
    page.keyboard.type("Draft")
    code.command("Disable Concise Mode")
    expect(code.status).to_contain_text("Concise off (unsaved)")
    assert BEGIN in box.read("CLAUDE.md")


def test_the_tooltip_has_the_bill_for_work_on_the_active_file(box, page, start):
    box.write({"CLAUDE.md": "Be exact.\n", "web/CLAUDE.md": "Use the shared form.\n", "web/form.ts": "let a;\n"})
    [total] = box.json("context", "--for", "web/form.ts", "--agent", "claude")["items"]
    code = start(INSTALLED)
    code.open("form.ts")
    tooltip = code.hover(code.status, "While working on web/form.ts")
    expect(tooltip).to_contain_text(f"Claude Code: {total['tokens'] + total['scoped']} tokens on every turn")
    expect(tooltip).to_contain_text("It brings web/CLAUDE.md.")


def test_the_item_follows_the_active_folder_and_hides_without_instructions(box, start, tmp_path):
    box.write({"../other/AGENTS.md": "Be exact.\n", "../empty/notes.txt": "Nothing"})
    folders = [{"path": name} for name in (box.root.name, "other", "empty")]
    (tmp_path / "all.code-workspace").write_text(json.dumps({"folders": folders}))
    code = start(INSTALLED, opens=f"workspace={tmp_path / 'all.code-workspace'}")
    expect(code.status).to_contain_text("104 tokens")
    code.open("AGENTS.md")
    expect(code.status).to_contain_text("· 3 tokens")
    code.open("notes.txt")
    expect(code.status).to_be_hidden()


def test_slim_shows_a_diff_first_and_settings_are_live(box, page, start):
    code = start(INSTALLED)
    code.open(SKILL)
    page.locator(".squiggly-warning").first.wait_for(state="attached")
    box.write({".vscode/settings.json": '{"tokenBudget.limits.body_words": 500}'})
    expect(page.locator(".squiggly-warning")).to_have_count(0)
    box.write({".vscode/settings.json": "{}"})
    page.locator(".squiggly-warning").first.wait_for(state="attached")

    code.command("Slim This File")
    expect(page.locator(".multiDiffEditor")).to_contain_text("references/rollback.md")
    expect(code.changes).to_contain_text(re.compile(r"233 → \d+ words.*rollback.md\s*new"))
    assert ROLLBACK not in box.snapshot()
    code.changes.get_by_role("button", name="Apply").click()
    expect(page.locator(".tab.dirty")).to_contain_text("SKILL.md")
    assert "Do not deploy again" in box.read(ROLLBACK)


def test_optimize_previews_what_is_ticked_and_applies_it(box, page, start, save_picture):
    box.write({"CLAUDE.md": f"# Ours\n\nTabs. {words(200)}\n\n## Pages\n\n{words(150, 'page')}\n"})
    before, code = box.write({"web/page.js": ""}).snapshot(), start(INSTALLED)
    code.optimize()
    expect(code.changes).to_contain_text("Files that change: 2")
    code.changes.get_by_role("button", name="Cancel").click()
    expect(code.changes.get_by_role("button", name="Apply")).to_be_hidden()

    code.optimize()
    code.row("Load “Pages”").get_by_role("checkbox").click()
    page.locator(".quick-input-list .monaco-list-row", has_text="A scoped rule").click()
    expect(page.locator(".quick-input-widget")).to_contain_text("as globs")
    page.keyboard.type("web/**\n")
    expect(code.changes).to_contain_text(re.compile(r"for web/\*\*.*Files that change: 4"))
    code.changes.get_by_role("button", name="Preview All").click()
    expect(page.locator(".multiDiffEditor")).to_be_visible()
    save_picture("-preview")
    code.changes.get_by_role("tree").press("End")
    code.row(".claude/rules/pages.md").last.click()
    code.word("page0").wait_for()
    assert box.snapshot() == before
    code.changes.get_by_role("button", name="Apply").click()
    eventually(lambda: "page0" not in box.read("CLAUDE.md"))
    assert "page0" in box.read(".claude/rules/pages.md")
    assert "already in context" in box.read(".claude/commands/work.md")


def test_one_undo_takes_back_a_guard_in_a_closed_file_too(box, page, start):
    before, code = box.snapshot(), start(INSTALLED)
    code.open(".claude/commands/work.md")
    page.locator(".squiggly-warning").first.wait_for(state="attached")
    code.act(code.word("constitution"), "Guard this read")
    expect(code.toasts).to_contain_text("plan.md")
    expect(page.locator(".tab.dirty")).to_have_count(2)
    code.word("already in context").click()
    page.keyboard.press("Control+z")
    expect(page.locator(".tab.dirty")).to_have_count(0)
    assert box.snapshot() == before


def test_a_crashed_server_gives_one_message_and_restarts(start, tmp_path):
    program = script(tmp_path / "server", f'echo $$ > "{tmp_path}/pid"; exec "{INSTALLED}/token-budget" "$@"')
    code = start(settings={"tokenBudget.path": program})
    expect(code.status).to_contain_text("Concise off")
    os.kill(int((tmp_path / "pid").read_text()), signal.SIGKILL)
    expect(code.toasts).to_have_text([re.compile("The server has stopped")])
    code.toasts.get_by_role("button", name="Restart").click()
    expect(code.status).to_contain_text("Concise off")


@pytest.mark.parametrize(("path", "advice"), [("", "Python 3.11 or later"), ("/bin/false", "The server (?!.*Python)")])
def test_a_server_that_cannot_start_gives_one_message(page, start, path, advice):
    code = start(settings={"tokenBudget.path": path})
    expect(code.status).to_have_text(" Token Budget")
    page.wait_for_timeout(2000)  # for any second message
    expect(code.toasts).to_have_text([re.compile(advice)])


def test_an_untrusted_workspace_chooses_no_program(box, page, start):
    program = script(box.root / "token-budget", f'echo > "{box.root}/ran"; exec "{INSTALLED}/token-budget" "$@"')
    box.write({".vscode/settings.json": json.dumps({"tokenBudget.path": program})})
    code = start(box.root, INSTALLED, trusted=False)
    page.get_by_role("button", name="No, I don't trust").click()
    expect(code.status).to_contain_text("Concise off")
    assert "ran" not in box.snapshot()
    page.locator(".statusbar").get_by_text("Restricted Mode").click()
    page.get_by_role("button", name="Trust", exact=True).click()
    eventually(lambda: box.has("ran"))


@pytest.mark.parametrize("frozen", [False, True])
def test_usage_and_the_change_since_head(box, page, start, tmp_path, home, save_picture, frozen):
    plan = ".claude/commands/plan.md"
    for number in range(14):
        session = ClaudeSession(box.root).invoke("plan").read("constitution.md").reply()
        (session.invoke("work").read("constitution.md").reply() if number < 9 else session).save(home)
    repository(box).write({plan: box.read(plan) + "\nKeep the plan to one page.\n"})
    (tmp_path / "tools/git").symlink_to(shutil.which("git"))
    code = start(*[INSTALLED] * (not frozen), frozen=frozen, settings={"tokenBudget.readTranscripts": True})
    code.open(plan)
    expect(page.locator(".codelens-decoration").first).to_contain_text(re.compile(r"HEAD.*invoked\s14\stimes"))
    expect(code.hover(code.word("constitution"), "Really used")).to_contain_text("read again in 9 of 14 sessions")
    save_picture("-hover")
    code.command("Show Report")
    expect(code.report.locator(".usage")).to_contain_text(f"Never invoked: {SKILL}")


def test_a_workspace_cannot_switch_on_the_reading_of_transcripts(box, page, start, home):
    ClaudeSession(box.root).invoke("plan").reply().save(home)
    box.write({".vscode/settings.json": '{"tokenBudget.readTranscripts": true}'})
    code = start(INSTALLED)
    code.open(".claude/commands/plan.md")
    expect(page.locator(".codelens-decoration").first).to_contain_text("invocation")
    page.wait_for_timeout(4000)  # for a reading that must not come
    code.command("Show Report")
    report = code.report.locator("body")
    expect(report).to_contain_text("The costliest files")
    expect(report).not_to_contain_text("What really happened")
