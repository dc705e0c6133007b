"""Text that silently never arrives: dead globs, dead pointers, and nested memory under another agent's name."""

import pytest

from sandbox import words

RULE = ".claude/rules/domain.md"
COMMAND = ".claude/commands/go.md"
SHOP = {"CLAUDE.md": "# Shop\n", "apps/backend/a.php": "", "src/api/a.py": ""}
SHARED = {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "# AGENTS.md\n\nUse tabs.\n", ".codex/config.toml": ""}


def rule(*globs, key="paths"):
    return f"---\n{key}:\n" + "".join(f"  - '{glob}'\n" for glob in globs) + "---\nKeep the domain pure.\n"


@pytest.mark.parametrize(
    ("glob", "files", "advice"),
    [
        ("backend/**/*.php", {}, "`apps/backend/**/*.php`"),
        ("backend/**/*.php", {"old/backend/b.php": ""}, "`**/backend/**/*.php`"),
        ("shop/src/api/**", {}, "`src/api/**`"),
        ("./src/api/**", {}, "`src/api/**`"),
        ("src\\api\\**", {}, "`src/api/**`"),
        (".php", {}, "`*.php`"),
        ("api/a.py", {}, "`src/api/a.py`"),
        ("src/{billing,ledger}/**", {}, "remove the rule"),
        ("legacy/**", {".gitignore": "build/\n"}, "remove the rule"),
    ],
)
def test_a_rule_whose_globs_match_no_file(box, glob, files, advice):
    [finding] = box.write({**SHOP, **files, RULE: rule(glob)}).findings()
    assert (finding["rule"], finding["path"]) == ("never-loaded", RULE)
    assert f"`{glob}`" in finding["message"]
    assert advice in finding["message"]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".cursor/rules/domain.mdc", "«never-loaded|---»\nglobs: legacy/**\nalwaysApply: false\n---\nBe pure.\n"),
        (".github/instructions/domain.instructions.md", "«never-loaded|---»\napplyTo: legacy/**\n---\nBe pure.\n"),
        ("apps/.claude/rules/domain.md", "«never-loaded|---»\npaths: [legacy/old/**]\n---\nBe pure.\n"),
    ],
)
def test_dead_globs_in_other_places(box, path, text):
    box.check({**SHOP, path: text})


@pytest.mark.parametrize(
    "files",
    [
        {RULE: rule("legacy/**", "src/api/**")},
        {RULE: rule("**/*.rs", "*.go")},
        {RULE: rule("src/**/*.test.py")},
        {RULE: rule("tests/**")},
        {RULE: rule(".github/workflows/*.yml")},
        {RULE: rule("generated/**"), ".gitignore": "generated/\n"},
        {RULE: rule("generated/**"), ".gitignore": "/generated/*.ts\n"},
        {RULE: rule("src/out/*.js"), "src/.gitignore": "*.js\n"},
        {RULE: rule("vendor/kit/**")},
        {RULE: rule("engine/src/**"), "engine/.git": "gitdir: ../.git/modules/engine\n"},
        {RULE: rule("legacy/**"), COMMAND: f"1. Read `{RULE}`.\n"},
        {f"templates/php/{RULE}": rule("legacy/**")},
        {f"Shop.Template/{RULE}": rule("legacy/**")},
        {f"apps/{RULE}": rule("backend/**")},
    ],
)
def test_globs_that_may_yet_match_are_left_alone(box, files):
    box.check({**SHOP, **files})


def test_a_submodule_that_is_not_fetched_may_hold_anything(box):
    (box.root / "engine").mkdir()
    box.check({**SHOP, RULE: rule("engine/src/**"), COMMAND: "1. Read `engine/docs/rules.md`.\n"})


def test_a_project_without_code_has_lost_no_folder(box):
    box.check({"CLAUDE.md": "# Shop\n", "docs/idea.md": "", RULE: rule("src/api/**")})


@pytest.mark.parametrize(
    ("source", "text", "there", "is_named"),
    [
        (COMMAND, "1. read «|./claude/commands/outline.md»", ".claude/commands/outline.md", True),
        (COMMAND, "1. Read «|`docs/Style.md`».", "docs/style.md", True),
        (COMMAND, "1. Read «|`docs/style.md`».", "site/docs/style.md", True),
        (COMMAND, "1. Read «|`docs/style.md`».", "docs/other.md", False),
        (COMMAND, "See [the rules](«|../docs/style.md»).", "docs/style.md", True),
        ("CLAUDE.md", "Releases: «|`docs/release-steps.md`»", "guides/release-steps.md", True),
        ("CLAUDE.md", "More is in [the guide](«|docs/setup.md»).", "web/setup.md", False),
        ("CLAUDE.md", "Always read «|`CONVENTIONS-WEB.md`» first.", "docs/other.md", False),
        (
            "CLAUDE.md",
            "When releasing, read «|`docs/a.md`» and follow it. That file alone has the steps.",
            "b.md",
            False,
        ),
        (".claude/skills/a/SKILL.md", "Read «|`references/form.md`».", ".claude/skills/a/references/Form.md", True),
    ],
)
def test_a_pointer_without_a_target(box, source, text, there, is_named):
    [message] = box.check({source: text.replace("«", "«missing-reference") + "\n", there: "Text.\n"})
    assert (f"Did you mean {there}?" in message) == is_named


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Read `docs/style.md` if it exists.", {}),
        ("Read these files if present:\n\n- `docs/style.md`", {}),
        ("Read `docs/style.md` (optional).", {}),
        ("If the project has `docs/style.md`, read it.", {}),
        ("Read `docs/style.md`.\nIf it does not exist, go on.", {}),
        ("1. Write `out/notes.md`.\n2. Read `out/notes.md`.", {}),
        ("Read `out/notes.md`.", {".claude/commands/first.md": "Save the notes to `out/notes.md`."}),
        ("Read `out/notes.md`.", {".claude/commands/first.md": "Output: `out/notes.md`"}),
        ("1. Run `make notes`.\n2. Read `out/notes.md`.", {}),
        ("Read `out/notes.md`.", {".gitignore": "out/\n"}),
        ("Read `node_modules/kit/guide.md`.", {}),
        ("Read `../neighbour/guide.md`.", {}),
        ("Read `.planner/state.md`.", {}),
        ("Read `OUT_DIR/notes.md` and `docs/{name}.md`.", {}),
        ("Read `NOTES.md` and `specs/login/design.md`.", {}),
        ("In `web`, read `docs/style.md`.", {"web/docs/style.md": ""}),
        ("The report is `docs/report.md`.", {}),
        ("Link it as `[name](docs/name.md)`.", {}),
        ("Example: [name](docs/name.md)", {}),
        ("```\n[name](docs/name.md)\n```\n\n<!-- [old](docs/old.md) -->", {}),
        ("See [it](../other/SKILL.md) and [that](https://example.org/a/b.md).", {}),
        ("See [it](docs/My%20guide.md).", {"docs/My guide.md": ""}),
    ],
)
def test_a_path_that_need_not_exist_is_left_alone(box, text, files):
    box.check({COMMAND: text + "\n", **files})


@pytest.mark.parametrize(
    "files",
    [
        {".claude-plugin/plugin.json": '{"name": "kit"}', "commands/go.md": "1. Read `docs/style.md`.\n"},
        {"CLAUDE.md": "# Shop\n", "templates/app/CLAUDE.md": "Read [it](docs/style.md).\n"},
        {"CLAUDE.md": "<!-- Generated; do not edit -->\n\nRead [it](docs/style.md).\n"},
        {"CLAUDE.md": "Plans go in `docs/setup.md`.\n", "archive/docs/setup.md": ""},
    ],
)
def test_what_is_written_for_another_place_is_left_alone(box, files):
    box.check(files)


def test_many_dead_links_in_a_file_are_one_finding(box):
    [finding] = box.write({"CLAUDE.md": "".join(f"- [Part](docs/p{n}.md)\n" for n in range(6))}).findings()
    assert "5 more paths" in finding["message"]


def test_nested_memory_that_one_agent_skips_is_one_finding(box):
    box.write({f"{name}/AGENTS.md": f"Mind the {name}.\n" for name in ("db", "web", "web/ui")})
    [finding] = box.write({**SHARED, "api/AGENTS.md": "Mind it.\n", "api/CLAUDE.md": "@AGENTS.md\n"}).findings()
    assert (finding["rule"], finding["path"]) == ("never-loaded", "db/AGENTS.md")
    assert finding["message"].startswith("Claude Code skips it, because there is CLAUDE.md.")
    assert finding["message"].endswith("2 more files.")


def test_importing_nested_memory_mends_it(box):
    box.write({**SHARED, "web/AGENTS.md": "Mind the web.\n", "web/a.py": ""}).fix("never-loaded", "web/CLAUDE.md")
    assert "Mind the web." in box.ok("context", "--agent", "claude", "--for", "web/a.py", "--text")


@pytest.mark.parametrize(
    "files",
    [
        {"AGENTS.md": "For the web, see `web/AGENTS.md`.\n"},
        {"AGENTS.md": "Before changing a package, read its `AGENTS.md`.\n"},
        {"CLAUDE.md": "Each agent has a text that is made for it.\n"},
        {"web/CLAUDE.md": "Mind the browser.\n"},
        {RULE: rule("web/**")},
    ],
)
def test_nested_memory_that_is_provided_for_is_left_alone(box, files):
    box.check({**SHARED, "web/AGENTS.md": "Mind the web.\n", **files})


def test_memory_in_samples_and_skills_is_not_missed(box):
    skill = {".agents/skills/a/SKILL.md": "---\nname: a\ndescription: Does it.\n---\nDo it.\n"}
    box.check({**SHARED, **skill, ".agents/skills/a/AGENTS.md": "All.\n", "tests/fixtures/a/AGENTS.md": "A test.\n"})


def test_a_file_that_is_never_loaded_is_not_paid_for(box):
    box.check({"CLAUDE.md": "# Shop\n", "AGENTS.md": f"«never-loaded|# Guide»\n\n{words(4000)}\n"})
