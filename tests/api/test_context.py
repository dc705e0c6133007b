import pytest

from token_budget.tokens import o200k


def test_the_same_files_reach_each_agent_differently(box):
    box.write("""
        === AGENTS.md
        For all.
        === CLAUDE.md
        <!-- a note to people -->

        @shared.md
        @shared.md
        === GEMINI.md
        @shared.md
        @shared.md
        === shared.md
        Shared.
        === api/AGENTS.md
        For the API.
    """)
    claude, gemini, codex = (box.ok("context", "--text", "--agent", agent) for agent in ("claude", "gemini", "codex"))
    assert (claude.count("Shared."), gemini.count("Shared."), codex) == (1, 2, "For all.\n")
    assert "For all." not in claude
    assert "a note" not in claude
    assert "For the API." in box.ok("context", "--text", "--agent", "codex", "--cwd", "api")


def test_personal_files_only_on_request(box, tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    box.write({"CLAUDE.md": "Ours.\n", "../home/.claude/CLAUDE.md": "Mine.\n"})
    assert box.ok("context", "--text") == "Ours.\n"
    assert "Mine." in box.ok("context", "--text", "--personal")


def test_a_start_up_hook_makes_the_figure_a_lower_bound(box):
    box.write({"CLAUDE.md": "Ours.\n", "extra.md": "Added by the hook.\n"})
    assert "≥" not in box.ok("context")
    box.write({".claude/settings.json": '{"hooks": {"SessionStart": [{"hooks": [{"command": "cat extra.md"}]}]}}'})
    assert "≥" in box.ok("context")
    [total] = box.json("context", "--set", "always_on_extra=extra.md")["items"]
    assert total["tokens"] == o200k.count("Ours.\n") + o200k.count("Added by the hook.\n")


def test_a_timeline_marks_repeats_and_new_contexts(box):
    box.write({"constitution.md": "Tests come first.\n", ".claude/commands/a.md": "Read `constitution.md`."})
    box.write({".claude/commands/b.md": "Read `constitution.md`.", ".claude/commands/c.md": "Read `constitution.md`."})
    box.write({".claude/commands/go.md": "1. Run /a\n2. Run /b\n3. Run /clear\n4. Run /c\n"})
    items = box.json("timeline", "go")["items"]
    assert [(one["context"], one["repeat"]) for one in items if one["kind"] == "read"] == [
        (1, False),
        (1, True),
        (2, False),
    ]
    for context in (1, 2):
        own = [item for item in items if item["context"] == context]
        assert own[-1]["running_total"] == sum(item["tokens"] for item in own)
    assert [run["name"] for run in box.json("timeline")["items"]] == ["go"]


@pytest.mark.parametrize(
    "text",
    [
        "Write tests only (use /review to have them checked).",
        "Use /review for a second opinion.",
        'Say: "All done. Run /review now."',
        "Run these:\n\n```\n/review    # Check the diff\n```",
        "## Examples\n\n1. Run /review",
    ],
)
def test_advice_about_a_command_is_no_step(box, text):
    box.write({".claude/commands/go.md": text, ".claude/commands/review.md": "Review."})
    assert box.json("timeline", "go")["run"]["commands"] == 1


def test_show_takes_any_file_and_drills_down(box):
    box.write({"notes.md": "# One\n\nRead `a.md`.\n\n# Two\n\nRead `b.md`.\n"})
    assert [(one["title"], one["line"]) for one in box.json("show", "notes.md")["sections"]] == [("One", 1), ("Two", 5)]
    assert [(one["line"], one["target"]) for one in box.json("show", "notes.md#two")["reads"]] == [(7, "b.md")]


def test_count_ignores_how_a_file_was_saved(box):
    box.write({"a.md": "One two.\n\nThree.\n", "b.md": "One two.\r\n\r\nThree.\r\n".encode("utf-16")})
    files = box.json("count", "a.md", "b.md")["files"]
    assert [(one["tokens"], one["words"], one["bytes"]) for one in files] == [(5, 3, 17), (5, 3, 42)]
