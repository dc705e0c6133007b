"""Kinds of fault that users have reported in similar tools, each cut down to a small input."""

import codecs

import pytest

from sandbox import BEGIN, words
from token_budget.api.hover import hover
from token_budget.api.projects import open_project
from token_budget.tokens import o200k

COMMAND = ".claude/commands/plan.md"
READ = "Read `constitution.md`.\n"


def hovered(box, path, line):
    return hover(open_project(box.root), path, line, 1).markdown


def test_a_listing_entry_and_a_body_are_two_figures(box):
    body = "word " * 3200
    box.write({COMMAND: f"---\ndescription: Plan it\n---\n{body}"})
    answer, entry = box.json("context", "--invoke", "plan"), o200k.count("- plan: Plan it\n")
    assert (answer["items"][0]["tokens"], answer["invoked"]["on_invocation"]) == (entry, o200k.count(body))
    assert f"Claude Code: {entry} " in hovered(box, COMMAND, 1)
    assert f"Claude Code: {o200k.count(body):,} " in hovered(box, COMMAND, 1)


def test_imports_are_in_the_cost_and_show_on_each_import(box):
    box.write({"CLAUDE.md": "# Memory\n@a.md\n@b.md\n", "a.md": words(600, "a"), "b.md": words(900, "b")})
    sizes = [o200k.count(box.read(path)) for path in ("CLAUDE.md", "a.md", "b.md")]
    assert box.json("context")["items"][0]["tokens"] == sum(sizes)
    assert all(f"{sizes[line - 1]:,} tokens" in hovered(box, "CLAUDE.md", line) for line in (2, 3))


def test_hover_shows_the_body_and_the_files_read(box):
    box.write({COMMAND: "# Plan\n\nRead `guide.md`.\n", "guide.md": "A line.\n" * 4000})
    assert f"Body: **{o200k.count(box.read(COMMAND))} tokens**" in hovered(box, COMMAND, 1)
    assert "12,000 on every run" in hovered(box, COMMAND, 1)


@pytest.mark.parametrize(
    ("comment", "settings"),
    [
        ("<!-- token-budget: ignore oversized-body -->\n", ""),
        ("", "overrides: [{paths: ['**/plan.md'], limits: {body_words: 5000}}]"),
    ],
)
def test_a_skill_that_is_large_on_purpose(box, comment, settings):
    assert box.write({COMMAND: "---\na: b\n---\n" + "word " * 2000}).findings("oversized-body")
    box.check({COMMAND: f"---\na: b\n---\n{comment}" + "word " * 2000, "token-budget-config.yml": settings})


def test_one_byte_past_codexs_limit(box):
    text = ("x" * 127 + "\n") * 256
    assert box.write({"AGENTS.md": text}).places("truncated") == []
    assert box.write({"AGENTS.md": text + "x"}).places("truncated") == ["AGENTS.md:257"]
    box.write({"token-budget-config.yml": "agent_limits: {codex: {memory_bytes: 65536}}"})
    assert box.places("truncated") == []


def test_nested_files_share_the_limit_and_siblings_do_not(box):
    line = "x" * 1023 + "\n"
    box.write({"AGENTS.md": line * 24, "a/AGENTS.md": line * 12, "b/AGENTS.md": line * 6, "c/AGENTS.md": line * 6})
    assert box.places("truncated") == ["a/AGENTS.md:9"]


def test_descriptions_past_the_listing_budget(box):
    for number in range(30):
        description = "word " * (280 if number == 7 else 180)
        box.write({f".claude/skills/s{number}/SKILL.md": f"---\ndescription: {description}\n---\n"})
    [finding] = box.findings("listing-over-budget")
    assert finding["path"] == ".claude/skills/s7/SKILL.md"
    assert "s7 (" in finding["message"]


def test_a_link_is_one_file_and_an_edit_keeps_it(box):
    box.write({"AGENTS.md": f"«oversized-memory|{words(3000)}»\n"})
    (box.root / "CLAUDE.md").symlink_to("AGENTS.md")
    box.check()
    box.ok("concise", "on", "--file=CLAUDE.md")
    assert (box.root / "CLAUDE.md").is_symlink()
    assert box.read("AGENTS.md").count(BEGIN) == 1


def test_a_second_read_is_guarded_and_never_deleted(box):
    implement = ".claude/commands/implement.md"
    box.write({"constitution.md": "Be exact.", COMMAND: READ + "\nNext, run /implement.", implement: READ})
    box.ok("check", "--fix")
    assert [(read["path"], read["guarded"]) for read in box.json("show", implement)["reads"]] == [
        ("constitution.md", True)
    ]


def test_a_begin_marker_without_an_end(box):
    box.write({"AGENTS.md": f"{BEGIN}\nMy own text.\n"})
    assert all("AGENTS.md:1: " in box.refused("concise", state) for state in ("on", "off", "on"))


def test_the_block_uses_the_files_line_ends(box):
    before = box.write({"AGENTS.md": codecs.BOM_UTF8 + b"# Mine\r\n"}).snapshot()
    box.ok("concise", "on")
    assert box.read("AGENTS.md").count("\n") == box.read("AGENTS.md").count("\r\n") > 5
    box.ok("concise", "off")
    assert box.snapshot() == before


def test_a_claude_md_that_only_imports_stays_as_it_is(box):
    box.write({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "Mine\n"})
    assert box.run("concise", "on").err == ""
    assert (box.read("CLAUDE.md"), BEGIN in box.read("AGENTS.md")) == ("@AGENTS.md\n", True)


@pytest.mark.parametrize("path", ["CLAUDE.md", "GEMINI.md"])
def test_a_package_or_a_handle_is_no_import(box, path):
    box.check({path: "Install @types/node and @scope/pkg.js, then ask @maria or ops@example.com.\n"})


def test_a_readme_is_no_instruction_file(box):
    box.check({"CLAUDE.md": "@constitution.md\n", "constitution.md": "Be exact.", "README.md": READ * 2})


def test_an_exclusion_holds_in_a_cross_file_rule(box):
    box.write({"constitution.md": "Be exact.", COMMAND: READ + "\nNext, run /work.", ".claude/commands/work.md": READ})
    assert box.findings("duplicate-constitution")
    box.check({"token-budget-config.yml": "exclude: ['**/plan.md']"})


def test_a_baseline_fails_only_on_growth(box):
    check = ("check", "--fail-on", "warning", "--baseline", "base.json")
    box.write({COMMAND: "word " * 2000}).ok("check", "--write-baseline", "base.json")
    assert box.run(*check).code == 0
    assert box.write({COMMAND: "word " * 1900}).run(*check).code == 0
    assert box.write({COMMAND: "word " * 2101}).run(*check).code == 1
