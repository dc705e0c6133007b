"""A document that takes over from its previous version knows just what a fresh one does."""

import random

import pytest

from token_budget.document.document import Document
from token_budget.reading import uses
from token_budget.reading.uses import Uses

LINES = [
    *["", "", "", "## Steps", "Read these files:", "If it fails:", "**Route A**", "**Option B** is slower.", "Then go"],
    *[
        "- Read `a.md` first.",
        "- `b.md`",
        "  - `c.md`",
        "  - Run /plan now",
        "- Run /plan:",
        "- Some text",
        "1. Run /plan",
    ],
    *[
        "Read `d.md`",
        "and `e.md` too.",
        "    Read `f.md`.",
        "Use the plan skill.",
        "- When asked, do this",
        "- Skip this.",
    ],
    *[
        "Spawn a subagent to do the following.",
        "Skip it if it is already in context.",
        "| Read | `g.md` |",
        "```",
        "<!--",
    ],
    *[
        "-->",
        "Lee el archivo `h.md`.",
        "Read the constitution.",
        "- Otherwise read `a.md`.",
        "Use kit:plan, or `make-plan`",
    ],
]
TYPED = [
    " x",
    "y",
    ":",
    ".",
    "**",
    "- ",
    "  ",
    " if needed",
    " Read `z.md`.",
    " /plan",
    " already loaded",
    "\n",
    " not ",
]
TYPED += [" the following", " use a subagent", " Skip this step if small.", "#", "読む", "`", " again", " skill"]


def knowledge(document):
    read = Uses(document)
    return document.paths, read.of_paths(), read.of_names(bool), document.body_words, document.body_tokens


def edited(text, rolls):
    at = rolls.randint(0, len(text))
    at = text.find("\n", at) if rolls.random() < 0.5 and "\n" in text[at:] else at
    return text[:at] + rolls.choice([*TYPED, ""]) + text[at + rolls.choice([0, 0, 0, 1, 5]) :]


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edit(seed):
    rolls = random.Random(seed)
    for _ in range(10):
        lines = rolls.sample(LINES, 12)
        document = Document("a.md", "\n".join(rolls.choices(lines, k=30)))
        for _ in range(12):
            knowledge(document)
            before, document = document.text, Document("a.md", edited(document.text, rolls), previous=document)
            assert knowledge(document) == knowledge(Document("a.md", document.text)), (before, document.text)


def test_typing_in_one_section_leaves_the_others_alone(monkeypatch):
    sections = [f"## Step {number}\n\nRead `part-{number}.md` now.\n" for number in range(20)]
    document = Document("a.md", "".join(sections))
    Uses(document).of_paths()
    judged, judge = [], uses.judge
    monkeypatch.setattr(uses, "judge", lambda clause: judged.append(clause.written) or judge(clause))
    sections[10] = sections[10].replace("Read", "Never read")
    found = Uses(Document("a.md", "".join(sections), previous=document)).of_paths()
    assert ([step.written for _, step in found if not step.verb], judged) == (["part-10.md"], ["part-10.md"])
