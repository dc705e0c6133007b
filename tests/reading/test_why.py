"""A user is told why a line is a step, or is none."""

import re

import pytest

from token_budget.api.hover import as_plain_text, hover
from token_budget.api.projects import open_project
from token_budget.model.steps import steps

COMMAND = ".claude/commands/go.md"
FILES = {
    COMMAND: "# Go\n\nRead `a.md`.\n\nSee `b.md`.\n\n## Later\n\nIf it fails, run /fix.\n",
    ".claude/commands/fix.md": "Fix it.",
    "a.md": "A.",
    "b.md": "B.",
}


def test_show_names_the_rule_of_each_path_and_name(box):
    found = [
        (one["line"], one["verb"], one["certainty"], one["rule"])
        for one in box.write(FILES).json("show", COMMAND, "--why")["why"]
    ]
    assert found == [
        (3, "read", "ordered", "verb-of-reading"),
        (5, None, "mention", "no-order"),
        (9, "call", "possible", "stated-condition"),
    ]
    assert "why" not in box.json("show", COMMAND)
    assert [one["line"] for one in box.json("show", COMMAND + "#Later", "--why")["why"]] == [9]
    assert "fix: possible call\n          Its sentence or its lead-in states a condition. [stated-condition]" in box.ok(
        "show", COMMAND, "--why"
    )


def test_the_hover_gives_the_reason(box):
    project = open_project(box.write(FILES).root)
    read, mention, call = (as_plain_text(hover(project, COMMAND, *at).markdown) for at in ((3, 7), (5, 6), (9, 19)))
    assert read.endswith("Read on demand. The path is the object of an order to read. (Rule: verb-of-reading)")
    assert "Not counted as a read. No order" in mention
    assert call.endswith("Run by some runs. Its sentence or its lead-in states a condition. (Rule: stated-condition)")


PLUGINS = {
    "one/.claude-plugin/plugin.json": '{"name": "one"}',
    "two/.claude-plugin/plugin.json": '{"name": "two"}',
    "one/agents/editor.md": "---\nname: editor\ndescription: Edits.\n---\n1. Launch the scout agent.\n",
    "one/agents/scout.md": "---\nname: scout\ndescription: Finds.\n---\nFind.\n",
    "two/agents/referee.md": "---\nname: referee\ndescription: Judges.\n---\nJudge.\n",
    "one/commands/pack.md": "Pack.",
    "one/commands/send.md": "Send.",
    "one/notes/a.md": "A.",
    "one/notes/b.md": "B.",
}
GO = "one/commands/go.md"


@pytest.mark.parametrize(
    ("text", "verdicts"),
    [
        ("Launch the referee agent.", ["mention only-a-role"]),
        ("Launch the two:referee agent.", ["ordered verb-of-running"]),
        ('```\nTask(subagent_type="referee")\n```', ["ordered tool-call"]),
        ("Launch the scout agent.", ["ordered verb-of-running"]),
        ("Next, launch the scout agent.", ["possible left-to-user"]),
        ("Run /go.", ["mention no-step-back"]),
        ("Run /clear.", ["ordered verb-of-running"]),
        ("Run the scout skill. Launch the pack agent.", []),
        ("Read `notes/{name}.md`.", ["possible one-of-a-pattern"]),
        ("If it fails, read `notes/{name}.md`.", ["possible stated-condition"]),
        ("If `notes/b.md` exists, read `notes/a.md`.", ["mention no-order", "ordered verb-of-reading"]),
        ("If `notes/c.md` exists, read `notes/a.md`.", ["mention no-order", "possible needed-file-missing"]),
        ("@${CLAUDE_PLUGIN_ROOT}/notes/a.md", ["certain sent-by-program"]),
    ],
)
def test_verdicts_that_need_the_project(box, text, verdicts):
    found = box.write({**PLUGINS, GO: text}).json("show", GO, "--why")["why"]
    assert [f"{one['certainty']} {one['rule']}" for one in found] == verdicts
    assert all(re.fullmatch(r"[A-Z].*[a-z]\.", one["reason"]) for one in found)


def test_a_subagent_seldom_starts_another(box):
    [found] = box.write(PLUGINS).json("show", "one/agents/editor.md", "--why")["why"]
    assert (found["certainty"], found["rule"]) == ("possible", "left-to-user")


def test_only_the_last_sure_call_is_a_hand_off(box):
    text = "Next, run /pack.\n\nNext, if it fails, run /send.\n\nNext, run /send.\n\nLaunch the scout agent."
    project = open_project(box.write({**PLUGINS, GO: text}).root)
    assert [step.handoff for step in steps(project, GO)] == [False, True, True, False]


def test_each_named_subagent_has_one_context_with_the_steps_of_its_briefs(box):
    scout, read = "**Agent:** `scout`\n\nLaunch it:\n- Read `notes/{}.md`\n\n", "Read `notes/a.md`.\n\n"
    text = (
        f"## One\n{scout.format('a')}## Two\n{read}Invoke @editor with:\n\n- {read}{read}## Three\n{scout.format('b')}"
    )
    project = open_project(box.write({**PLUGINS, GO: text}).root)
    assert [step.subagent for step in steps(project, GO)] == [1, 1, 0, 2, 2, 0, 1, 1]


@pytest.mark.parametrize(("filler", "is_run"), [("", True), ("Context. " * 50, False)])
def test_a_stub_carries_out_what_it_attaches(box, filler, is_run):
    box.write({COMMAND: f"@a.md\n\n{filler}", ".claude/commands/fix.md": "Fix it.", "a.md": "1. Run /fix"})
    assert box.json("timeline", "go")["run"]["commands"] == 1 + is_run


def test_a_router_counts_its_smallest_branch(box):
    ways = "".join(f"## {name}\n**When**: {name}\n**Read**: `{name}.md`\n" for name in "ab")
    items = box.write({COMMAND: ways, "a.md": "A long one, this.", "b.md": "Short"}).json("timeline", "go")["items"]
    assert [(item["path"], item["tokens"]) for item in items[2:]] == [("a.md", 0), ("b.md", 0), ("", 1)]


def test_a_package_names_its_files_by_their_installed_place(box):
    text = "Read `~/.claude/skills/one/notes/a.md` and `.claude/notes/b.md`. Read `~/.claude/CLAUDE.md`."
    reads = box.write({**PLUGINS, GO: text, "one/CLAUDE.md": "C."}).json("show", GO)["reads"]
    assert [read["path"] for read in reads] == ["one/notes/a.md", "one/notes/b.md", None]
