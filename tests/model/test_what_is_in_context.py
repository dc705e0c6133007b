"""A file is in a context only if the agent has all of it, and is counted there once."""

import pytest

from sandbox import words
from token_budget.tokens import o200k

MEMORY = f"# Shop\n\n{words(40)}\n"
PAST_CODEX_LIMITS = "".join(f"Line {number} is about the stock.\n" for number in range(2000))
SCOUT = ".claude/agents/scout.md"
NOTES = {".claude/agent-memory/scout/MEMORY.md": words(50, "note")}


def skill(name, body, *keys):
    return "\n".join(["---", f"name: {name}", "description: Does it.", *keys, "---", body, ""])


@pytest.mark.parametrize(("memory", "repeats"), [(MEMORY, 1), (PAST_CODEX_LIMITS, 0)])
def test_reading_memory_that_was_cut_is_no_repeat(box, memory, repeats):
    box.write({"AGENTS.md": memory, ".agents/skills/audit/SKILL.md": skill("audit", "1. Read `AGENTS.md` first.")})
    assert len(box.findings("duplicate-load")) == repeats
    assert box.json("context", "--invoke", "audit")["invoked"]["on_demand"] == o200k.count(memory)


@pytest.mark.parametrize(("guide", "repeats"), [(MEMORY, 1), (PAST_CODEX_LIMITS, 0)])
def test_a_read_that_the_tool_cuts_is_not_the_earlier_load(box, guide, repeats):
    box.write({"guide.md": guide, ".agents/skills/ship/SKILL.md": skill("ship", "1. Read `guide.md`.")})
    box.write({".agents/skills/audit/SKILL.md": skill("audit", "1. Read `guide.md`.\n2. Run /ship")})
    assert len(box.findings("duplicate-load")) == repeats


@pytest.mark.parametrize(("agent", "has_memory"), [("Explore", False), ("Plan", False), ("general-purpose", True)])
def test_a_skill_that_is_forked_into_a_subagent_without_memory(box, agent, has_memory):
    survey = skill("survey", "1. Read `CLAUDE.md`.", "context: fork", f"agent: {agent}")
    box.write({"CLAUDE.md": MEMORY, ".claude/skills/survey/SKILL.md": survey})
    assert bool(box.findings("duplicate-load")) == has_memory
    parent, forked = (item["tokens"] for item in box.json("timeline", "survey")["items"] if item["kind"] == "always-on")
    assert parent - forked == (0 if has_memory else o200k.count(MEMORY))


@pytest.mark.parametrize(
    ("start", "repeats"),
    [
        ("Launch an Explore subagent and have it do this:", 0),
        ('Use the Task tool with `subagent_type: "Plan"` and have it do this:', 0),
        ("Plan the work. Launch a subagent and have it do this:", 1),
    ],
)
def test_a_step_that_starts_a_subagent_without_memory(box, start, repeats):
    box.write({"CLAUDE.md": MEMORY, ".claude/commands/survey.md": f"{start}\n\n1. Read `CLAUDE.md`.\n"})
    assert len(box.findings("duplicate-load")) == repeats


def test_a_subagent_of_the_project_replaces_its_namesake_and_has_memory(box):
    survey = skill("survey", "1. Read `CLAUDE.md`.", "context: fork", "agent: Explore")
    box.write({"CLAUDE.md": MEMORY, ".claude/skills/survey/SKILL.md": survey})
    assert box.write({".claude/agents/Explore.md": skill("Explore", "Look.")}).findings("duplicate-load")


def test_memory_that_lists_the_guides_of_folders_repeats_nothing(box):
    box.check(
        {
            "AGENTS.md": "Also, always read the guide of a folder:\n\n- [lib/AGENTS.md](lib/AGENTS.md)\n",
            "lib/AGENTS.md": MEMORY,
            "lib/net/AGENTS.md": "Close each socket.",
            "lib/.agents/skills/use/SKILL.md": skill("use", "1. Read «duplicate-load|`lib/AGENTS.md`»."),
        }
    )


def sent_on_invoking(box, name):
    items = box.json("context", "--invoke", name, "--agent", "claude", "--detail", "standard")["items"]
    return [(item["cost"], item["path"]) for item in items if item["cost"] != "always_on"]


def test_a_file_that_a_shipped_command_attaches_is_not_also_a_read(box):
    box.write({"commands/plan.md": skill("plan", "@~/.claude/kit/steps.md\n\nRead `kit/style.md`.")})
    box.write({"kit/steps.md": words(30), "kit/style.md": words(20, "style")})
    assert sent_on_invoking(box, "plan") == [
        ("on_invocation", "commands/plan.md"),
        ("on_invocation", "kit/steps.md"),
        ("on_demand", "kit/style.md"),
    ]


@pytest.mark.parametrize(("key", "gets"), [("memory: project", [*NOTES]), ("memory: user", []), ("model: any", [])])
def test_a_subagent_gets_its_own_memory(box, key, gets):
    box.write({SCOUT: skill("scout", "Look.", key), **NOTES})
    assert sent_on_invoking(box, "scout") == [("on_invocation", path) for path in (SCOUT, *gets)]
    box.write({".claude/commands/go.md": "1. Launch the `scout` agent.\n2. Report.\n"})
    assert [item["path"] for item in box.json("timeline", "go")["items"] if item["kind"] == "read"] == gets


def test_a_subagent_does_not_preload_a_skill_that_is_hidden_from_models(box):
    box.write({SCOUT: skill("scout", "Look.", "skills: [open, shut]"), ".claude/skills/open/SKILL.md": "Open."})
    box.write({".claude/skills/shut/SKILL.md": skill("shut", "Shut.", "disable-model-invocation: true")})
    assert [path for _, path in sent_on_invoking(box, "scout")] == [SCOUT, ".claude/skills/open/SKILL.md"]
