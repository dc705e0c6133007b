"""The examples in the table of rules, and more of them in `examples.txt`."""

from pathlib import Path

import pytest

from token_budget.document.document import Document
from token_budget.reading.rules import RULES
from token_budget.reading.uses import Uses

NAMES = {"pack", "send-off", "link-scout", "scout", "kit:pack", "clear"}
FLAGS = ("guarded", "deliberate", "partial", "never_repeats", "is_carried_out", "helps_caller", "handoff", "subagent")


def steps(text, file="command"):
    uses = Uses(Document("a.md", text), file)
    return [step for _, step in sorted([*uses.of_paths(), *uses.of_names(NAMES.__contains__)])]


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_decides_its_yes_and_not_its_no(rule):
    file = "memory" if "memory" in rule.name else "command"
    [yes, *_], [no, *_] = steps(rule.yes, file), steps(rule.no, file)
    assert (yes.rule, rule.gives in (yes.verb, yes.certainty) or rule.gives == "write") == (rule.name, True)
    assert no.rule != rule.name
    assert rule.reason.endswith(".")
    assert "\n" not in rule.reason


def examples():
    """Each line is a text, " ⇒ ", and the verdicts on it. "⏎" ends a line of the text."""
    lines = Path(__file__).with_name("examples.txt").read_text("utf-8").splitlines()
    return [line.split(" ⇒ ") for line in lines if line and not line.startswith("//")]


def described(step):
    """Only what is not the default: "read" is an ordered read in prose."""
    marks = [step.form] * (step.form != "prose") + [flag for flag in FLAGS if getattr(step, flag)]
    if step.certainty == "ordered":
        return " ".join([step.verb, *marks])
    return " ".join([f"{step.verb}?" if step.verb else "no", step.rule, *marks])


@pytest.mark.parametrize(("text", "verdicts"), examples())
def test_an_example(text, verdicts):
    file, _, text = text.rpartition("» ")
    assert ", ".join(map(described, steps(text.replace("⏎", "\n"), file or "command"))) == verdicts.replace(
        "nothing", ""
    )


@pytest.mark.parametrize(
    ("spelling", "texts"),
    [
        ("command", ["/scout", "$scout", "the scout skill", "`scout` command", "Skill(scout)"]),
        ("subagent", ["the scout agent", "@scout", "Task scout(", 'subagent_type="scout"', "**link-scout**"]),
        ("either", ["`link-scout`", "kit:pack", "Use link-scout", "Invoke link-scout", "Launch `scout`"]),
    ],
)
def test_how_a_name_is_written_says_what_it_can_stand_for(spelling, texts):
    assert [step.spelling for text in texts for step in steps(text)] == [spelling] * len(texts)
