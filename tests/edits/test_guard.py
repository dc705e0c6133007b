"""When a guard is its author's to decide."""

import pytest

from sandbox import words


@pytest.mark.parametrize(
    ("head", "automatic"),
    [
        ("", True),
        ("<!--\nAmendments: 1.1 added the second principle.\n-->\n\n", False),
        ("---\nversion: 2\n---\n", False),
    ],
)
@pytest.mark.parametrize("generated", ["", "<!-- Generated file, do not edit -->\n"])
def test_a_read_may_be_there_for_what_an_import_loses(box, head, automatic, generated):
    box.write({"CLAUDE.md": "@constitution.md\n", "constitution.md": head + words(200)})
    box.write({".claude/commands/amend.md": f"{generated}Read `constitution.md`.\n\nList the amendments.\n"})
    items = [(item["kind"], item["automatic"]) for item in box.json("optimize")["items"] if "guard" in item["kind"]]
    assert items == [("guard-line" if generated else "guard", automatic)]


def test_a_plan_puts_the_guard_line_in_a_file_that_it_also_moves_text_from(box):
    box.write({"CLAUDE.md": f"@constitution.md\n\n## Pages (if one is styled)\n\n{words(200, 'page')}\n\n## End\n"})
    box.write({".claude/commands/a.md": "<!-- Generated file, do not edit -->\nRead `constitution.md`.\n"})
    items = box.write({"constitution.md": words(200)}).json("optimize")["items"]
    box.ok("optimize", "--only", ",".join(item["id"] for item in items if item["path"] == "CLAUDE.md"), "--write")
    assert ("constitution-guard" in box.read("CLAUDE.md"), "page0" in box.read("CLAUDE.md")) == (True, False)
