import pytest

from sandbox import words

LINE = "x" * 63 + "\n"
QUIET = "rules: {oversized-memory: 'off', baseline-over-budget: 'off'}\n"


def test_a_body_over_the_word_limit_gives_its_size_and_a_next_step(box):
    box.write({".claude/commands/fits.md": "---\ndescription: not counted\n---\n" + "word " * 1500})
    [message] = box.check(
        {".claude/commands/a.md": "«oversized-body|# Big»\n\n" + "word " * 1495 + "\n\n# Small\n\nTwo words"}
    )
    assert "1,501 words (limit 1,500)" in message
    assert message.endswith("To trim it, give `token-budget brief .claude/commands/a.md` to your agent.")


def test_a_body_over_the_token_limit_alone(box):
    box.check({".gemini/commands/a.toml": f'«oversized-body|prompt» = "{"漢 " * 1000}{"🧮" * 1000}"\n'})


def test_memory_counts_with_its_imports(box):
    box.write({"a.md": words(1500, "a"), "b.md": words(1500, "b")})
    [message] = box.check({"CLAUDE.md": "«oversized-memory|@a.md»\n@b.md\n"})
    assert "an @import saves nothing" in message


def test_the_always_on_total_is_one_finding(box):
    box.write({"token-budget-config.yml": "agents: [claude, codex]\nlimits: {always_on_tokens: 100}\n"})
    box.check({"AGENTS.md": f"«baseline-over-budget|{words(60)}»"})


def test_codex_cuts_at_line_513(box):
    box.write({"token-budget-config.yml": QUIET}).check({"AGENTS.md": LINE * 512})
    assert box.write({"AGENTS.md": LINE * 600}).places("truncated") == ["AGENTS.md:513"]
    assert box.run("check").code == 1
    assert box.ok("context", "--text") == LINE * 512


def test_a_byte_limit_is_judged_on_the_real_bytes(box):
    assert box.write({"AGENTS.md": LINE.replace("\n", "\r\n") * 512}).places("truncated") == ["AGENTS.md:505"]


def test_no_cut_for_an_agent_without_a_limit(box):
    box.write({"token-budget-config.yml": QUIET}).check({"CLAUDE.md": LINE * 600})


def test_levels_can_be_set_for_a_path(box):
    box.write({f".claude/commands/{name}.md": "word " * 1501 for name in "ab"})
    box.write({"token-budget-config.yml": "overrides: [{paths: ['**/a.md'], rules: {oversized-body: error}}]"})
    assert [found["severity"] for found in box.findings()] == ["error", "warning"]


def test_a_library_among_a_plugins_subagents_has_no_body(box):
    box.check({".claude-plugin/plugin.json": '{"name": "kit"}', "agents/lib/notes.md": "word " * 2000})


def test_a_section_ends_with_the_tag_around_it(box):
    body = f"<tools>\n\n## If a tool fails\n\nFew.\n</tools>\n\n{'word ' * 900}\n\n"
    body += f"## If the build hangs\n\n{'step ' * 700}\n\n## End"
    [finding] = box.write({".claude/commands/a.md": body}).findings("oversized-body")
    assert ("Extract “If the build hangs” (" in finding["message"], "tool" in finding["message"]) == (True, False)


@pytest.mark.parametrize("path", ["templates/commands/How-to.md", ".claude/skills/a/AGENTS.md"])
def test_a_guide_or_a_skills_long_form_has_no_limit(box, path):
    box.check({path: "word " * 6000, ".claude/skills/a/SKILL.md": "Do it."})


def test_a_copy_that_ruler_makes_is_generated(box):
    box.write({f"{folder}/skills/a/SKILL.md": "word " * 2000 for folder in (".ruler", ".claude")})
    assert box.places("oversized-body") == [".ruler/skills/a/SKILL.md:1"]
    box.write({".claude/skills/a/SKILL.md": "word " * 2001})
    assert [found["severity"] for found in box.findings("oversized-body")] == ["info", "warning"]
