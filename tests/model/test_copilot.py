"""When each of Copilot's two loaders is detected, and what the one without recordings sends."""

import pytest

from sandbox import words


def detected(box):
    return {item["agent"] for item in box.json("context")["items"]}


@pytest.mark.parametrize(
    ("path", "agents"),
    [
        (".github/copilot-instructions.md", {"copilot", "copilot-cli"}),
        (".github/instructions/a.instructions.md", {"copilot", "copilot-cli"}),
        (".github/prompts/a.prompt.md", {"copilot"}),
        (".github/workflows/ci.yml", {"codex"}),
        (".gemini/config.yaml", {"codex"}),
        (".gemini/styleguide.md", {"codex"}),
        (".gemini/settings.json", {"gemini"}),
    ],
)
def test_a_file_detects_the_programs_that_read_it(box, path, agents):
    assert detected(box.write({"AGENTS.md": "Ours.\n", path: "{}\n"})) == agents


def test_the_review_bot_does_not_hide_gemini_cli(box):
    assert detected(box.write({".gemini/config.yaml": "", ".gemini/commands/a.toml": 'prompt = "A"'})) == {"gemini"}


def test_the_local_harness_sends_equal_files_once_and_lists_agents_and_scoped_rules(box):
    box.write("""
        === AGENTS.md
        EQUAL
        === CLAUDE.md
        EQUAL
        === .claude/rules/web.md
        ---
        paths: ["web/**"]
        ---
        BODY
        === .github/agents/dba.agent.md
        ---
        description: Tunes QUERIES
        ---
        BODY
    """)
    text = box.ok("context", "--agent", "copilot", "--text")
    assert [text.count(one) for one in ("EQUAL", "QUERIES", ".claude/rules/web.md", "BODY")] == [1, 1, 1, 0]


def test_a_listing_that_is_too_long_for_both_loaders_is_one_finding(box):
    skill = "---\nname: s{}\ndescription: {}\n---\nBody.\n"
    box.write({f".github/skills/s{number}/SKILL.md": skill.format(number, words(100)) for number in range(30)})
    assert len(box.findings("listing-over-budget")) == 1
