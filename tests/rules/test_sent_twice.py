"""Copilot CLI pastes imports into every memory file. The finding names that, and no edit of ours causes it."""

import pytest

from sandbox import words

COPILOT = {".github/copilot-instructions.md": "Copilot's own.\n"}
TITLE = "concise mode (active)"
SHARED = f"# Shop\n\nMARK {words(40)}\n"


def times(box, agent, text="MARK", *files):
    return box.ok("context", "--agent", agent, "--text", *(("--for", *files) if files else ())).count(text)


def offered(box, path, line):
    return [title for title in box.actions(path, line) if "in bold" in title or "Guard" in title]


@pytest.mark.parametrize(
    ("path", "text", "fixed"),
    [
        ("CLAUDE.md", "«duplicate-load|@AGENTS.md»\n", "**@AGENTS.md**\n"),
        ("CLAUDE.md", "Mine.\r\n\r\nSee «duplicate-load|@./AGENTS.md».", "Mine.\r\n\r\nSee **@./AGENTS.md**."),
        (".github/copilot-instructions.md", "«duplicate-load|@../AGENTS.md»\n", "**@../AGENTS.md**\n"),
    ],
)
def test_the_second_copy_is_named_and_the_fix_leaves_each_agent_one(box, path, text, fixed):
    [message] = box.check({**COPILOT, "AGENTS.md": SHARED, path: text})
    tokens = box.json("count", "AGENTS.md")["files"][0]["tokens"]
    assert "Copilot CLI sends AGENTS.md twice" in message
    assert f"wastes {tokens} tokens on every turn" in message
    assert times(box, "copilot-cli") == 2
    box.fix("duplicate-load", "in bold")
    assert box.read(path) == fixed
    assert [times(box, agent) for agent in ("copilot-cli", "copilot", "claude", "codex")] == [1, 1, 1, 1]


def test_check_fix_and_optimize_do_not_take_the_import_from_claude_code(box):
    before = box.write({**COPILOT, "AGENTS.md": SHARED, "CLAUDE.md": "@AGENTS.md\n"}).snapshot()
    box.ok("check", "--fix")
    box.ok("optimize", "--write")
    assert box.snapshot() == before


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "@AGENTS.md\n"},
        {"CLAUDE.md": "@AGENTS.md\n", ".github/prompts/a.prompt.md": "Do it.\n", ".github/workflows/ci.yml": ""},
        {**COPILOT, "GEMINI.md": "@AGENTS.md\n"},
        {**COPILOT, ".claude/CLAUDE.md": "@../AGENTS.md\n"},
        {**COPILOT, "CLAUDE.md": SHARED},
    ],
)
def test_silent_where_nothing_is_sent_twice(box, files):
    box.check({"AGENTS.md": SHARED, **files})


def test_what_the_second_copy_imports_counts_and_is_no_finding_of_its_own(box):
    files = {"AGENTS.md": "@guide.md\n", "guide.md": SHARED, "CLAUDE.md": "«duplicate-load|@AGENTS.md»\n"}
    [message] = box.check({**COPILOT, **files})
    before = box.json("context", "--agent", "copilot-cli")["items"][0]["tokens"]
    wasted = sum(one["tokens"] for one in box.json("count", "AGENTS.md", "guide.md")["files"])
    assert f"wastes {wasted} tokens" in message
    box.fix("duplicate-load")
    assert box.json("context", "--agent", "copilot-cli")["items"][0]["tokens"] == pytest.approx(before - wasted, abs=2)


def test_no_fix_where_another_agent_would_lose_the_import(box):
    box.write({**COPILOT, "AGENTS.md": SHARED, "CLAUDE.md": "@AGENTS.md\n", "GEMINI.md": "@CLAUDE.md\n"})
    [finding] = box.findings("duplicate-load")
    assert ("**" in finding["message"], offered(box, "CLAUDE.md", 1)) == (False, [])


def test_nested_memory_is_one_finding_with_one_fix(box):
    for folder in ("api", "cli", "web"):
        box.write(
            {f"{folder}/AGENTS.md": f"MARK {folder}\n", f"{folder}/CLAUDE.md": "@AGENTS.md\n", f"{folder}/a.py": ""}
        )
    [finding] = box.write({**COPILOT, "CLAUDE.md": "Mine.\n"}).findings()
    assert "with the files of api/. The same goes for 2 more imports" in finding["message"]
    assert times(box, "copilot-cli", "MARK", "web/a.py") == 2
    box.fix("duplicate-load", "these 3 imports")
    assert [times(box, agent, "MARK", "web/a.py") for agent in ("copilot-cli", "claude")] == [1, 1]


def test_the_import_that_makes_a_file_load_is_no_second_copy(box):
    box.write({**COPILOT, "AGENTS.md": SHARED, "CLAUDE.md": "Mine.\n", ".claude/commands/a.md": "A"}).ok(
        "concise", "on"
    )
    before = box.read("CLAUDE.md")
    box.fix("concise-unreachable", "Import")
    assert [times(box, agent) for agent in ("copilot-cli", "claude")] == [1, 1]
    box.ok("concise", "off")
    assert box.read("CLAUDE.md") == before


def test_a_move_to_nested_memory_is_no_second_copy(box):
    section = f"# Shop\n\nIntro.\n\n## Web\n\nMARK {words(40)}\n"
    box.write({**COPILOT, "AGENTS.md": section, "CLAUDE.md": "**@AGENTS.md**\n", "web/a.ts": ""})
    box.ok("extract", "AGENTS.md#Web", "--to", "nested", "--paths", "web", "--write")
    assert [times(box, agent, "MARK", "web/a.ts") for agent in ("copilot-cli", "claude")] == [1, 1]


@pytest.mark.parametrize(("host", "agent"), [("CLAUDE.md", "claude"), ("GEMINI.md", "gemini")])
@pytest.mark.parametrize("by_editor", [False, True])
def test_the_block_reaches_a_further_agent_and_copilot_has_it_once(box, host, agent, by_editor):
    before = box.write({**COPILOT, "AGENTS.md": SHARED, host: "Mine.\n"}).snapshot()
    box.ok("concise", "on")
    only_shared = box.snapshot()
    if by_editor:
        box.fix("concise-unreachable", "Add the block")
    else:
        box.ok("concise", "on", f"--file={host}")
    assert [times(box, one, TITLE) for one in ("copilot-cli", "copilot", agent)] == [1, 1, 1]
    box.check()
    if not by_editor:
        box.ok("concise", "off", f"--file={host}")
        assert box.snapshot() == only_shared
    box.ok("concise", "off")
    assert box.snapshot() == before


@pytest.mark.parametrize("flags", [(), ("--file=CLAUDE.md",)])
def test_equal_files_stay_equal_under_the_toggle(box, flags):
    before = box.write({**COPILOT, "AGENTS.md": SHARED, "CLAUDE.md": SHARED}).snapshot()
    box.ok("concise", "on", *flags)
    for agent in ("copilot-cli", "copilot", "claude"):
        assert (times(box, agent), times(box, agent, TITLE)) == (1, 1)
    box.check()
    box.ok("concise", "off", *flags)
    assert box.snapshot() == before
