"""Putting back what a file has lost since the last commit."""

import random

import pytest

from gitrepo import needs_git, repository
from token_budget.api.projects import open_project, write
from token_budget.api.since_head import Head, lost_in
from token_budget.edits.gate import checked
from token_budget.verify.account import finished

pytestmark = needs_git
TEXT = """# Shop

Prices are whole cents. Taxes are added last. Rounding goes down.

## Git

Never do these:

- Force-push to a shared branch.
- Amend a published commit.

| Branch | Purpose |
|---|---|
| main | Releases |
| next | Experiments |

## Tests

```sh
make unit
make browser
```

Wait 10 minutes for the canary.
"""


def lost(box):
    return lost_in(finished(Head(open_project(box.root)).working_out("CLAUDE.md")))


def restore(box, chosen=None):
    project = open_project(box.root)
    write(project, checked(project, Head(project).restore("CLAUDE.md", chosen)))
    return box.read("CLAUDE.md")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (" Taxes are added last.", ""),
        ("Prices are whole cents. ", ""),
        ("Prices are whole cents. Taxes are added last. Rounding goes down.\n\n", ""),
        ("- Force-push to a shared branch.\n", ""),
        ("- Amend a published commit.\n", ""),
        ("| main | Releases |\n", ""),
        (TEXT[TEXT.index("| Branch") : TEXT.index("## Tests")], ""),
        (TEXT[TEXT.index("## Git") : TEXT.index("## Tests")], ""),
        ("make browser\n", ""),
        ("make unit\n", ""),
        ("```sh\nmake unit\nmake browser\n```\n\n", ""),
        ("\nWait 10 minutes for the canary.\n", ""),
        ("10 minutes", "1 minute"),
        ("Never do these:", "Do these:"),
        (TEXT, ""),
    ],
)
def test_restoring_all_gives_the_old_text(box, old, new, newline):
    repository(box.write({"CLAUDE.md": TEXT.replace("\n", newline)}))
    after = TEXT.replace(old, new)
    box.write({"CLAUDE.md": after.replace("\n", newline)})
    assert restore(box) == TEXT.replace("\n", newline if after else "\n")


def test_one_item_comes_back_with_its_heading_and_its_lead_in(box):
    repository(box.write({"CLAUDE.md": TEXT})).write({"CLAUDE.md": "# Shop\n\nBe kind.\n"})
    [item] = [item for item in lost(box) if item["text"].startswith("Amend")]
    assert restore(box, [(item["line"], item["text"])]) == (
        "# Shop\n\nBe kind.\n\n## Git\n\nNever do these:\n\n- Amend a published commit.\n"
    )


def test_after_any_deletions_nothing_stays_lost(box):
    repository(box.write({"CLAUDE.md": TEXT}))
    for seed in range(25):
        chance = random.Random(seed)
        lines = [line for line in TEXT.split("\n") if not line.strip("`|-sh") or chance.random() < 0.6]
        if lost(box.write({"CLAUDE.md": "\n".join(lines) + "\nA new line.\n"})):
            assert "A new line." in restore(box)
            assert lost(box) == [], seed


def test_text_in_an_ignored_file_is_lost_until_git_may_commit_it(box):
    repository(box.write({"CLAUDE.md": TEXT, ".gitignore": ".claude/\n"}))
    rule = "Wait 10 minutes for the canary."
    project = open_project(box.write({"CLAUDE.md": TEXT.replace(rule, ""), ".claude/rules/a.md": rule}).root)
    assert [item["text"] for item in lost_in(finished(Head(project).working_out("CLAUDE.md")))] == [rule]
    box.write({".gitignore": ""})
    project.refresh()
    assert not lost_in(finished(Head(project).working_out("CLAUDE.md")))
