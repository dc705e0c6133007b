"""Text that an agent does not get, or gets when it should not."""

import re
from pathlib import Path

import pytest
import yaml

from sandbox import words

SKILL = "«never-loaded|---»\nname: a\ndescription: Does it.\n---\nDo it.\n"
CODEX = {".codex/config.toml": ""}


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({".claude/skills/group/a/SKILL.md": SKILL}, "at that depth only"),
        ({".claude/skill/a/SKILL.md": SKILL}, "Rename the folder"),
        ({".claude/skills/a/skill.md": SKILL}, "must be SKILL.md"),
        ({".claude/skills/a.md": SKILL}, "a folder of its own"),
        ({".agents/skills/a/SKILL.md": SKILL.replace("description", "summary")}, "Give it a description"),
        ({"claude.md": "«never-loaded|Mine.»"}, "Rename it to CLAUDE.md"),
        ({".gemini/GEMINI.md": "«never-loaded|Mine.»"}, "Move it to ./GEMINI.md"),
        ({"copilot-instructions.md": "«never-loaded|Mine.»"}, "Move it to ./.github/copilot-instructions.md"),
        ({"CLAUDE.md": "AGENTS.md", "AGENTS.md": "«never-loaded|Ours.»", **CODEX}, "checked out as text"),
    ],
)
def test_why_a_file_is_not_loaded(box, files, cause):
    [message] = box.check(files)
    assert cause in message


@pytest.mark.parametrize(
    "files",
    [
        {".claude/skills/_old/a/SKILL.md": "Do it."},
        {".claude/skills/a/SKILL.md": "Do it.", ".claude/skills/a/part/SKILL.md": "A part."},
        {".claude/skills/group/a/SKILL.md": "Do it.", "CLAUDE.md": "See .claude/skills/group/a/SKILL.md."},
        {"CLAUDE.md": "Mine.", "AGENTS.md": "For other agents. All is in CLAUDE.md."},
        {"CLAUDE.md": "Mine.", "CONTEXT.md": "A glossary."},
        {"CLAUDE.md": "Mine.", ".codex/INSTALL.md": "How to install.", "gemini-extension.json": "{}"},
    ],
)
def test_what_is_set_aside_or_meant_for_others_is_left_alone(box, files):
    box.check(files)


def test_many_files_with_one_cause_are_one_finding(box):
    [finding] = box.write({f".claude/skills/group/s{n}/SKILL.md": "Do it." for n in range(5)}).findings()
    assert ("4 more files" in finding["message"], len(finding["related"])) == (True, 4)


def test_an_import_that_an_agent_does_not_expand(box):
    box.write({"CLAUDE.md": "@AGENTS.md", "a.md": "A.", "b.md": "B.", **CODEX})
    [message] = box.check({"AGENTS.md": "Named as in @b.md here.\n\n«broken-import|@a.md»\n"})
    assert message.startswith("Codex does not expand")


def test_an_import_with_a_space(box):
    [message] = box.check({"CLAUDE.md": "«broken-import|@our» notes/a.md\n", "our notes/a.md": "A."})
    assert "backslash" in message


def test_a_rule_scoped_with_another_agents_key(box):
    path = ".claude/rules/web.md"
    box.check({path: '---\ndescription: Web.\n«scope-ignored|applyTo»: "*.{ts,js}, web/**"\n---\nBe tidy.\n'})
    box.fix("scope-ignored")
    assert 'paths: ["*.{ts,js}", "web/**"]' in box.read(path)
    assert box.ok("context", "--text") == ""


@pytest.mark.parametrize(
    "header", ["globs: '**/*'", "globs: a/*\nalwaysApply: true", "globs: a/*\npaths: a/*", "globs:"]
)
def test_a_rule_that_is_loaded_as_its_author_meant(box, header):
    box.check({".claude/rules/web.md": f"---\n{header}\n---\nBe tidy.\n"})


@pytest.mark.parametrize(
    ("command", "order", "count"),
    [
        (".opencode/commands/go.md", "Read `big.md`.", 1),
        (".opencode/commands/go.md", "Read the first section of `big.md`.", 0),
        (".claude/commands/go.md", "Read `big.md`.", 0),
    ],
)
def test_a_read_past_the_agents_read_limit(box, command, order, count):
    assert len(box.write({command: order, "big.md": "line\n" * 2001}).findings("oversized-read")) == count


@pytest.mark.parametrize(
    "text",
    [
        "```bash\nROOT=$(pwd)\n{0}\n```\n\nThen:\n\n```bash\nROOT=$(pwd)\n{0}\n```\n",
        "Fill in `a.md`. {0}\n\nFill in `b.md`. {0}\n",
        "## Mail\n\n### Test\n\n{0}\n\n## Chat\n\n### Test\n\n{0}\n",
    ],
)
def test_preambles_and_parallel_cases_are_no_repeated_text(box, text):
    box.check({".claude/commands/go.md": text.format(words(100))})


@pytest.mark.parametrize(
    "path",
    [
        ".claude/settings.json",
        ".codex/config.toml",
        "opencode.jsonc",
        "a/.claude-plugin/plugin.json",
        "A.md",
        ".token-budget-baseline.json",
    ],
)
def test_the_pre_commit_hook_runs_for_all_that_changes_a_verdict(path):
    [hook] = yaml.safe_load((Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text())
    assert re.search(hook["files"], path)
    assert not re.search(hook["files"], "src/main.py")


def test_memory_in_an_agents_folder_that_a_command_reads_is_in_its_place(box):
    box.check({".gemini/GEMINI.md": "Tabs.", ".gemini/commands/go.toml": 'prompt = "Read `.gemini/GEMINI.md`."'})


def test_a_short_shared_memory_beside_a_full_one_is_for_other_agents(box):
    box.check({"AGENTS.md": "Tabs.", "CLAUDE.md": "Use tabs in each file. " * 200})


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": "Ours.", "seed/AGENTS.md": "Theirs."},
        {".github/copilot-instructions.md": "Pick our agents.", ".opencode/commands/go.md": "Go."},
        {".opencode/AGENTS.md": "Theirs.", ".opencode/package.json": "{}", ".opencode/commands/go.md": "Go."},
    ],
)
def test_memory_that_is_for_another_agent_or_project(box, files):
    box.check(files)
