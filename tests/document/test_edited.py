"""A document that takes over from its previous version knows just what a fresh one does."""

import random

import pytest

from token_budget.document import segment
from token_budget.document.document import Document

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
    return document.paths, document.accesses(), document.calls(bool), document.body_words, document.body_tokens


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


def test_typing_in_a_long_list_leaves_the_far_items_alone(monkeypatch):
    items = [f"- Read `part-{number}.md` now." for number in range(200)]
    document = Document("a.md", "\n".join(items))
    assert len(document.reads) == 200
    looked_at, access_at = [], segment.access_at
    monkeypatch.setattr(segment, "access_at", lambda prose, span: looked_at.append(span) or access_at(prose, span))
    items[100] = "- Never read `part-100.md` now."
    assert len(Document("a.md", "\n".join(items), previous=document).reads) == 199
    assert 0 < len(looked_at) < 10
