"""`check`, `timeline`, `context` and hover give one answer, on generated projects."""

import random
import re

import pytest

from sandbox import all_findings, words
from token_budget.api.hover import hover
from token_budget.api.projects import open_project
from token_budget.edits.guard.memory_line import GUARD_LINE

COMMANDS = {
    "plan": ".claude/commands/plan.md",
    "work": ".claude/skills/work/SKILL.md",
    "ship": ".claude/commands/ship.md",
    "tidy": ".claude/skills/tidy/SKILL.md",
}
FILES = ["constitution.md", "guide.md", "docs/style.md", "plan.md", "CLAUDE.md"]
READS = [
    "Read `{}`.",
    "Read `{}`.",
    "If the build fails, read `{}`.",
    "Read `{}` unless it is already in context.",
    "Re-read `{}`.",
    "Read the Naming section of `{}`.",
    "Follow @{} here.",
    "Rules: !`cat {}`",
    "```bash\ncat {}\n```",
    "Update `{}`.",
    "Start a subagent and have it do this:\n\n1. Read `{}`.",
]
CALLS = ["1. Run /{}", "1. Run /{}", "If it fails, run /{}.", "Next, run /{}.", "1. Run /clear\n2. Run /{}"]
MEMORY = ["@constitution.md", "@guide.md", "Read `docs/style.md`.", GUARD_LINE, "Be exact."]


def generate(box, seed, *, calls):
    chance = random.Random(seed)

    def text(templates, most):
        steps = (chance.choice(templates) for _ in range(chance.randint(0, most)))
        return "".join(
            step.format(chance.choice(list(COMMANDS) if step in CALLS else FILES)) + "\n\n" for step in steps
        )

    files = {path: words(chance.randint(3, 30), path[0]) + "\n\n" for path in [*FILES, *COMMANDS.values()]}
    files["CLAUDE.md"] += "\n\n".join(chance.sample(MEMORY, chance.randint(0, 2))) + "\n"
    files["guide.md"] += text(READS[:6], 2)
    for path in COMMANDS.values():
        files[path] += text(READS + CALLS * calls, 6)
    return box.write(files)


def steps_of(box, name):
    return box.json("timeline", name, "--limit", "9999")


@pytest.mark.parametrize("seed", range(60))
def test_check_reports_exactly_the_repeats_that_timelines_show(box, seed):
    generate(box, seed, calls=True)
    found = {
        (one["path"], one["line"]): one["message"] for one in box.findings() if one["rule"].startswith("duplicate")
    }
    shown = set()
    for name in COMMANDS:
        timeline = steps_of(box, name)
        repeats = [item for item in timeline["items"] if item["repeat"]]
        for item in repeats:
            shown.add(place := (item["from"]["path"], item["from"]["line"]))
            assert f" {item['size']:,} tokens" in found[place]
        assert timeline["run"]["repeated"] == sum(item["tokens"] for item in repeats)
        assert (
            timeline["run"]["tokens"] == sum(item["tokens"] for item in timeline["items"]) <= timeline["run"]["up_to"]
        )
    assert shown == found.keys()


@pytest.mark.parametrize("seed", range(30))
def test_no_run_repeats_or_costs_more_reads_after_the_fix(box, seed):
    def read_tokens(name):
        return sum(item["tokens"] > 0 for item in steps_of(box, name)["items"] if item["kind"] == "read")

    generate(box, seed, calls=True)
    before = {name: read_tokens(name) for name in COMMANDS}
    box.ok("check", "--fix")
    assert [one for one in box.findings() if one["rule"].startswith("duplicate")] == []
    assert all(steps_of(box, name)["run"]["repeated"] == 0 and read_tokens(name) <= before[name] for name in COMMANDS)


@pytest.mark.parametrize("seed", range(40))
def test_context_hover_and_timeline_give_a_command_the_same_costs(box, seed):
    project = open_project(generate(box, seed, calls=False).root)
    for name, path in COMMANDS.items():
        context, items = box.json("context", "--invoke", name), steps_of(box, name)["items"]
        costs, always_on = context["invoked"], context["items"][0]["tokens"]
        body = [item["kind"] for item in items].index("body")
        own = [items[body], *(item for item in items[body:] if item["from"])]
        assert items[0]["tokens"] == always_on
        assert costs["on_invocation"] + costs["on_demand"] == sum(item["tokens"] for item in own)
        shown = hover(project, path, 1, 0).markdown.replace(",", "")
        assert re.search(rf"of {always_on} in all\n.*On invocation.*: {costs['on_invocation']}\b", shown)
        assert f"On demand**: {costs['on_demand']} on every run" in shown or not costs["on_demand"]
        assert (f"up to {costs['on_demand_conditional']} more" in shown) == bool(costs["on_demand_conditional"])


def test_the_generated_projects_have_every_kind_of_load(box):
    kinds = set()
    for seed in range(12):
        generate(box, seed, calls=True)
        kinds |= {(item["certainty"], item["status"]) for name in COMMANDS for item in steps_of(box, name)["items"]}
    ordered = {("ordered", status) for status in (None, "repeat", "re-read", "skipped")}
    assert kinds >= {*ordered, ("certain", None), ("certain", "repeat"), ("possible", "conditional")}


def test_a_possible_load_is_never_the_earlier_one(box):
    box.write({"constitution.md": "Be exact.", COMMANDS["work"]: "Read `constitution.md`."})
    box.check({COMMANDS["plan"]: "If it fails, read `constitution.md`.\n\nNext, run /work."})
    run = steps_of(box, "plan")["run"]
    assert (run["repeated"], run["up_to"] - run["tokens"]) == (0, 3)


def test_the_guard_line_lowers_the_total(box):
    box.write({"constitution.md": words(300), COMMANDS["work"]: "Read `constitution.md`.", "CLAUDE.md": "Hi.\n"})
    before = steps_of(box.write({COMMANDS["plan"]: "Read `constitution.md`.\n\nNext, run /work."}), "plan")["run"]
    after = steps_of(box.write({"CLAUDE.md": f"Hi.\n\n{GUARD_LINE}\n"}), "plan")["run"]
    assert (before["repeated"], after["repeated"]) == (600, 0)
    assert after["tokens"] < before["tokens"] - 500


def test_a_chain_of_any_length_is_traced_whole(box):
    box.write({f".claude/commands/c{n}.md": f"1. Run /c{n + 1}\n2. Report." for n in range(1200)})
    run = box.json("timeline", "c0")["run"]
    assert (run["commands"], run["at_least"]) == (1200, False)


def test_subagents_that_multiply_are_cut_and_the_total_says_so(box):
    for n in range(30):
        box.write({f".claude/commands/c{n}.md": f"Start a subagent to run /c{n + 1}.\n\n" * 2})
    assert "≥" in box.ok("timeline", "c0", "--detail", "summary")


def test_what_is_remembered_grows_in_step_with_the_call_graph(box):
    def remembered(commands):
        chance = random.Random(1)
        for n in range(commands):
            calls = "".join(f"{step}. Run /c{chance.randrange(commands)}\n" for step in (1, 2, 3))
            box.write({f".claude/commands/c{n}.md": f"Read `constitution.md`.\n\n{calls}", "constitution.md": "Go."})
        project = open_project(box.root)
        all_findings(project)
        return sum(len(node.inputs) for node in project._nodes.values())

    assert remembered(200) < 5 * remembered(50)
