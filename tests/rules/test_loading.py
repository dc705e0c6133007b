import pytest

from sandbox import BEGIN, BLOCK, END


def test_agents_md_beside_claude_md_is_never_loaded(box):
    [message] = box.check({"CLAUDE.md": "Be exact.\n", "AGENTS.md": "«never-loaded|Use tabs.»\n"})
    assert "because of CLAUDE.md" in message
    assert "adds 3 tokens" in box.fix("never-loaded")
    assert "Use tabs." in box.ok("context", "--text")


def test_an_agent_that_gets_none_of_the_memory(box):
    box.check({"AGENTS.md": "«never-loaded|Use tabs.»\n", ".codex/x": "", ".gemini/commands/a.toml": 'prompt = "A"'})
    box.fix("never-loaded")
    assert "Use tabs." in box.ok("context", "--agent", "gemini", "--text")


def test_a_rule_without_its_front_matter(box):
    box.write({".cursor/rules/scoped.mdc": "---\nglobs: *.ts\n---\nUse types.\n"})
    box.check({".cursor/rules/style.mdc": "«never-loaded|Use tabs.»\n"})
    box.fix("never-loaded", "front matter")
    assert "Use tabs." in box.ok("context", "--text")


def test_a_missing_import_and_a_cycle(box):
    box.check("""
        === CLAUDE.md
        «broken-import|@docs/gone.md»
        @a.md
        `@docs/quoted.md`
        === a.md
        «broken-import|@CLAUDE.md»
    """)


def test_a_missing_reference(box):
    box.check("""
        === .claude/skills/a/SKILL.md
        Read `references/here.md`.

        Read «missing-reference|`references/gone.md`».

        Read `references/<topic>.md`, and write `references/new.md`.
        === .claude/skills/a/references/here.md
    """)


def test_a_reference_in_a_commands_folder(box):
    box.check("""
        === .claude/commands/plan.md
        Read `.claude/commands/references/template.md` and `.claude/references/fine.md`.
        === .claude/commands/references/template.md
        «reference-listed-as-command|# Template»
        === .claude/references/fine.md
    """)


@pytest.mark.parametrize(
    "text",
    [
        f"Mine\n\n«concise-malformed|{BEGIN}»\nMine\n",
        f"«concise-malformed|{END}»\n",
        f"«concise-malformed|{END}»\n{BEGIN}\n",
        f"{BEGIN}\n«concise-malformed|{BEGIN}»\n{END}\n{END}\n",
    ],
)
def test_damaged_markers(box, text):
    box.check({"AGENTS.md": text})
    assert f"AGENTS.md:{box.marks[0][2]}:" in box.refused("concise", "on")
    assert box.run("check", "--fix").code == 1


def test_fix_drops_a_repeated_block(box):
    box.check({"AGENTS.md": f"Mine\n\n{BLOCK}\n\n«concise-malformed|{BLOCK}»\n"})
    box.ok("check", "--fix")
    assert box.read("AGENTS.md") == f"Mine\n\n{BLOCK}\n"


@pytest.mark.parametrize("fix", ["Import AGENTS.md", "Add the block"])
def test_a_block_that_claude_will_not_see(box, fix):
    box.write({"CLAUDE.md": "Mine\n", "AGENTS.md": "Ours\n", ".codex/x": ""})
    assert "Claude Code will not see" in box.run("concise", "on").err
    box.fix("concise-unreachable", fix)
    assert "concise mode (active)" in box.ok("context", "--agent", "claude", "--text")


def test_a_block_behind_codexs_cut_moves_to_the_top(box):
    box.write({"AGENTS.md": "# Title\n\n" + ("x" * 63 + "\n") * 600})
    assert "Codex will not see" in box.run("concise", "on").err
    box.fix("concise-unreachable", "Move")
    assert "concise mode (active)" in box.ok("context", "--text")
