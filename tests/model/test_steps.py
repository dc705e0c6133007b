"""Which words make a step that every run takes, which make a possible one, and which make none."""

import pytest

from sandbox import words

LAW = {"constitution.md": "Tests come first.\n"}
READ = "Read `constitution.md`.\n"


def skill(name, body="Do it.\n", header=""):
    return {f".claude/skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: Does it.\n{header}---\n{body}"}


def loads(box, body, files=None):
    """What a run of `lead` loads, by name, with each load's certainty."""
    box.write({**skill("lead", body), **skill("pack"), **skill("send-off"), "docs/a.md": "A.", "docs/b.md": "B."})
    items = box.write(files or {}).json("timeline", "lead", "--limit", "99")["items"]
    return {item["name"]: item["certainty"] for item in items[2:]}


@pytest.mark.parametrize(
    "body",
    [
        "At the end, invoke the pack skill.",
        "Invoke `pack` with the result.",
        "## Wrap up\n\n- **REQUIRED:** Use the **pack** skill.",
        "1. Invoke the `pack` skill, passing the branch if one was named.",
        "1. Invoke the built-in `pack` skill.",
        "1. Run /pack with the version, or with `latest` when there is none.",
        "**Owner:** whoever asked. | **Next:** `/pack <id>`",
        "Use your Skill tool to engage the `pack` skill.",
        "## Step 1\n\nApply the **pack** skill:",
        "Run the archive pass (`/pack`) — it is quick if nothing changed.",
        '## Phase 2\n\n```js\nSkill("pack")\n```',
        "## Gate 1\n\n**Skill:** pack",
        "| # | Action |\n|---|---|\n| 1 | Invoke the **pack** skill |",
        "1. Run `/pack` first.",
        "1. use Dispatch() to call /pack",
        "## Step 2\n\nUse the `pack` skill.",
        "Run the next command:\n\n```\n/pack\n```",
    ],
)
def test_a_call_that_every_run_makes(box, body):
    assert loads(box, body) == {"pack": "ordered"}


def test_a_call_by_plugin_and_name(box):
    box.write({"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/skills/wrap/SKILL.md": "Wrap."})
    box.write({"kit/commands/go.md": "Invoke kit:wrap and follow it."})
    assert box.json("timeline", "go")["run"]["commands"] == 2


@pytest.mark.parametrize(
    "body",
    [
        "In some editors, type `/pack` or `/send-off` with a dollar sign.",
        "On other hosts, use `/pack`, `/send-off`, and the rest.",
        "## Fault: no archive\n\nRun /pack.\n\n## Fault: no receipt\n\nRun /send-off.",
        "## Troubleshooting\n\n### The archive is empty\n\nRun /pack.",
        "## Next steps\n\n1. Run /pack\n2. Run /send-off",
        "## Related\n\n1. Run /pack",
        "## Archives\n\nUse the `pack` skill.",
        "Stale archive: run /pack.",
        "If it is stale, stop. Run /pack.",
        "Run /pack if an archive exists.",
        "Run /pack before every release.",
        "Use the `pack` skill's template.",
        "Use `send-off` with `--json`.",
        '```js\nif (stale) {\n  Skill("pack")\n}\n```',
        "**Route B**\n\nTag it.\n\nRun /pack.",
        "For each archive:\n\n1. Run /pack",
        '```js\nSkill("pack")\nSkill("send-off")\n```',
        "1. Use send-off naming rules.",
        "## Step 2: Act based on the need\n\nRun /pack.",
        "Do not edit it, run /pack, or stop.",
        "**B) A new archive**\n\nRun /pack.",
        "> 1. Run /pack",
        "```\nDone. Run /pack to finish.\n```",
        "The bot will check the tag and run /pack.",
    ],
)
def test_a_note_a_remedy_or_a_menu_is_no_step(box, body):
    assert loads(box, body) == {}


def test_a_numbered_step_with_an_exception_is_shown_and_not_counted(box):
    found = loads(box, "1. Run /pack unless nothing changed.\n2. Run /send-off.")
    assert found == {"pack": "possible", "send-off": "ordered"}


@pytest.mark.parametrize(
    ("body", "certainty"),
    [
        ("Before you start, you must read `docs/a.md`.", "ordered"),
        ("1. Read `docs/a.md`, then decide when to stop.", "ordered"),
        ("If `docs/a.md` exists, read it.", "ordered"),
        ("1. Follow the steps in `docs/a.md`.", "ordered"),
        ("Read these first:\n\n| File | Why |\n|---|---|\n| `docs/a.md` | limits |", "ordered"),
        ("Read what you need:\n\n| Task | File |\n|---|---|\n| Packing | `docs/a.md` |", "possible"),
        ("Read `docs/a.md` or `docs/c.md`.", "possible"),
        ("Read `docs/a.md`. Do not read it for small fixes.", "possible"),
        ("Load the task-specific notes:\n\n- Pack: `docs/a.md`\n- Send: `docs/c.md`", "possible"),
        ("Read `docs/a.md`.\n\nSkip this phase for a new project.", "possible"),
        ("| # | Action |\n|---|---|\n| 1 | Read `docs/a.md` |", "ordered"),
        ("A part of `docs/a.md`. Read this file last.", None),
        ("Read [the short form](docs/a.md) or [the long form](docs/c.md).", "possible"),
        ("## Step 2 (batch only)\n\nRead `docs/a.md`.", "possible"),
        ("To change the format, read `docs/a.md`.", "possible"),
        ("As a rule, people also read `docs/a.md`.", "possible"),
        ("## If the build fails\n\n### Logs\n\nRead `docs/a.md`.", "possible"),
        ("```\nSmall change?\n└─ Read docs/a.md\n```", "possible"),
        ("The helper gets a note to read `docs/a.md`.", None),
        ('Write pointers plainly (as in "read `docs/a.md`").', None),
        ("Bad: read `docs/a.md` at the end.", None),
        ("Read each repo's `docs/a.md`.", None),
    ],
)
def test_how_sure_a_read_is(box, body, certainty):
    assert loads(box, body).get("docs/a.md") == certainty


def test_a_router_may_read_each_file_of_its_pattern(box):
    flows = {f".claude/skills/lead/ways/{name}.md": "«duplicate-constitution|Read `constitution.md`.»" for name in "ab"}
    box.check({**LAW, **flows, **skill("lead", READ + "\nRead `ways/<way>.md` and follow it.")})
    assert box.json("context", "--invoke", "lead")["invoked"]["on_demand_conditional"] > 0


def test_a_pattern_outside_the_instructions_picks_nothing(box):
    assert loads(box, "Read `docs/{name}.md`.") == {}


def test_a_shared_procedure_is_carried_out_by_each_command(box):
    start = "Follow the steps in `.claude/start.md`.\n"
    box.check(
        {
            **LAW,
            ".claude/start.md": "«duplicate-constitution|Read `constitution.md`.»",
            **skill("one", start + "\nNext, run /two."),
            **skill("two", start),
        }
    )


@pytest.mark.parametrize(("order", "runs"), [("Read `docs/a.md`.", False), ("Read `docs/a.md` and follow it.", True)])
def test_a_manual_that_is_only_read_runs_no_command(box, order, runs):
    assert ("pack" in loads(box, order, {"docs/a.md": "1. Run /pack"})) == runs


@pytest.mark.parametrize(
    ("text", "is_waste"),
    [
        ("Read `constitution.md`.\n\n## Later\n\nIf a rule changed, update `constitution.md`.", True),
        ("Read `constitution.md`.\n\n## Later\n\nUpdate `constitution.md`.", False),
    ],
)
def test_a_rare_write_far_below_does_not_excuse_a_read(box, text, is_waste):
    box.write({**LAW, "CLAUDE.md": "@constitution.md", **skill("lead", text)})
    assert bool(box.findings("duplicate-constitution")) == is_waste


def test_a_read_in_order_to_edit_is_no_earlier_load(box):
    recipe = "Read `constitution.md` and remove the rule.\n\nNext, run /two."
    box.check({**LAW, **skill("one", recipe), **skill("two", READ)})


def test_an_always_on_file_is_reported_once_in_a_command(box):
    body = "## Step 1: Read CLAUDE.md\n\n«duplicate-load|Read `CLAUDE.md`.»\n\n## Checks\n\n- Read `CLAUDE.md`\n"
    box.check({"CLAUDE.md": words(20), **skill("lead", body)})


def test_an_import_is_no_read_for_an_agent_that_has_the_file_anyway(box):
    box.check({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": words(20), ".cursor/commands/go.md": "Go."})


def test_a_reading_list_in_memory_is_in_every_session(box):
    memory = "Al empezar hay que leer estos archivos, sin excepción alguna.\n\n- `docs/a.md`\n"
    box.check({"CLAUDE.md": memory, "docs/a.md": words(50), **skill("lead", "«duplicate-load|Lee `docs/a.md`.»")})
    size = box.json("count", "docs/a.md")["files"][0]["tokens"]
    assert f"then reads {size}" in box.ok("context")


def test_memory_that_has_a_subagent_read_a_file_reads_nothing_at_the_start(box):
    box.check({"CLAUDE.md": "Start a subagent to read `docs/a.md`.", "docs/a.md": "A.", **skill("lead")})
    assert box.json("context")["items"][0]["read_at_start"] == 0


@pytest.mark.parametrize(("folder", "inherits"), [(".agents", True), (".claude", False)])
def test_only_codexs_subagents_inherit_the_context(box, folder, inherits):
    head = "---\nname: {}\ndescription: Does it.\n---\n"
    box.write({**LAW, f"{folder}/skills/two/SKILL.md": head.format("two") + READ})
    box.write({f"{folder}/skills/one/SKILL.md": head.format("one") + READ + "\nStart a subagent to run /two."})
    assert bool(box.findings("duplicate-constitution")) == inherits
    assert box.json("timeline", "one")["run"]["contexts"] == 2


@pytest.mark.parametrize("home", [".claude/commands/speckit.{}.md", ".qwen/commands/speckit.{}.md"])
def test_spec_kits_run_ends_in_converge_and_has_its_templates(box, home):
    box.write({home.format(name): READ + "Fill in the template." for name in ("plan", "converge")})
    box.write({**LAW, ".specify/templates/plan-template.md": "# Plan"})
    names = [item["name"] for item in box.json("timeline", "speckit")["items"]]
    assert names[3:5] == [".specify/templates/plan-template.md", "speckit.converge"]
    assert box.places("duplicate-constitution") == [home.format("converge") + ":1"]


@pytest.mark.parametrize(
    ("first", "body", "is_phase"),
    [("Run /one", "Work.", True), ("Load the `one` skill", "Work.", False), ("Run /one", "Ask the user why.", False)],
)
def test_know_how_and_questions_are_not_isolated(box, first, body, is_phase):
    box.write({**skill("lead", f"1. {first}\n2. Run /two"), **skill("one", body + words(300)), **skill("two")})
    assert bool(box.findings("unisolated-phase", "--set", "limits.run_tokens=100")) == is_phase


@pytest.mark.parametrize(("order", "count"), [("before editing the site", 0), ("for style", 0), ("before starting", 2)])
def test_memory_that_points_to_a_file_does_not_have_it_read_at_the_start(box, order, count):
    box.write({"CLAUDE.md": f"Read `docs/a.md` {order}.", "docs/a.md": "A."})
    assert box.json("context")["items"][0]["read_at_start"] == count


def test_a_step_that_relies_on_a_bundled_reference_reads_it(box):
    form = ".claude/skills/lead/references/form.md"
    assert loads(box, "1. Write the note using `references/form.md`.", {form: "Form."}) == {form: "ordered"}


def test_a_command_may_start_the_skill_of_its_own_name(box):
    box.write({**skill("pack"), ".claude/commands/pack.md": "Invoke the `pack` skill."})
    assert box.json("timeline", ".claude/commands/pack.md")["run"]["commands"] == 2


@pytest.mark.parametrize(("title", "count"), [("Decisions", 0), ("In every session", 2)])
def test_a_read_under_a_topic_of_the_memory_is_for_that_topic(box, title, count):
    box.write({"CLAUDE.md": f"# Ours\n\n## {title}\n\nRead `docs/a.md`.", "docs/a.md": "A."})
    assert box.json("context")["items"][0]["read_at_start"] == count


def test_a_command_that_is_only_named_as_a_choice_repeats_no_guide(box):
    read = "Read `docs/a.md`.\n"
    box.check({"docs/a.md": words(50), **skill("one", read + "\nUse /two for large ones."), **skill("two", read)})


@pytest.mark.parametrize(
    "body",
    [
        "1. For each ticket where the state is open, invoke /pack.",
        "For tickets that remain open, draft a note. Then run /pack.",
        "It works by:\n\n1. Measuring the parcel\n2. Wrapping it via `/pack`",
    ],
)
def test_a_call_for_some_items_or_in_an_overview_is_not_sure(box, body):
    assert loads(box, body).get("pack") != "ordered"


@pytest.mark.parametrize(("end", "certainty"), [(" and follow it", "ordered"), (" and pass on its table", "possible")])
def test_the_steps_of_a_body_that_is_read_are_sure_only_if_it_is_followed(box, end, certainty):
    found = loads(box, f"Read `.claude/skills/pack/SKILL.md`{end}.", skill("pack", "Read `docs/a.md`."))
    assert found["docs/a.md"] == certainty


@pytest.mark.parametrize(
    "body",
    [
        "Load and follow `docs/a.md`.",
        "## Step 1\n\nOpen and strictly apply `docs/a.md`.",
    ],
)
def test_a_read_that_goes_with_a_second_verb(box, body):
    assert loads(box, body) == {"docs/a.md": "ordered"}


@pytest.mark.parametrize(
    "body",
    [
        "**NO_LOCK:** Read `docs/a.md`.",
        "- **`new`** — Read `docs/a.md`.",
        "## Renew (`--renew`)\n\n1. Read `docs/a.md`.",
        "## Renew\n\nEntered when the lock is old.\n\n1. Read `docs/a.md`.",
        "## Other skills\n\n- Load `docs/a.md` for hard bugs",
        "The rules live in `docs/a.md`. Read it when in doubt.",
    ],
)
def test_a_read_for_one_state_mode_or_topic_is_possible(box, body):
    assert loads(box, body) == {"docs/a.md": "possible"}


@pytest.mark.parametrize(
    "body",
    [
        "Read by: `docs/a.md`.",
        "The saved-query form comes from `docs/a.md`.",
        "Run `docs/a.md` and read its output.",
        "Read the module's `docs/a.md`.",
    ],
)
def test_words_that_only_look_like_a_read(box, body):
    assert loads(box, body) == {}


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("Read one of `docs/a.md`, `docs/b.md`.", {"docs/a.md": "possible", "docs/b.md": "possible"}),
        ("## Future work\n\n1. Run /pack.", {}),
        ("修改样式时先读取 `docs/a.md`。", {"docs/a.md": "possible"}),
        ("通读 `docs/a.md`。", {"docs/a.md": "ordered"}),
        ("## Pick the relevant\n\n**Always read:**\n- `docs/a.md`", {"docs/a.md": "ordered"}),
    ],
)
def test_choices_plans_and_times(box, body, found):
    assert loads(box, body) == found


def test_a_step_of_the_front_matter_stands_on_the_first_line(box):
    loads(box, "", skill("lead", "One.\nTwo.\n", "handoffs: [pack]\n"))
    assert box.json("timeline", "lead")["items"][-1]["from"]["line"] == 1


SCOUT = {".claude/agents/link-scout.md": "---\nname: link-scout\ndescription: Finds.\n---\nRead `docs/a.md`.\n"}


@pytest.mark.parametrize(
    "body",
    [
        "Launch the `link-scout` agent.",
        "1. Spawn **link-scout** on the diff.\n2. Launch **link-scout** on the rest.",
        "## Step 1\n\nUse the link-scout subagent to find them.",
        "Launch in parallel:\n\n- **link-scout** — finds links",
        '## Step 1\n\n```\nTask(\n  subagent_type: "link-scout",\n  prompt: "Read docs/a.md"\n)\n```',
        "1. Invoke @link-scout.",
    ],
)
def test_a_subagent_that_is_started_by_name_has_a_context_of_its_own(box, body):
    found = loads(box, body, SCOUT)
    assert found == {"always on": "certain", "link-scout": "ordered", "docs/a.md": "ordered"}
    assert (box.json("timeline", "lead")["run"]["contexts"], box.findings()) == (2, [])


@pytest.mark.parametrize(
    "body",
    [
        "The link-scout agent finds links.",
        "If links are broken, launch the `link-scout` agent.",
        "Next, run the link-scout agent.",
        "| Agent | Role |\n|---|---|\n| **link-scout** | Finds |",
        "Run /link-scout.",
    ],
)
def test_a_subagent_that_is_only_named_is_not_started(box, body):
    assert loads(box, body, SCOUT).get("link-scout") != "ordered"


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("Always read these:\n\n- `docs/a.md` — when to stop", {"docs/a.md": "ordered"}),
        ("Before anything else, read `docs/a.md`.", {"docs/a.md": "ordered"}),
        ("## Steps\n\nFollow:\n\n- `docs/a.md`", {"docs/a.md": "ordered"}),
        ("If a ticket is present, read `docs/a.md`.", {"docs/a.md": "possible"}),
        ("Run `head -5 docs/a.md`.", {"docs/a.md": "possible"}),
    ],
)
def test_words_that_look_like_a_condition_and_conditions_that_do_not(box, body, found):
    assert loads(box, body) == found


def test_a_command_may_retell_the_skill_that_it_loads(box):
    box.check({**LAW, **skill("pack", READ), ".claude/commands/go.md": "1. Load the pack skill.\n2. " + READ})


def test_a_run_is_looked_for_among_the_commands_of_the_named_agent(box):
    box.write({".claude/commands/go.md": "Go.", ".github/prompts/go.prompt.md": "Go."})
    paths = [box.json("timeline", "go", "--agent", agent)["run"]["path"] for agent in ("claude", "copilot")]
    assert paths == [".claude/commands/go.md", ".github/prompts/go.prompt.md"]


def test_an_import_that_only_cites_an_always_on_rule_is_no_finding(box):
    box.check({".claude/CLAUDE.md": "@.claude/rules/tabs.md — our tabs\n", ".claude/rules/tabs.md": words(50)})


def test_what_is_listed_under_a_launch_is_read_by_that_subagent(box):
    loads(box, "1. Invoke `link-scout` with this brief:\n   - Read `docs/b.md`.\n2. Run /pack.", SCOUT)
    contexts = {item["name"]: item["context"] for item in box.json("timeline", "lead")["items"]}
    assert (contexts["link-scout"], contexts["docs/b.md"], contexts["pack"]) == (2, 2, 1)


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ('1. **`/pack "<goal>"`.** It wraps.', {"pack": "ordered"}),
        ("1. `docs/a.md`를 읽어 준비하세요.", {"docs/a.md": "ordered"}),
        ("실패하면 `docs/a.md` 파일을 읽는다.", {"docs/a.md": "possible"}),
        ("`docs/a.md`를 참고하세요.", {}),
    ],
)
def test_a_step_with_arguments_and_steps_in_korean(box, body, found):
    assert loads(box, body) == found


def test_the_task_tool_starts_a_subagent(box):
    assert loads(box, 'Use the Task tool with `subagent_type="link-scout"`.', SCOUT)["link-scout"] == "ordered"


def test_a_command_of_opencode_brings_its_agent(box):
    box.write({".opencode/commands/go.md": "---\nagent: maker\n---\nGo.", ".opencode/agents/maker.md": "Make."})
    assert [item["name"] for item in box.json("timeline", "go")["items"]][1:] == ["go", "maker"]


def test_a_shipped_skill_reads_its_users_state(box):
    box.write({".claude-plugin/plugin.json": '{"name": "kit"}', ".kit/MAP.md": "Ours."})
    assert box.write({"skills/go/SKILL.md": "Read `.kit/MAP.md`."}).json("timeline", "go")["total"] == 2


@pytest.mark.parametrize("title", ["Step 2 (skipped in quick mode)", "Step 2 (full mode only; since v2)", "Not for"])
def test_a_heading_that_leaves_some_runs_out(box, title):
    assert loads(box, f"## {title}\n\nRun /pack.").get("pack") != "ordered"


@pytest.mark.parametrize(("context", "found"), [("fork", {"boss", "pack"}), ("inline", set())])
def test_a_forked_skill_brings_its_agent_and_what_that_preloads(box, context, found):
    boss = {".claude/agents/boss.md": "---\nname: boss\ndescription: Leads.\nskills: [pack]\n---\nLead."}
    lead = skill("lead", header=f"context: {context}\nagent: boss\n")
    assert set(loads(box, "", boss | lead)) - {"lead"} == found


@pytest.mark.parametrize(("body", "is_open"), [("Changes: !`git diff`", True), ("!`cat docs/a.md`", False)])
def test_a_total_says_that_shell_output_is_missing(box, body, is_open):
    loads(box, body)
    assert ("≥" in box.ok("timeline", "lead"), "shell" in box.ok("timeline", "lead")) == (is_open, is_open)


def test_a_subagent_does_not_count_on_the_reads_of_a_sessions_start(box):
    box.check({"CLAUDE.md": "Always read `docs/a.md` first.", "docs/a.md": words(50), **SCOUT})


def test_headings_may_give_each_call_its_subagent(box):
    loads(box, "### Subagent 1: packing\n\nRun /pack.\n\n### Subagent 2: sending\n\nRun /send-off.")
    assert box.json("timeline", "lead")["run"]["contexts"] == 3


def test_a_projects_own_document_may_repeat_itself(box):
    box.check({"docs/a.md": f"{words(150)}\n\n# Again\n\n{words(150)}\n", **skill("lead", "Read `docs/a.md`.")})


def test_a_skill_that_each_of_several_topics_loads_is_no_step(box):
    body = "## Patterns\n\n### Small\n\n**Load skill:** `pack`\n\n### Large\n\n**Load skill:** `send-off`"
    assert "ordered" not in loads(box, body).values()


def test_a_row_of_a_look_up_table_is_no_repeat(box):
    box.check(
        {"CLAUDE.md": "@docs/a.md\n\n| Need | Load |\n|---|---|\n| Style | `docs/a.md` |", "docs/a.md": words(50)}
    )


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("Read `My notes/c.md`.", {"My notes/c.md": "ordered"}),
        ("Without a pause → Read `docs/a.md`.", {"docs/a.md": "possible"}),
        ("Always read:\n\n- `docs/a.md` — no `else` after a return", {"docs/a.md": "ordered"}),
        ("1. Load the link-scout agent definition.", {}),
    ],
)
def test_spaces_arrows_and_quoted_words(box, body, found):
    assert loads(box, body, {**SCOUT, "My notes/c.md": "C."}) == found


def test_what_a_log_says_was_read_is_no_step(box):
    found = loads(box, "Start by reading `docs/log.md`.", {"docs/log.md": "Read `docs/a.md`, then fixed it."})
    assert found == {"docs/log.md": "ordered", "docs/a.md": "possible"}


def test_a_skill_shadows_the_command_of_its_name(box):
    box.write({**skill("pack"), ".claude/commands/pack.md": "Invoke the `pack` skill."})
    assert box.json("timeline", "pack")["run"]["path"] == ".claude/skills/pack/SKILL.md"


def test_root_memory_may_order_a_read_of_a_nested_one(box):
    box.check({"AGENTS.md": "Always read `web/AGENTS.md`.", "web/AGENTS.md": words(50)})


@pytest.mark.parametrize(
    "body",
    [
        "Read individual files for detail:\n\n- `docs/a.md`",
        "## Reference docs\n\nLoad:\n\n- `docs/a.md`",
        "Load on demand:\n\n- `docs/a.md`",
        "Read the notes and execute `docs/a.md`.",
        "Read relevant `docs/a.md`, `docs/b.md`.",
        "1. **On accept:** invoke /pack.",
        "## Step 5\n\nUse /pack to check progress.",
        "## Pipeline\n\n- `send-off` - runs after a release",
    ],
)
def test_a_catalogue_has_no_sure_step(box, body):
    assert "ordered" not in loads(box, body).values()


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "Re-read the rules. Always read:\n\n- `.claude/rules/a.md`", ".claude/rules/a.md": words(50)},
        {**skill("pack", "Next, run /go."), ".claude/commands/go.md": "@.claude/skills/pack/SKILL.md"},
        {"CLAUDE.md": "docs/a.md", **skill("lead", "Read `CLAUDE.md`.")},
    ],
)
def test_a_stated_re_read_an_attached_skill_and_a_stub_are_no_repeats(box, files):
    assert box.write(files).findings("duplicate-load") == []
