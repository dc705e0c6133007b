import codecs
import re
import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import BEGIN, BLOCK, END, Sandbox
from token_budget.tokens import o200k

LINES = [
    "",
    "",
    "# Title",
    "## Conventions",
    "## Workflow",
    "## Other",
    "café",
    "- item",
    "  indented",
    "```",
    "~~~",
    " ",
]
LINES += [f"`{BEGIN}`", f"> {BEGIN}", f"    {END}", "<!-- BEGIN other -->", "<!-- END other -->", "---", "a: b", "<!--"]
ENCODINGS = [("utf-8", b""), ("utf-8", codecs.BOM_UTF8), ("cp1252", b"")]
ENCODINGS += [("utf-16-le", codecs.BOM_UTF16_LE), ("utf-16-be", codecs.BOM_UTF16_BE)]
CLAUDE, GEMINI = {".claude/commands/a.md": "A"}, {".gemini/commands/a.toml": 'prompt = "A"'}


@settings(max_examples=300)
@given(
    lines=st.lists(st.tuples(st.sampled_from(LINES), st.integers(0, 5)), max_size=10),
    ends=st.sampled_from([["\n"], ["\r\n"], ["\r"], ["\n", "\r\n", "\r"]]),
    final=st.booleans(),
    encoding=st.sampled_from(ENCODINGS),
)
def test_on_then_off_gives_back_the_same_bytes(lines, ends, final, encoding):
    text = "".join(line + ends[pick % len(ends)] for line, pick in lines)
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder).write(
            {"AGENTS.md": encoding[1] + (text if final else text.rstrip("\r\n")).encode(encoding[0])}
        )
        before = box.snapshot()
        box.ok("concise", "on")
        enabled = box.snapshot()
        assert box.json("concise")["concise"]
        box.ok("concise", "on")
        assert box.snapshot() == enabled
        for _ in range(2):
            box.ok("concise", "off")
            assert box.snapshot() == before


def test_the_output_lines(box):
    box.write({"AGENTS.md": "Mine\n", ".agents/skills/a/SKILL.md": "A"})
    assert box.ok("concise") == "Concise mode: off\nMemory file: AGENTS.md\n"
    assert box.ok("concise", "on") == "✓ Concise mode enabled in AGENTS.md.\n"
    status = r"Concise mode: on\nMemory file: AGENTS.md\nLast toggled: \d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ\n"
    assert re.fullmatch(status, box.ok("concise", "status"))
    assert box.ok("concise", "off") == "✓ Concise mode disabled. AGENTS.md restored.\n"


@pytest.mark.parametrize(
    ("files", "flags", "chosen"),
    [
        ({"AGENTS.md": "A", "notes.md": "N"}, ["--file=notes.md"], "notes.md"),
        ({**CLAUDE, **GEMINI, "CLAUDE.md": "C"}, [], "AGENTS.md"),
        ({**CLAUDE, "AGENTS.md": "A", "CLAUDE.md": "C"}, [], "AGENTS.md"),
        ({**CLAUDE, "AGENTS.md": "A", "CLAUDE.md": "C"}, ["--set", "concise.prefer_agent=claude"], "CLAUDE.md"),
        ({**CLAUDE, "AGENTS.md": "A", "GEMINI.md": "G"}, ["--set", "concise.prefer_agent=gemini"], "AGENTS.md"),
        ({"GEMINI.md": "G", ".cursorrules": "C"}, [], ".cursorrules"),
        ({".clinerules/a.md": "A"}, [], ".clinerules/token-budget.md"),
        ({}, [], "AGENTS.md"),
        ({}, ["--file=.cursor/rules/token-budget.mdc"], ".cursor/rules/token-budget.mdc"),
    ],
    ids=["flag", "several", "shared", "preferred", "not-detected", "first", "folder", "new", "new-folders"],
)
def test_which_file(box, files, flags, chosen):
    before = box.write(files).snapshot()
    assert f"enabled in {chosen}." in box.ok("concise", "on", *flags)
    assert BEGIN in box.read(chosen)
    box.ok("concise", "off", *flags)
    assert box.snapshot() == before


def test_several_agents_are_announced(box):
    line = "Multiple agents detected → directive written to AGENTS.md (read by all).\n"
    assert line in box.write(CLAUDE | GEMINI).ok("concise", "on")


def test_a_new_file_must_not_hide_another(box):
    box.write({**CLAUDE, ".opencode/commands/a.md": "A", "CLAUDE.md": "Mine"})
    assert "--file=CLAUDE.md" in box.refused("concise", "on")


def test_a_new_rule_file_is_always_loaded(box):
    box.ok("concise", "on", "--file=.cursor/rules/token-budget.mdc")
    assert BEGIN in box.ok("context", "--agent", "cursor", "--text")


def test_a_created_file_stays_once_someone_added_to_it(box):
    box.ok("concise", "on")
    box.write({"AGENTS.md": box.read("AGENTS.md") + "Mine\n"}).ok("concise", "off")
    assert box.read("AGENTS.md") == "Mine\n"


def test_a_foreign_block_without_a_toggled_line_in_any_candidate(box):
    box.write({"AGENTS.md": "Ours\n", "GEMINI.md": f"Mine\n\n{BLOCK}\n"})
    assert box.ok("concise") == "Concise mode: on\nMemory file: GEMINI.md\n"
    box.ok("concise", "off")
    assert box.read("GEMINI.md") == "Mine\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Title\n\n## Conventions\n\nTabs.\n", "\n## Tests\n\nMany.\n"),
        ("# Workflow\n\n## Part\n\nOne.\n", "\n# Other\n"),
        ("# Title\n\n## Part\n\n### Conventions\n\nDeep.\n\n## Last\n", ""),
        (f"```\n{BLOCK}\n```\n", ""),
        ("Text\n", "\n```\nopen fence\n"),
    ],
)
def test_placement(box, before, after):
    box.write({"AGENTS.md": before + after}).ok("concise", "on")
    assert box.read("AGENTS.md").startswith(f"{before}\n{BEGIN}\n<!-- toggled")
    assert box.read("AGENTS.md").endswith(f"{END}\n{after}")


@pytest.mark.parametrize(
    ("files", "scope"),
    [
        ({".specify/memory/constitution.md": ""}, "/speckit.*"),
        ({f".claude/commands/a-long-command-name-{n}.md": "A" for n in range(30)}, "/a-long-command-name-0"),
    ],
)
def test_the_block_names_its_scope_in_under_200_tokens(box, files, scope):
    box.write(files).ok("concise", "on")
    assert scope in box.read("AGENTS.md")
    assert o200k.count(box.read("AGENTS.md")) < 200


def test_no_commands_no_effect(box):
    assert "no effect yet" in box.ok("concise", "on")


def test_custom_markers_and_directive(box):
    box.write({"token-budget-config.yml": "concise: {marker_begin: '[[on', marker_end: 'off]]', directive: Hush.}"})
    box.write({"AGENTS.md": "Mine\n"}).ok("concise", "on")
    assert re.fullmatch(r"Mine\n\n\[\[on\n.*\nHush\.\n\noff\]\]\n", box.read("AGENTS.md"), re.DOTALL)
    box.ok("concise", "off")
    assert box.read("AGENTS.md") == "Mine\n"


def test_a_read_only_file_is_refused_and_a_mode_is_kept(box):
    file = box.write({"AGENTS.md": "Mine\n"}).root / "AGENTS.md"
    file.chmod(0o444)
    assert "AGENTS.md is read-only" in box.refused("concise", "on")
    file.chmod(0o750)
    mode = file.stat().st_mode
    box.ok("concise", "on")
    assert file.stat().st_mode == mode


def test_a_link_out_of_the_workspace_is_refused(box):
    outside = box.root.parent / "outside.md"
    outside.write_text("Theirs\n")
    (box.root / "AGENTS.md").symlink_to(outside)
    assert "outside the workspace" in box.refused("concise", "on")
