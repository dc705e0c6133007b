from textwrap import indent

import pytest

from sandbox import words

SKILL = ".claude/skills/a/SKILL.md"
PARTS = {
    "Steps": words(300, "step"),
    "Rollback (if the deploy fails)": words(200, "undo"),
    "Report template": f"```markdown\n{words(200, 'form')}\n```",
}


@pytest.fixture
def box(box):
    return box.write({SKILL: "# A\n\n" + "".join(f"## {title}\n\n{text}\n\n" for title, text in PARTS.items())})


def slim(box, limit, *flags):
    return box.json("slim", SKILL, "--set", f"limits.body_words={limit}", *flags)


@pytest.mark.parametrize(("limit", "moved"), [(800, 0), (600, 1), (400, 1)])
def test_only_what_has_a_condition_moves(box, limit, moved):
    [file] = slim(box, limit)["files"]
    assert [move["title"] for move in file["moves"]] == list(PARTS)[1 : 1 + moved]
    assert ("only --target" in (file["reason"] or "")) == (limit == 400)


def test_without_write_it_is_a_diff(box):
    before = box.snapshot()
    assert "+++ b/.claude/skills/a/references/rollback.md" in box.ok("slim", "--set", "limits.body_words=600")
    assert box.snapshot() == before


def test_a_target_moves_procedure_and_a_second_run_changes_nothing(box):
    [file] = slim(box, 1500, "--target", "80", "--write")["files"]
    assert len(file["moves"]) == 3
    done = box.snapshot()
    assert all(text.encode() in b"".join(filter(None, done.values())) for text in PARTS.values())
    slim(box, 1500, "--target", "80", "--write")
    assert box.snapshot() == done


def test_the_figures_are_those_of_the_result(box):
    total = slim(box, 400, "--write")["total"]
    costs = box.json("context", "--invoke", "a")["invoked"]
    assert total["after"]["tokens"] == costs["on_invocation"]
    assert total["every_run"]["tokens"] == costs["on_invocation"] + costs["on_demand"]
    assert total["worst_case"]["tokens"] == total["every_run"]["tokens"] + costs["on_demand_conditional"]
    assert total["worst_case"]["tokens"] > total["before"]["tokens"] > total["every_run"]["tokens"]


def test_others_make_up_for_a_file_that_cannot_shrink(box):
    box.write({".claude/commands/b.md": f"$ARGUMENTS {words(300)}"})
    answer = box.json("slim", SKILL, ".claude/commands/b.md", "--target", "50")
    assert (answer["target_met"], answer["changed"]) == (True, [SKILL])


def test_a_conditional_item_of_a_list(box):
    detail = indent("\n".join(f"- {words(20, stem)}" for stem in "abcdef"), "   ")
    box.write({SKILL: f"1. Start.\n2. If the build fails:\n{detail}\n3. Finish.\n"})
    slim(box, 50, "--write")
    assert box.read(SKILL).endswith("has the steps.\n3. Finish.\n")
    assert box.json("show", SKILL)["reads"][0]["conditional"]


def test_a_target_with_no_file_named_is_met_once(box):
    box.write({".claude/commands/b.md": f"# B\n\n## One\n\n{words(800)}\n\n## Two\n\n{words(800, 'b')}\n"})
    flags = ("--target", "50", "--set", "limits.body_words=600", "--write")
    assert box.json("slim", *flags)["changed"]
    assert box.json("slim", *flags)["changed"] == []


def test_a_body_is_not_shredded_for_a_target(box):
    steps = "".join(
        f"## Step {n}\n\nUse $ARGUMENTS.\n\nFor example:\n\n```json\n{words(60)}\n```\n\n" for n in range(60)
    )
    answer = box.write({SKILL: steps}).json("slim", SKILL, "--target", "50")
    assert (answer["created"], answer["target_met"]) == ([], False)


def test_of_options_every_run_reads_the_smallest(box):
    options = "".join(
        f"### Option {name}\n\n{words(size, name)}\n\n" for name, size in {"A": 150, "B": 300, "C": 450}.items()
    )
    box.write({SKILL: f"# A\n\n## Start\n\n{words(200)}\n\n## Pick a form\n\n{options}"})
    assert [move["every_run"] for move in slim(box, 100)["files"][0]["moves"]] == [True, False, False]
