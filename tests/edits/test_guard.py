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
