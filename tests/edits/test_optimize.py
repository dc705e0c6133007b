"""One ranked list, whose savings are those that `context` and `timeline` then show."""

import hashlib
import json

import pytest

from sandbox import words
from token_budget.api.projects import open_project
from token_budget.edits.optimize.always_on import listing_items

SKILL = ".claude/skills/a/SKILL.md"
BRANCH = f"## If the upload fails\n\n1. {words(90, 'undo')}\n2. {words(90, 'redo')}\n"
GATE = f"""**Look for plug-ins:**
- Check if `.kit/plugins.yml` exists.
- If it exists, read it. {words(90, "hook")}
- **Mandatory plug-in:**
  - {words(90, "must")}
- If `.kit/plugins.yml` does not exist, skip silently.
"""
MEMORY = f"# Ours\n\n## Style\n\nTabs.\n\n## Web pages\n\n{words(150, 'page')}\n\n## Tests\n\n{words(150, 'test')}\n"


def body(*parts):
    return {SKILL: "\n".join([f"# A\n\n## Steps\n\n{words(150)}\n", *parts, "## Finish\n\nReport.\n"])}


def items(box, *flags):
    return box.json("optimize", "--limit", "99", *flags)["items"]


def run_cost(box, name="a"):
    return box.json("timeline", name)["run"]["tokens"]


def planned(box, **decision):
    """Apply the first item of a plan with these values."""
    first = items(box)[0]
    box.write({"plan.yml": json.dumps({"version": 1, "items": [{"id": first["id"], "apply": True, **decision}]})})
    return box.run("optimize", "--apply", "plan.yml")


def test_what_it_promises_is_what_timeline_then_shows(box):
    box.write({**body(BRANCH, "## Hooks\n\n" + GATE, "## Rules\n\nRead `CLAUDE.md`.\n"), "CLAUDE.md": words(60)})
    listed, before, lines = items(box), run_cost(box), set(box.read(SKILL).splitlines())
    assert [(one["kind"], one["automatic"]) for one in listed] == [("extract", True)] * 2 + [("guard", True)]
    assert [one["per_run"] for one in listed] == sorted((one["per_run"] for one in listed), reverse=True)
    box.ok("optimize", "--write")
    assert before - sum(one["per_run"] for one in listed) == run_cost(box)
    done = box.snapshot()
    assert lines - set(b"\n".join(filter(None, done.values())).decode().splitlines()) == {"Read `CLAUDE.md`."}
    assert (box.json("optimize", "--write")["changed"], box.snapshot(), box.findings()) == ([], done, [])


def test_the_check_and_the_other_branch_of_a_gate_stay(box):
    box.write(body("## Mandatory plug-ins\n\n" + GATE)).ok("optimize", "--write")
    assert (
        "exists.\n- If `.kit/plugins.yml` exists, read `references/look-for-plug-ins.md` and follow it."
        " That file alone has the steps.\n- If `.kit/plugins.yml` does not"
    ) in box.read(SKILL)
    cheap = run_cost(box)
    assert run_cost(box.write({".kit/plugins.yml": ""})) > cheap + 300
    box.ok("inline", SKILL, "--write")
    assert box.read(SKILL) == body("## Mandatory plug-ins\n\n" + GATE)[SKILL]


def test_a_condition_that_nearly_every_run_meets_is_no_item(box):
    assert items(box.write(body(BRANCH.replace("If the upload fails", "When writing tests")))) == []


def test_nothing_is_saved_behind_a_file_that_is_there(box):
    assert items(box.write({**body("## Hooks\n\n" + GATE), ".kit/plugins.yml": ""})) == []


@pytest.mark.parametrize(
    "part",
    [
        BRANCH + "\nThen publish the notes.\n",
        BRANCH.replace("1. ", "1. Check the log. "),
        BRANCH.replace("2. ", "2. Never print a key. "),
        BRANCH + "\n```sh\nRETRY=1\n```\n\n## Publish\n\nPass $RETRY on.\n",
        BRANCH.replace("If the upload fails", "Option B"),
        BRANCH.replace("If the upload fails", "Troubleshooting"),
    ],
)
def test_what_could_change_behaviour_needs_a_decision(box, part):
    before = box.write(body(part)).snapshot()
    [item] = items(box)
    assert not item["automatic"]
    assert item["decision"].endswith(".")
    box.ok("optimize", "--write")
    assert box.snapshot() == before


def test_an_item_without_a_condition_gets_it_from_the_plan(box):
    box.write(body(BRANCH.replace("If the upload fails", "Examples")))
    assert "without a condition" in box.refused("optimize", "--only", items(box)[0]["id"], "--write")
    assert planned(box, when="the user asks for a sample").code == 0
    assert "If the user asks for a sample, read `references/examples.md`" in box.read(SKILL)


def test_a_plan_survives_moved_lines_and_refuses_changed_text(box):
    box.write(body(BRANCH)).ok("optimize", "--plan", "plan.yml")
    box.write(body(BRANCH.replace("undo0", "changed")))
    assert "its text has changed" in box.refused("optimize", "--apply", "plan.yml")
    box.write(body("## More\n\nText.\n", BRANCH)).ok("optimize", "--apply", "plan.yml")
    assert box.has(".claude/skills/a/references/if-the-upload-fails.md")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("items: [", "not valid YAML"),
        ("version: 2\nitems: []", "version 1"),
        ("version: 1\nitems: [{id: a, apply: true, wen: x}]", "item 1 has a bad key or value: wen"),
        ("version: 1\nitems: [{id: a, apply: perhaps}]", "needs an id"),
    ],
)
def test_a_bad_plan_is_named_with_its_fault(box, text, cause):
    message = box.write({**body(BRANCH), "plan.yml": text}).refused("optimize", "--apply", "plan.yml")
    assert ("plan.yml" in message, cause in message) == (True, True)


def test_a_plan_is_written_over_no_other_file(box):
    assert "not a plan" in box.write({**body(BRANCH), "notes.yml": "a: 1"}).refused("optimize", "--plan", "notes.yml")


def test_generated_files_are_left_alone_unless_asked_for_and_can_be_done_again(box):
    original = body(BRANCH)
    hashes = {SKILL: hashlib.sha256(original[SKILL].encode()).hexdigest()}
    box.write({**original, ".specify/integrations/claude.manifest.json": json.dumps({"files": hashes})})
    assert "Left out: 1 item" in box.ok("optimize")
    assert "Spec Kit generates 1 file" in box.ok("optimize", "--generated", "--write")
    done = box.snapshot()
    box.write(original).ok("optimize", "--generated", "--write")
    assert box.snapshot() == done


def test_memory_is_proposed_for_the_folder_that_it_is_about(box):
    box.write({"CLAUDE.md": MEMORY.replace("Web pages", "Work in `web/`"), "web/a.js": ""})
    item = next(one for one in items(box) if one["paths"])
    before = box.json("context")["items"][0]["tokens"]
    box.ok("optimize", "--only", item["id"], "--write")
    assert (item["paths"], before - box.json("context")["items"][0]["tokens"]) == (["web/**"], item["per_turn"])


def test_a_standing_rule_moves_only_by_force(box):
    box.write(
        {"CLAUDE.md": f"# Ours\n\nOurs. {words(200)}\n\n## Web\n\nNever inline styles. {words(150)}\n", "web/a.js": ""}
    )
    assert "standing rule" in planned(box, paths=["web/**"]).err
    assert planned(box, apply="force", paths=["web/**"]).code == 0
    assert "Never" not in box.read("CLAUDE.md")


def test_a_skill_can_be_taken_out_of_the_listing_unless_a_command_calls_it(box):
    header = f"---\ndescription: {words(40)}\n---\n"
    box.write(
        {f".claude/skills/{name}/SKILL.md": header + text for name, text in {"a": "Run /b.", "b": "Do it."}.items()}
    )
    [item], before = items(box), box.json("context")["items"][0]["tokens"]
    box.ok("optimize", "--only", item["id"], "--write")
    assert (item["path"], before - box.json("context")["items"][0]["tokens"]) == (SKILL, item["per_turn"])


def test_a_passage_that_a_run_holds_twice_is_shared(box):
    passage = f"## Setting up\n\n{words(200)}\n\n## Go on\n\n"
    box.write({".claude/commands/a.md": passage + "Next, run /b.", ".claude/commands/b.md": passage + "Stop."})
    [item], before = items(box), run_cost(box)
    box.ok("optimize", "--only", item["id"], "--write")
    assert (item["kind"], before - run_cost(box)) == ("share", item["per_run"])


def test_a_cut_list_says_so_and_diff_writes_nothing(box):
    before = box.write(body(BRANCH, BRANCH.replace("upload", "build"))).snapshot()
    assert "Showing 1 of 2" in box.ok("optimize", "--limit", "1")
    assert ("+If the build fails, read" in box.ok("optimize", "--diff"), box.snapshot()) == (True, before)


@pytest.mark.parametrize("branch", ["", "## If the deploy fails\n\n" + "word " * 3000], ids=["raise", "slim"])
@pytest.mark.parametrize("config", [{}, {".codex/config.toml": "project_doc_max_bytes = 32_768\n[features]\n"}])
def test_the_first_fix_of_a_cut_clears_it(box, branch, config):
    box.write({"AGENTS.md": "# Ours\n\n" + "word " * (4000 if branch else 7000) + "\n\n" + branch, **config})
    box.fix("truncated")
    assert box.findings("truncated") == []


@pytest.mark.parametrize(
    "part",
    [
        BRANCH.replace("If the upload fails", "If resolved"),
        BRANCH.replace("If the upload fails", "If in quiet mode"),
        BRANCH + "3. Go to Step 4.\n",
        BRANCH.replace("If the upload fails", "If a ticket was specified"),
        BRANCH.replace("\n\n1.", "\n\nRun `status`. If it prints 500, the upload has failed:\n\n1."),
        BRANCH + "3. Skip this step if nothing was sent.\n",
        BRANCH.replace("1. ", "4. ").replace("2. ", "5. "),
    ],
)
def test_a_condition_that_is_only_shorthand_needs_a_decision(box, part):
    assert [item["automatic"] for item in items(box.write(body(part)))] == [False]


def test_a_long_condition_leaves_the_name_to_its_section(box):
    label = "## Undoing\n\nIf the upload of one part of the archive fails:"
    box.write(body(BRANCH.replace("## If the upload fails", label))).ok("optimize", "--write")
    assert box.has(".claude/skills/a/references/undoing.md")


@pytest.mark.parametrize(
    ("text", "guarded"),
    [
        (
            "The rules are in `CLAUDE.md`. Always read that file first.",
            "in `CLAUDE.md`. Always read that file first (skip",
        ),
        (
            "1. Read `CLAUDE.md`.\n\n## Then\n\n2. Read `CLAUDE.md` too.",
            "Read `CLAUDE.md` (skip this file if it is already",
        ),
    ],
)
def test_a_guard_stands_at_each_order(box, text, guarded):
    [item] = items(box.write({SKILL: text, "CLAUDE.md": words(60)}))
    box.ok("optimize", "--only", item["id"], "--write")
    assert (box.read(SKILL).count(guarded), items(box)) == (text.lower().count("read"), [])


def test_a_guard_that_would_save_a_few_tokens_is_not_listed(box):
    assert items(box.write({SKILL: "Read `CLAUDE.md`.", "CLAUDE.md": words(15)})) == []


@pytest.mark.parametrize(
    ("text", "guarded"),
    [
        ("Read the rules (CLAUDE.md or the like).", "or the like; skip"),
        (
            "Read `CLAUDE.md` (if it exists).",
            "(if it exists; skip this file if it is already in context and unchanged).",
        ),
        ("Read `CLAUDE.md` first for style.", "` first (skip"),
        ("Read `CLAUDE.md` at the repo root before you start.", "repo root (skip"),
        ("1. Check if `CLAUDE.md` exists: read it for style", "read it for style (skip"),
    ],
)
def test_a_guard_splits_no_phrase(box, text, guarded):
    box.write({SKILL: text, "CLAUDE.md": words(60)}).ok("optimize", "--write")
    assert (guarded in box.read(SKILL), items(box)) == (True, [])


def test_one_of_two_copies_is_changed_only_by_decision(box):
    shipped = {"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/skills/a/SKILL.md": "Read `CLAUDE.md`."}
    [item] = items(box.write({SKILL: "Read `CLAUDE.md`.", "CLAUDE.md": words(60), **shipped}))
    assert "kit/skills/a/SKILL.md" in item["decision"]


def test_one_guard_serves_a_list_of_repeats(box):
    rule = ".claude/rules/a.md"
    box.write({SKILL: f"# A\n\nRead `CLAUDE.md` and `{rule}` slowly.", "CLAUDE.md": words(60), rule: words(60, "rule")})
    [item], before = items(box), run_cost(box)
    box.ok("optimize", "--write")
    assert box.read(SKILL).endswith("a.md` slowly (skip any of these that is already in context and unchanged).")
    assert (before - run_cost(box), box.findings()) == (item["per_run"], [])


def test_a_command_that_a_manifest_ships_gets_a_reference_only_by_decision(box):
    [item] = items(box.write({".claude/commands/a.md": body(BRANCH)[SKILL], "files.json": '[".claude/commands/"]'}))
    assert "files.json" in item["decision"]


@pytest.mark.parametrize(
    "files",
    [
        {SKILL: "1. Run `git pull`.\n2. Read `CLAUDE.md`."},
        {SKILL: "Read `CLAUDE.md` and verify its links."},
        {SKILL: "Read `CLAUDE.md`.\nThis is not optional."},
        {SKILL: "Read the docs (`README.md`, `CLAUDE.md`, diagrams)."},
        {SKILL: "Read `CLAUDE.md`,\nthen go on."},
        {SKILL: "Read `CLAUDE.md`.", "source/a.md": "Read `CLAUDE.md`."},
        {"kit-fixtures/.claude/commands/a.md": body(BRANCH)[SKILL]},
        {".claude/agents/a.original.md": "---\nname: a\ndescription: A.\n---\nRead `CLAUDE.md`."},
    ],
)
def test_a_guard_that_may_go_against_its_author_needs_a_decision(box, files):
    assert [item["automatic"] for item in items(box.write({**files, "CLAUDE.md": words(60)}))] == [False]


@pytest.mark.parametrize(
    "text", ["Read `CLAUDE.md` to refresh your memory.", "Review `CLAUDE.md` layout.", "Consult `CLAUDE.md` for:"]
)
def test_a_read_on_purpose_and_a_look_up_get_no_guard(box, text):
    assert items(box.write({SKILL: text, "CLAUDE.md": words(60)})) == []


def test_a_guard_on_a_file_that_work_may_change_needs_a_decision(box):
    box.write({SKILL: "Read `STATUS.md`.", "CLAUDE.md": "@STATUS.md", "STATUS.md": words(60)})
    assert [item["automatic"] for item in items(box)] == [False]


@pytest.mark.parametrize(
    ("text", "guarded"),
    [
        ("讀取 `CLAUDE.md` 了解限制。", "了解限制（若此檔案已在上下文中且未變更，則跳過）。"),
        ("Lee `CLAUDE.md` en la raíz.", "en la raíz (omite este archivo"),
        ("## 准备\n\n读取：\n\n- `CLAUDE.md`", "`CLAUDE.md`（若此文件已在"),
        ("`CLAUDE.md` を最初に読み、進める。", "進める（このファイルが"),
    ],
)
def test_in_another_language_a_guard_ends_its_sentence_and_needs_a_decision(box, text, guarded):
    [item] = items(box.write({SKILL: text, "CLAUDE.md": words(60)}))
    box.ok("optimize", "--only", item["id"], "--write")
    assert (item["automatic"], guarded in box.read(SKILL), box.findings()) == (False, True, [])


def test_a_long_list_of_repeats_gets_one_guard_in_its_lead_in(box):
    rules = {f".claude/rules/{name}.md": words(60, name) for name in "abc"}
    listed = "".join(f"- `{path}`\n" for path in rules)
    [item], before = items(box.write({SKILL: f"# A\n\nRead these:\n\n{listed}", **rules})), run_cost(box)
    box.ok("optimize", "--write")
    assert box.read(SKILL).endswith(f"these (skip any of these that is already in context and unchanged):\n\n{listed}")
    assert (before - run_cost(box), box.findings()) == (item["per_run"], [])


def test_hiding_a_skill_gives_up_its_whole_body(box):
    project = open_project(box.write({SKILL: f"---\ndescription: {words(40)}\n---\nDo it.\n"}).root)
    [item] = listing_items(project)
    assert item.make(None, ()).gives_up == [(SKILL, (0, len("Do it.\n")))]
