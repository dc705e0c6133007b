"""How each agent gets to a statement, before and after."""

import pytest

from gitrepo import needs_git

pytestmark = needs_git
RULE = "Put every route under a version prefix.\n"
BOTH = {"AGENTS.md": f"Use tabs.\n\n{RULE}", "CLAUDE.md": "@AGENTS.md\n", ".codex/config.toml": "", "src/a.py": ""}
SKILL = "---\nname: api\ndescription: Routes\n{}---\n" + RULE
HIDDEN = SKILL.format("disable-model-invocation: true\n")


def reach(items):
    [item] = [item for item in items if item["text"] == RULE.strip()]
    return {agent: f"{one['before']} {one['after']}" for agent, one in item["reach"].items()}


@pytest.mark.parametrize(
    ("files", "claude", "codex"),
    [
        ({"src/CLAUDE.md": RULE}, "scoped", "none"),
        ({"source/CLAUDE.md": RULE}, "none", "none"),
        ({".claude/rules/a.md": f"---\npaths: '**/*.{{py,ts}}, lib/**'\n---\n{RULE}"}, "scoped", "none"),
        ({".claude/skills/api/SKILL.md": SKILL.format("")}, "invoked", "none"),
        ({".claude/skills/api/SKILL.md": HIDDEN}, "none", "none"),
        ({"AGENTS.md": "For routes, run /api.", ".claude/skills/api/SKILL.md": HIDDEN}, "pointer", "none"),
        ({".claude/rules/a.md": RULE, ".agents/skills/api/SKILL.md": SKILL.format("")}, "always", "invoked"),
        ({"AGENTS.md": f"Use tabs.\n\n<!-- {RULE} -->\n"}, "none", "always"),
        ({"AGENTS.md": "Use tabs.\n\n<!-- See docs/a.md -->\n", "docs/a.md": RULE}, "none", "pointer"),
        (
            {"AGENTS.md": "See [all](docs/all.md).", "docs/all.md": "[API](a.md)", "docs/a.md": RULE},
            "pointer",
            "pointer",
        ),
    ],
)
def test_each_place_has_its_reach(trim, files, claude, codex):
    items = trim(BOTH, {"AGENTS.md": "Use tabs.\n", **files})
    assert reach(items) == {"claude": f"always {claude}", "codex": f"always {codex}"}


def test_a_copy_in_an_old_plan_does_not_serve(trim, box):
    [item] = trim({"CLAUDE.md": f"Use tabs.\n\n{RULE}", "plans/old.md": RULE}, {"CLAUDE.md": "Use tabs.\n"})
    assert (item["fate"], item["to"]["path"], item["unreachable"]) == ("kept", "plans/old.md", True)
    [item] = box.write({"CLAUDE.md": "Use tabs.\n\nEvery route goes under a version prefix.\n"}).json("verify")["items"]
    assert (item["fate"], item["to"]["path"], item["unreachable"]) == ("reworded", "CLAUDE.md", False)


@pytest.mark.parametrize(
    ("own", "other", "after"),
    [
        ("a/CLAUDE.md", "b/CLAUDE.md", "none"),
        ("a/deep/CLAUDE.md", "a/CLAUDE.md", "scoped"),
        (".claude/commands/a.md", ".claude/commands/b.md", "none"),
    ],
)
def test_a_copy_for_other_work_does_not_serve(trim, own, other, after):
    files = {"CLAUDE.md": "Use tabs.", "a/deep/x.py": "", "b/x.py": "", own: f"Be exact.\n\n{RULE}", other: RULE}
    assert reach(trim(files, {own: "Be exact.\n"}))["claude"].split()[1] == after


def test_an_agent_that_starts_in_a_folder_can_lose_its_memory(trim):
    files = {"AGENTS.md": "Use tabs.", "api/a.py": "", "api/AGENTS.md": f"Be exact.\n\n{RULE}"}
    assert reach(trim(files, {"api/AGENTS.md": "Be exact.\n", "api/notes.md": RULE})) == {"codex": "scoped none"}


def test_a_command_that_only_people_start_keeps_its_references(trim):
    path, head = ".claude/skills/api/SKILL.md", HIDDEN.removesuffix(RULE)
    after = {path: f"{head}Read `routes.md`.\n", ".claude/skills/api/routes.md": RULE}
    assert reach(trim({path: head + RULE}, after)) == {"claude": "invoked pointer"}


def test_a_file_outside_the_project_is_never_quoted(trim, box):
    box.write({"../private.md": RULE})
    (box.root / "notes.md").symlink_to("../private.md")
    [item] = trim({"CLAUDE.md": f"See `notes.md`.\n\n{RULE}"}, {"CLAUDE.md": "See `notes.md`.\n"})
    assert (item["fate"], item["to"]) == ("gone", None)


def test_only_the_dead_pointers_that_the_change_made_are_named(trim, box):
    before = {"CLAUDE.md": "Read `docs/never.md`.\n", ".claude/commands/go.md": "See [it](../../docs/a.md).\n"}
    added = "Read `docs/never.md`.\n\nSee `docs/new.md`.\n\nWrite the result to `out/result.md`.\n"
    trim({**before, "docs/a.md": "Notes.\n"}, {"CLAUDE.md": added, "docs/a.md": None})
    assert sorted(tuple(one.values()) for one in box.json("verify")["dead_pointers"]) == [
        (".claude/commands/go.md", 1, "../../docs/a.md"),
        ("CLAUDE.md", 3, "docs/new.md"),
    ]


def test_committed_text_does_not_serve_from_a_file_that_git_ignores(trim, box):
    before = {"CLAUDE.md": f"Use tabs.\n\n{RULE}", ".gitignore": ".claude/\n"}
    [item] = trim(before, {"CLAUDE.md": "Use tabs.\n", ".claude/rules/api.md": RULE})
    assert (item["fate"], item["unreachable"], item["leaves_git"]) == ("kept", True, True)
    assert "only in .claude/rules/api.md; always → none for Claude Code, because git ignores" in box.ok("verify")
    [item] = box.write({".gitignore": ""}).json("verify")["items"]
    assert (item["unreachable"], item["leaves_git"]) == (False, False)


def test_a_committed_copy_serves_beside_an_ignored_one(trim):
    before = {"CLAUDE.md": f"Use tabs.\n\n{RULE}", ".gitignore": "*.local.md\n", "CLAUDE.local.md": RULE}
    [item] = trim(before, {"CLAUDE.md": "Use tabs. For routes, read `api.md`.\n", "api.md": RULE})
    assert (item["to"]["path"], reach([item])) == ("api.md", {"claude": "always pointer"})
