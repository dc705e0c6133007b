"""Extract's condition and destination."""

import pytest

from sandbox import words

SKILL = ".claude/skills/a/SKILL.md"
WEB = "## Web pages\n\nUse the [grid](docs/grid.md).\n"
MEMORY = f"# Ours\n\n{WEB}\n## Style\n\nTabs.\n"


def pointer(box, section, *flags):
    box.write({SKILL: f"# A\n\n{section}\n"}).ok("extract", SKILL, "--lines", "3", "--write", *flags)
    return box.read(SKILL).rstrip().rpartition("\n")[2]


@pytest.mark.parametrize(
    ("section", "start"),
    [
        (
            "## Undo (if the upload, the build or the test fails)\n\nDo it.",
            "If the upload, the build or the test fails, ",
        ),
        (
            "## Tables\n\nWhen the user asks to add, move, or drop one, do this.",
            "When the user asks to add, move, or drop one, ",
        ),
        ("## Undo\n\nRun this step only if it (or `a.b`) failed.\n\nDo it.", "If it (or `a.b`) failed, "),
        ("## Undo\n\nOnly add one when it is stable.", "Read `references/undo.md` now"),
        ("## Examples\n\nOne.", "Read "),
        ("## Troubleshooting\n\nOne.", "When troubleshooting, "),
        ("## If any of these holds\n\n- One.", "Read "),
        ("## If it fails\n\nRetry.\n\nOtherwise, stop.", "Read "),
        ("## Audit\n\nRun this if one is due.\n\n1. Check the date. If none is due, skip the rest.", "Read "),
    ],
)
def test_the_condition_is_the_authors_and_whole(box, section, start):
    assert pointer(box, section).startswith(start)


@pytest.mark.parametrize(
    ("section", "words_of_pointer"),
    [
        ("## Si falla la compilación\n\nEjecuta la reversión.", "Si falla la compilación, lee"),
        ("## 如果构建失败\n\n回滚。", "如果构建失败，读取"),
        ("## ビルドが失敗した場合\n\n元に戻す。", "ビルドが失敗した場合、"),
        ("## Если сборка упала\n\nОткати.", "Если сборка упала, прочитай"),
    ],
)
def test_a_pointer_speaks_the_language_of_the_text(box, section, words_of_pointer):
    assert pointer(box, section).startswith(words_of_pointer)
    assert [read["conditional"] for read in box.json("show", SKILL)["reads"]] == [True]
    box.ok("inline", SKILL, "--write")
    assert box.read(SKILL) == f"# A\n\n{section}\n"


def test_a_pointer_says_what_only_the_file_holds(box):
    assert pointer(box, "## Undo\n\n### Locally\n\nA.\n\n### In CI\n\nB.").endswith('alone has "Locally" and "In CI".')


@pytest.mark.parametrize("when", ["the build fails", "Before editing a page"])
def test_a_users_condition_makes_the_read_conditional(box, when):
    assert when[1:] in pointer(box, "## Undo\n\nDo it.", "--when", when)
    assert box.json("context", "--invoke", "a")["invoked"]["on_demand"] == 0


def test_lines_go_to_a_named_file(box):
    box.write({SKILL: "# A\n\nOne.\n\nTwo.\n\nThree.\n"})
    box.ok("extract", SKILL, "--lines", "5-5", "--to", ".claude/skills/a/more/two.md", "--write")
    assert (box.read(".claude/skills/a/more/two.md"), "`more/two.md`" in box.read(SKILL)) == ("Two.\n", True)
    box.ok("extract", SKILL, "--lines", "3-3", "--to", ".claude/skills/a/more/two.md", "--write")
    assert box.read(".claude/skills/a/more/two.md") == "Two.\n\nOne.\n"
    assert "within its body" in box.refused("extract", SKILL, "--lines", "7-99")


def test_force_overrules_what_ought_to_stay_and_not_what_would_break(box):
    box.write({SKILL: "# A\n\n## Rules\n\nHARD RULE: ask.\n\n```\na\nb\n```\n"})
    assert "--force" in box.refused("extract", f"{SKILL}#Rules")
    assert "--force" not in box.refused("extract", SKILL, "--lines", "7-8", "--force")
    box.ok("extract", f"{SKILL}#Rules", "--force", "--write")
    assert "HARD RULE" not in box.read(SKILL)


def test_extract_undo_extract_uses_the_same_file(box):
    pointer(box, "## Undo\n\nDo it.")
    once = box.snapshot()
    pointer(box, "## Undo\n\nDo it.")
    assert box.snapshot() == once


def test_a_new_name_differs_from_the_others_in_more_than_letter_case(box):
    assert "undo-2.md" in pointer(box.write({".claude/skills/a/references/Undo.md": "Mine."}), "## Undo\n\nDo it.")


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"gemini-extension.json": "{}", "commands/a.toml": 'prompt = """\n# A\n\n## B\n\nC.\n"""'}, "no path leads"),
        ({".claude/agents/a.md": "---\ntools: WebFetch\n---\n## B\n\nC.\n"}, "no tool"),
    ],
)
def test_no_pointer_is_left_that_cannot_be_followed(box, files, reason):
    assert reason in box.write(files).refused("extract", f"{list(files)[-1]}#B", "--force")


def test_a_rule_is_written_in_each_agents_own_form(box):
    box.write({"CLAUDE.md": MEMORY, "docs/grid.md": "G", ".cursor/commands/a.md": "A", "web/a.css": ""})
    box.ok("extract", "CLAUDE.md#Web", "--to", "rule", "--paths", "web/**", "*.css", "--write")
    text = WEB.replace("docs/", "../../docs/")
    assert box.read(".claude/rules/web-pages.md") == f'---\npaths: ["web/**", "*.css"]\n---\n\n{text}'
    assert box.read(".cursor/rules/web-pages.mdc") == f"---\nglobs: web/**,*.css\nalwaysApply: false\n---\n\n{text}"
    assert (box.read("CLAUDE.md"), box.findings()) == ("# Ours\n\n## Style\n\nTabs.\n", [])


def test_an_agent_without_scoped_rules_gets_a_pointer(box):
    box.write(
        {"AGENTS.md": MEMORY, "CLAUDE.md": "@AGENTS.md", ".codex/config.toml": "", "web/a.js": "", "docs/grid.md": "G"}
    )
    assert "Codex cannot load" in box.ok("extract", "AGENTS.md#Web", "--paths", "web/**", "--write")
    assert "When working on `web/**`, read `.claude/rules/web-pages.md`" in box.ok(
        "context", "--agent", "codex", "--text"
    )
    assert ([one["read_at_start"] for one in box.json("context")["items"]], box.findings()) == ([0, 0], [])


def test_a_nested_memory_file_reaches_claude_too(box):
    box.write({"AGENTS.md": MEMORY, "CLAUDE.md": "@AGENTS.md", "web/a.js": "", "docs/grid.md": "G"})
    box.ok("extract", "AGENTS.md#Web", "--to", "nested", "--paths", "web/**", "--write")
    assert ["grid" in box.ok("context", "--cwd", folder, "--text") for folder in (".", "web")] == [False, True]
    assert box.findings() == []


def test_a_skill_is_described_by_its_condition(box):
    box.write({"CLAUDE.md": MEMORY}).ok(
        "extract", "CLAUDE.md#Web", "--to", "skill", "--when", "When styling", "--write"
    )
    assert box.ok("context", "--text").endswith("Tabs.\n\n- web-pages: Web pages. Use this when styling.\n")


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--to", "rule"], "needs --paths"),
        (["--to", "skill"], "needs --when"),
        (["--to", "nested", "--paths", "*.md"], "is none"),
    ],
)
def test_a_scope_needs_its_decision(box, flags, cause):
    assert cause in box.write({"CLAUDE.md": MEMORY}).refused("extract", "CLAUDE.md#Web", *flags)


def test_a_pointer_from_a_folder_with_a_space_is_found(box):
    box.write({"my pkg/AGENTS.md": MEMORY, "my pkg/docs/grid.md": "G"}).ok(
        "extract", "my pkg/AGENTS.md#Style", "--write"
    )
    assert box.findings() == []
    assert box.json("show", "my pkg/AGENTS.md")["reads"][0]["path"] == "my pkg/references/style.md"


@pytest.mark.parametrize(
    ("read", "guarded"),
    [
        ("Read CLAUDE.md's rules.", "Read CLAUDE.md's rules (skip"),
        ("Load the `CLAUDE.md` file in full, then go on.", "file in full (skip"),
    ],
)
def test_a_guard_leaves_its_sentence_well_formed(box, read, guarded):
    box.write({"CLAUDE.md": words(30), SKILL: read}).fix("duplicate-load")
    assert guarded in box.read(SKILL)


def test_the_concise_toggle_names_the_source_of_a_generated_file(box):
    box.write({"AGENTS.md": "<!-- Generated by Ruler -->\n<!-- Source: .ruler/AGENTS.md -->\n\n# Ours\n"})
    assert "Use --file=.ruler/AGENTS.md" in box.ok("concise", "on")
