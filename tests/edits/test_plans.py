"""A plan is applied as it was decided, or refused with the item that is at fault."""

import json
import re

import pytest

from sandbox import words

SKILL, PLAN = ".claude/skills/a/SKILL.md", "plan.yml"
ALIASES = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
MERGES = "a0: &a0 {x: 1}\n" + "".join(f"a{n + 1}: &a{n + 1} {{<<: [{f'*a{n}, ' * 9}]}}\n" for n in range(30))


def planned(box, *cases):
    """The ids in a new plan, which has an item for each case."""
    parts = "".join(f"## If the {case} fails\n\n1. {words(90, case[:4])}\n2. {words(90)}\n\n" for case in cases)
    box.write({SKILL: f"# A\n\n{words(150)}\n\n{parts}## Finish\n\nReport.\n"}).ok("optimize", "--plan", PLAN)
    return re.findall(r"id: (\S+)", box.read(PLAN))


def edit(box, old, new):
    assert old in box.read(PLAN)
    box.write({PLAN: box.read(PLAN).replace(old, new)})


@pytest.mark.parametrize("spelling", ["🚀", json.dumps("🚀").strip('"')], ids=["as it is", "as two escapes"])
def test_a_condition_with_an_emoji(box, spelling):
    planned(box, "upload 🚀")
    edit(box, '🚀 fails"', f'{spelling} fails"')
    box.ok("optimize", "--apply", PLAN)
    assert "If the upload 🚀 fails, read" in box.read(SKILL)


@pytest.mark.parametrize(
    "field",
    [
        "when: 2026-13-45",
        "when: !!bool perhaps",
        r'when: "If \0 it fails"',
        r'when: "If \ud83d it fails"',
        f"to: {'a' * 300}.md",
        "paths: *a30",
        "paths: [[a]]",
    ],
    ids=lambda field: field[:20],
)
def test_a_bad_value_is_named_with_its_item(box, field):
    [item] = planned(box, "upload")
    box.write({PLAN: f"version: 1\n{ALIASES}items:\n- id: {item}\n  apply: true\n  {field}\n"})
    cause = f"item 1 has a bad key or value: {field.partition(':')[0]}. Its id is {item}."
    assert box.refused("optimize", "--apply", PLAN) == f"error: {PLAN}: {cause}\n"


def test_merges_of_merges_come_to_an_end(box):
    box.write({PLAN: f"version: 1\n{MERGES}items: []\n"})
    assert box.ok("optimize", "--apply", PLAN) == "Nothing to change.\n"


def test_a_refused_move_is_named_by_its_item(box):
    [item] = planned(box, "upload")
    edit(box, 'to: ""', "to: ../out.md")
    assert item in box.refused("optimize", "--apply", PLAN)


@pytest.mark.parametrize("flag", ["--plan", "--apply"])
def test_a_plan_whose_own_name_is_too_long(box, flag):
    assert "a" * 300 in box.refused("optimize", flag, "a" * 300)


def test_only_takes_one_item_of_a_plan_with_its_decision(box):
    first, _ = planned(box, "upload", "build")
    edit(box, 'fails"', 'fails twice"')
    assert len(box.json("optimize", "--apply", PLAN, "--only", first)["created"]) == 1
    assert box.read(SKILL).count("fails twice, read") == 1


def test_only_takes_no_item_that_the_plan_leaves(box):
    [item] = planned(box, "upload")
    edit(box, "apply: true", "apply: false")
    assert f"does not pick {item}" in box.refused("optimize", "--apply", PLAN, "--only", item)


@pytest.mark.parametrize(
    "change", [("apply: true", "apply: false"), ('to: ""', "to: a.md"), ("items:", "items: # Ask")]
)
def test_a_new_plan_replaces_only_one_that_nobody_edited(box, change):
    planned(box, "upload")
    edit(box, "\n", "\r\n")
    assert len(planned(box, "upload", "build")) == 2
    edit(box, *change)
    assert "decisions" in box.refused("optimize", "--plan", PLAN)


def test_a_plan_without_a_digest_is_replaced_if_it_says_the_same(box):
    planned(box, "upload")
    whole = box.read(PLAN)
    box.write({PLAN: whole.partition("# As written")[0]}).ok("optimize", "--plan", PLAN)
    assert box.read(PLAN) == whole
