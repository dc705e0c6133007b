"""The server's answer is that of a fresh command line, whatever changed behind its back."""

import pytest

from gitrepo import commit, git, needs_git, repository
from lsp.live import Live
from sandbox import Sandbox, words

GO, SETTINGS = ".claude/commands/go.md", "token-budget-config.yml"


def with_a_branch_that_adds(box, files):
    """`main` lacks these files. The branch that has them is checked out."""
    git(repository(box), "checkout", "-b", "more")
    commit(box.write(files))


@needs_git
def test_an_unchanged_tab_of_a_file_that_a_checkout_removed_no_longer_counts(box):
    box.write({GO: "Read `constitution.md`.\n", "constitution.md": "Be exact.\n"})
    with_a_branch_that_adds(box, {"CLAUDE.md": "@constitution.md\n"})
    with Live(box) as server:
        server.open(box.uri("CLAUDE.md"), box.read("CLAUDE.md"))
        assert server.agrees() == ["duplicate-constitution"]
        git(box, "checkout", "main")
        assert server.agrees() == []


@needs_git
async def test_a_toggle_after_such_a_checkout_writes_a_new_file_as_the_command_line_does(box, editor):
    with_a_branch_that_adds(box.write({GO: "Go.\n"}), {"AGENTS.md": "Use tabs.\n"})
    await editor.start()
    editor.open("AGENTS.md")
    await editor.command("concise")
    git(box, "checkout", "main")
    before = box.snapshot()
    await editor.command("concise", state="on")
    assert box.json("concise")["concise"]
    assert "Use tabs." not in box.read("AGENTS.md")
    box.ok("concise", "off")
    assert box.snapshot() == before


def test_unsaved_changes_of_a_deleted_file_still_count(box):
    box.write({GO: "Read `constitution.md`.\n", "constitution.md": "Be exact.\n", "CLAUDE.md": "Use tabs.\n"})
    with Live(box) as server:
        server.open(box.uri("CLAUDE.md"), box.read("CLAUDE.md"))
        server.change(box.uri("CLAUDE.md"), 1, {"text": "@constitution.md\n"})
        server.execute("concise")
        (box.root / "CLAUDE.md").unlink()
        assert server.execute("context", text=True)["result"]["text"].count("Be exact.") == 1


def test_gitignore_is_edited_in_place(box):
    box.write({".gitignore": "dist/\n", "CLAUDE.md": "Use tabs.\n", "build/CLAUDE.md": "@gone.md\n"})
    with Live(box) as server:
        assert server.agrees() == ["broken-import"]
        box.write({".gitignore": "dist/\nbuild/\n"})
        assert server.agrees() == []
        box.write({".gitignore": "dist/\n"})
        assert server.agrees() == ["broken-import"]


@needs_git
def test_a_shortened_state_file_is_committed_and_the_commit_taken_back(box):
    repository(box.write({"session-state.md": "## Step: plan\n\n- one\n- two\n"}))
    with Live(box.write({"session-state.md": "## Step: plan\n\n- two\n"})) as server:
        assert server.agrees() == ["state-overwritten"]
        commit(box)
        assert server.agrees() == []
        git(box, "reset", "--soft", "HEAD~")
        assert server.agrees() == ["state-overwritten"]


def test_a_personal_rule_is_added(box, tmp_path, monkeypatch):
    home = Sandbox(tmp_path / "home").write({".claude/rules/old.md": "Call me Sam.\n"})
    monkeypatch.setenv("HOME", str(home.root))
    with Live(box.write({"CLAUDE.md": "Use tabs.\n"})) as server:
        assert "Call me Sam." in server.execute("context", personal=True, text=True)["result"]["text"]
        home.write({".claude/rules/new.md": "Answer in French.\n"})
        fresh = box.json("context", "--personal", "--text")
        assert "Answer in French." in fresh["text"]
        assert server.execute("context", personal=True, text=True)["result"] == fresh


@pytest.mark.parametrize("typo", ["exclud: [archive/]", "state_reader: [1, 2]"])
def test_with_a_typo_in_the_settings_at_the_start_the_valid_keys_hold(box, typo):
    box.write({SETTINGS: f"limits: {{body_words: 10}}\n{typo}\n", GO: f"{words(20)}\n"})
    with Live(box) as server:
        places = [finding[:3] for finding in server.shown()["findings"]]
    assert places == [(GO, 1, "oversized-body"), (SETTINGS, 2, "invalid-settings")]


def test_a_root_settings_file_that_the_extensions_hides_gets_a_warning(box):
    hiding = f".specify/extensions/token-budget/{SETTINGS}"
    box.write({SETTINGS: "limits: {body_words: 10}\n", hiding: "limits: {body_words: 1000}\n", GO: f"{words(20)}\n"})
    found = [(one["path"], one["rule"], one["severity"]) for one in box.findings()]
    assert found == [(SETTINGS, "ignored-settings", "warning")]
    with Live(box) as server:
        assert server.agrees() == ["ignored-settings"]
        assert [one["severity"] for one in server.published[SETTINGS]] == [2]
        (box.root / hiding).unlink()
        assert server.agrees() == ["oversized-body"]
