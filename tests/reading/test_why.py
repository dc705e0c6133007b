"""A user is told why a line is a step, or is none."""

from token_budget.api.hover import as_plain_text, hover
from token_budget.api.projects import open_project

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
