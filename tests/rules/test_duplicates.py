import hashlib
import json

import pytest

from sandbox import words

CONSTITUTION = {"constitution.md": "Tests come first.\n"}


@pytest.fixture
def box(box):
    """Every case also shows that `--fix` removes its findings in one run."""
    yield box.write(CONSTITUTION)
    if any(rule.startswith("duplicate") for rule, _, _ in box.marks):
        box.ok("check", "--fix")
        fixed = box.snapshot()
        assert not [found for found in box.findings() if found["rule"].startswith("duplicate")]
        box.ok("check", "--fix")
        assert box.snapshot() == fixed


def test_twice_in_one_file(box):
    [message] = box.check("""
        === .claude/commands/plan.md
        Read `constitution.md`.

        Read «duplicate-constitution|`constitution.md`», then plan.
    """)
    assert "line 1 reads it" in message
    assert "wastes 4 tokens" in message


def test_memory_imports_it_already(box):
    box.check("""
        === CLAUDE.md
        @constitution.md
        === .claude/commands/plan.md
        Read «duplicate-constitution|`constitution.md`», then plan.
        === .claude/commands/work.md
        Follow «duplicate-constitution|@constitution.md» here.
    """)


@pytest.mark.parametrize(
    "link", ["---\nhandoffs:\n  - agent: work\n---\n{}", "{}\n\nNext, run /work.", "{}\n\n1. Run /work\n2. Report."]
)
def test_along_a_run(box, link):
    box.write({".claude/commands/plan.md": link.format("Read `constitution.md`.")})
    [message] = box.check({".claude/commands/work.md": "Read «duplicate-constitution|`constitution.md`»."})
    assert "plan → work" in message


@pytest.mark.parametrize(
    "link",
    [
        "Run /work first.",
        "Related: /work",
        "1. Run /clear\n2. Run /work",
        "Start a subagent to run /work.",
        "Update `constitution.md`.\n\nNext, run /work.",
    ],
)
def test_no_shared_context(box, link):
    box.write({".claude/commands/plan.md": f"Read `constitution.md`.\n\n{link}"})
    box.check({".claude/commands/work.md": "Read `constitution.md`."})


def test_a_forked_skill_has_its_own_context(box):
    box.write({".claude/commands/plan.md": "Read `constitution.md`.\n\nNext, run /work."})
    box.check({".claude/skills/work/SKILL.md": "---\ncontext: fork\n---\nRead `constitution.md`."})


def test_choices_are_alternatives(box):
    box.write({f".claude/commands/{name}.md": "Read `constitution.md`." for name in ("fix", "feature")})
    box.check({".claude/commands/go.md": "Run /fix or /feature."})


@pytest.mark.parametrize(
    "second",
    [
        "Re-read `constitution.md`.",
        "Read `constitution.md` and append the new rule to it.",
        "Read `constitution.md` unless it is already in context.",
        "<!-- token-budget: ignore duplicate-constitution -->\nRead `constitution.md`.",
        "Read `constitution.md`.\n\n<!-- token-budget: ignore-file duplicate-constitution -->",
    ],
)
def test_a_second_read_that_is_meant(box, second):
    box.check({"CLAUDE.md": "@constitution.md", ".claude/commands/plan.md": second})


def test_a_pipeline_from_the_settings(box):
    box.check("""
        === token-budget-config.yml
        constitution: charter.md
        pipelines: {release: [plan, ship]}
        === charter.md
        Be kind.
        === .claude/commands/plan.md
        Read `charter.md`.
        === .claude/commands/ship.md
        Read «duplicate-constitution|`charter.md`» if it exists.
    """)


def test_another_standing_file_but_no_artifact(box):
    box.check("""
        === style.md
        Short lines.
        === plan.md
        === .claude/commands/design.md
        Read `style.md`, `plan.md`, `missing.md` and `<feature>/notes.md`.

        Next, run /work.
        === .claude/commands/work.md
        Read «duplicate-load|`style.md`», `plan.md`, `missing.md` and `<feature>/notes.md`.
    """)


@pytest.mark.parametrize(
    "text",
    [
        "Load only what the request needs:\n\n- **check**: load `gate.md`\n- **plan**: load `gate.md`, then plan",
        "### For a quick set-up:\nRead `gate.md`.\n\n### For a full set-up:\nRead `gate.md`.",
        "1. **Validate** (when asked). Load `gate.md`.\n\n## Audit\n\nLoad `gate.md`.",
        "Need a check? Read `gate.md`.\n\n## Audit\n\nRead `gate.md`.",
    ],
)
def test_reads_in_different_branches(box, text):
    box.check({"gate.md": "Check it.", ".claude/commands/work.md": text})


def test_guard_takes_one_file_of_a_line_and_the_chains_first_read(box):
    box.write("""
        === other.md
        === .claude/commands/plan.md
        Read `constitution.md`. Next, run /work.
        === .claude/commands/work.md
        Read `constitution.md` and `other.md`.
    """)
    before = box.snapshot()
    assert "+Read `constitution.md` (skip" in box.ok("check", "--diff")
    assert box.snapshot() == before
    box.ok("check", "--fix")
    guards = [
        [read["guarded"] for read in box.json("show", f".claude/commands/{name}.md")["reads"]]
        for name in ("plan", "work")
    ]
    assert guards == [[True], [True, False]]


def generated_speckit(box):
    text = "Load `/memory/constitution.md`.\n"
    files = {f".claude/skills/speckit-{name}/SKILL.md": text for name in ("specify", "plan", "tasks")}
    hashes = dict.fromkeys(files, hashlib.sha256(text.encode()).hexdigest())
    box.write({**files, ".specify/integrations/claude.manifest.json": json.dumps({"files": hashes})})
    box.write({".specify/memory/constitution.md": "Tests come first.\n"})
    return files


def test_generated_files_are_fixed_only_when_named(box):
    _, plan, tasks = generated_speckit(box)
    before = box.snapshot()
    assert all("Spec Kit generates" in found["related"][-1]["message"] for found in box.findings())
    printed = box.ok("check")
    assert (printed.count("Spec Kit"), printed.count("--guard-line"), printed.count("Guard this")) == (1, 1, 0)
    box.ok("check", "--fix")
    assert (box.snapshot(), box.places("duplicate-constitution")) == (before, [f"{plan}:1", f"{tasks}:1"])
    box.ok("check", "--fix", plan)
    assert box.places("duplicate-constitution") == [f"{tasks}:1"]


def test_one_line_in_memory_guards_generated_files(box):
    files = generated_speckit(box)
    assert "one line in CLAUDE.md" in box.fix("duplicate-constitution")
    assert box.findings() == []
    assert all(box.read(path) == text for path, text in files.items())


def test_repeated_text_in_one_run_is_one_finding_and_can_be_shared(box):
    passage = words(80)
    box.write({".claude/commands/plan.md": f"# Plan\n\n{passage}\n\nNext, run /work.\n"})
    box.write({".claude/commands/work.md": f"# Work\n\n«repeated-text|{passage}»\n\nNext, run /ship.\n"})
    [message] = box.check({".claude/commands/ship.md": f"# Ship\n\n{passage}\n"})
    assert "2 repeats waste 320 tokens" in message
    box.fix("repeated-text")
    assert sum(passage.encode() in data for data in box.snapshot().values() if data) == 1


@pytest.mark.parametrize("changed", ["word0", "word40", "word79"])
def test_nearly_the_same_passage_counts(box, changed):
    box.check({"AGENTS.md": f"{words(80)}\n\n## Again\n\n«repeated-text|{words(80).replace(changed, 'other')}»\n"})


def test_short_passages_and_separate_contexts_are_no_repeat(box):
    box.write({f".claude/commands/{name}.md": words(80) for name in ("one", "two")})
    box.check({"CLAUDE.md": f"{words(20, 'a')}\n\n## Again\n\n{words(20, 'a')}\n"})


def test_a_template_for_other_projects_repeats_nothing_of_ours(box):
    memory = f"Always read `constitution.md` first.\n\n{words(120)}\n"
    box.write({"CLAUDE.md": memory, "templates/new/CLAUDE.md": memory, "templates/new/.claude/commands/go.md": "Go."})
    assert box.findings() == []


def test_numbered_cases_may_say_the_same(box):
    cases = "".join(f"## Case {number}: a fault\n\n{words(120)}\n\nEnd {number}.\n\n" for number in (1, 2))
    assert box.write({".claude/commands/go.md": cases}).findings() == []


def test_a_passage_that_another_tool_maintains_is_left_alone(box):
    block = f"<!-- kit:start -->\n\n{words(120)}\n\n<!-- kit:end -->\n"
    assert box.write({"CLAUDE.md": f"{words(120)}\n", ".claude/commands/go.md": block}).findings() == []


@pytest.mark.parametrize(("size", "count"), [(60, 0), (150, 1)])
def test_a_small_repeat_in_generated_files_is_not_worth_a_finding(box, size, count):
    files = {"opsx/a": f"{words(size)}\n\nNext, run /opsx:b.\n", "opsx/b": f"{words(size)}\n"}
    box.write({f".claude/commands/{name}.md": text for name, text in files.items()})
    assert len(box.findings("repeated-text")) == 1
    assert len(box.write({"openspec/config.yaml": ""}).findings("repeated-text")) == count
