"""What an agent's own settings switch off, add or raise."""

import json

import pytest

from sandbox import words


def skill(name, header=""):
    return f"---\nname: {name}\ndescription: About {name}.\n{header}---\nBody of {name}.\n"


def test_claudes_skill_overrides_and_scoped_skills(box):
    box.write({f".claude/skills/{name}/SKILL.md": skill(name) for name in "abc"})
    box.write({".claude/skills/d/SKILL.md": skill("d", "paths: [src/**]\n")})
    box.write({".claude/settings.json": '{"skillOverrides": {"a": "off", "b": "name-only"}}'})
    assert box.ok("context", "--text") == "- b\n- c: About c.\n"


def test_only_the_selected_output_style_is_sent(box):
    box.write({f".claude/output-styles/{name}.md": skill(name) for name in "ab"})
    assert box.write({".claude/settings.json": '{"outputStyle": "b"}'}).ok("context", "--text") == "Body of b.\n"


@pytest.mark.parametrize(
    ("settings", "count"),
    [({}, 1), ({"skillListingBudgetFraction": 0.02}, 0), ({"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "50000"}}, 0)],
)
def test_the_listing_budget_can_be_raised(box, settings, count):
    box.write({f".claude/commands/c{n}.md": f"---\ndescription: {'x' * 1000}\n---\n" for n in range(30)})
    box.write({".claude/settings.json": json.dumps(settings)})
    assert len(box.findings("listing-over-budget")) == count


def test_codexs_instructions_and_descriptions(box):
    config = (
        'developer_instructions = "Inline."\nmodel_instructions_file = "m.md"\nfeatures.omit_skill_descriptions = false'
    )
    box.check({".codex/config.toml": config, ".codex/m.md": "From a file.", ".agents/skills/a/SKILL.md": skill("a")})
    assert box.ok("context", "--text").startswith("Inline.\n\nFrom a file.\n\n- a: About a.")


def test_codex_no_longer_has_prompts(box):
    assert "go" in box.write({".codex/prompts/go.md": "Go."}).refused("context", "--agent", "codex", "--invoke", "go")


def test_opencodes_further_and_denied_skills(box):
    box.write({".opencode/skills/secret-a/SKILL.md": skill("secret-a"), "more/b/SKILL.md": skill("b")})
    box.write({"opencode.json": '{"permission": {"skill": {"secret-*": "deny"}}, "skills": {"paths": ["more"]}}'})
    sent = box.ok("context", "--text")
    assert ("secret" in sent, "About b." in sent) == (False, True)


def test_roos_memory_and_skill_names(box):
    box.write({"AGENT.md": "Shared.", "AGENTS.local.md": "Mine."})
    [message] = box.check({".roo/skills/a/SKILL.md": skill("other").replace("---", "«never-loaded|---»", 1)})
    assert ("like its folder" in message, box.ok("context", "--text")) == (True, "Shared.\n\nMine.\n")


def test_a_subagent_is_sent_the_skills_that_it_preloads(box):
    box.write({".claude/agents/helper.md": skill("helper", "skills: [a, b]\n")})
    box.write({f".claude/skills/{name}/SKILL.md": skill(name) for name in "ab"})
    assert box.ok("context", "--invoke", "helper", "--text").endswith("Body of helper.\n\nBody of a.\n\nBody of b.\n")


def test_a_long_text_from_a_hook_is_cut_to_a_preview(box):
    box.write({"CLAUDE.md": "Mine.", "token-budget-config.yml": "always_on_extra: [long.md]"})
    box.check({"long.md": f"«truncated|{words(2000)}»"})
    assert len(box.ok("context", "--text")) < 2100
