import codecs
import tempfile
import tomllib

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from sandbox import BLOCK, Sandbox

SKILL, COMMAND, TOML = ".claude/skills/a/SKILL.md", ".claude/commands/a.md", ".gemini/commands/a.toml"
BLOCKS = [
    "Plain text.",
    "- one\n- two\n  - nested",
    "1. First\n2. Second",
    "```sh\n# not a heading\nls\n```",
    "> Quote",
]
BLOCKS += [
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "See [the guide](guide.md) and [the web](https://example.com).",
    "é 漢 🙂",
]
BLOCKS += [
    "### Deeper",
    "## Other (if needed)",
    "If it fails, try again.",
    "Trailing  ",
    "---",
    "",
    'Say "hi" to C:\\dir.',
]


@settings(max_examples=250)
@given(
    blocks=st.lists(st.sampled_from(BLOCKS), min_size=1, max_size=6),
    path=st.sampled_from([SKILL, COMMAND, "AGENTS.md", TOML]),
    newline=st.sampled_from(["\n", "\r\n"]),
    form=st.sampled_from([("utf-8", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE)]),
    ending=st.sampled_from(["", "\n", "\n\n## Last\n\nEnd.\n"]),
    selection=st.none() | st.tuples(st.integers(6, 12), st.integers(0, 5)),
)
def test_extract_then_inline_gives_back_the_same_bytes(blocks, path, newline, form, ending, selection):
    body = "# Title\n\n## Part\n\n" + "\n\n".join(blocks) + ending
    text = f"prompt = '''\n{body}'''\n" if path == TOML else "\n" + body
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder).write({path: form[1] + text.replace("\n", newline).encode(form[0]), "guide.md": "G"})
        before = box.snapshot()
        lines = (selection[0], sum(selection)) if selection else (4,)
        assume(any(title.startswith("Extract") for title in box.actions(path, *lines)))
        box.act("Extract", path, *lines)
        assert len(box.snapshot()) > len(before)
        box.ok("inline", path, "--write")
        assert box.snapshot() == before


@pytest.mark.parametrize(
    ("path", "reference", "pointer"),
    [
        (SKILL, ".claude/skills/a/references/rollback.md", "references/rollback.md"),
        (COMMAND, ".claude/references/a/rollback.md", ".claude/references/a/rollback.md"),
        ("kit/commands/a.md", "kit/references/a/rollback.md", "${CLAUDE_PLUGIN_ROOT}/references/a/rollback.md"),
    ],
)
def test_where_the_text_goes(box, path, reference, pointer):
    section = "## Rollback (if the deploy fails)\n\nUndo it.\n"
    box.write({"kit/.claude-plugin/plugin.json": "{}", path: f"# A\n\n{section}"})
    box.ok("extract", f"{path}#Rollback", "--write")
    assert box.read(reference) == section
    assert f"fails)\n\nIf the deploy fails, read `{pointer}` and follow it. " in box.read(path)
    assert [read["path"] for read in box.json("show", path)["reads"]] == [reference]


def test_links_are_adjusted_and_a_taken_name_is_left_alone(box):
    box.write({SKILL: "## Part\n\nSee [it](guide.md).\n", ".claude/skills/a/guide.md": "G"})
    box.write({".claude/skills/a/references/part.md": "Mine"}).ok("extract", f"{SKILL}#Part", "--write")
    assert box.read(".claude/skills/a/references/part.md") == "Mine"
    assert "(../guide.md)" in box.read(".claude/skills/a/references/part-2.md")


def test_a_toml_command_stays_valid(box):
    box.write({TOML: 'prompt = """\n# A\n\n## Part\n\nA "quote" and a \\\\.\n"""\n'})
    before = box.snapshot()
    box.ok("extract", f"{TOML}#Part", "--write")
    assert "references/a/part.md" in tomllib.loads(box.read(TOML))["prompt"]
    assert 'A "quote" and a \\.' in box.read(".gemini/references/a/part.md")
    box.ok("inline", TOML, "--write")
    assert box.snapshot() == before


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("Use $ARGUMENTS.", "$ARGUMENTS"),
        ("Status: !`git status`", "only in the body"),
        ("Follow @style.md", "@style.md"),
        ("HARD RULE: never push.", "HARD RULE"),
        ("### Mandatory checks\n\nLint.", "MANDATORY"),
        ("Next, run /b.", "command"),
        (BLOCK, "block"),
        ("```\nopen fence", "fence"),
    ],
)
def test_what_stays_is_not_offered_and_the_reason_is_given(box, content, reason):
    box.write({COMMAND: f"# A\n\n## Part\n\n{content}\n", ".claude/commands/b.md": "B", "style.md": "S"})
    assert not [title for title in box.actions(COMMAND, 3) if title.startswith("Extract")]
    assert reason in box.refused("extract", f"{COMMAND}#Part", "--write")


def test_a_selection_never_cuts_through_a_fence(box):
    box.write({COMMAND: "Intro\n\n```markdown\nOne\n```sh\nls\n```\nTwo\n```\n"})
    assert box.actions(COMMAND, 3, 7) == {}
    assert list(box.actions(COMMAND, 3, 9)) == ["Extract the selected lines to a reference"]


def test_inline_keeps_a_reference_that_another_file_reads(box):
    box.write({SKILL: "## Part\n\nText.\n"}).ok("extract", f"{SKILL}#Part", "--write")
    box.write({COMMAND: "Read `.claude/skills/a/references/part.md`."}).ok("inline", SKILL, "--write")
    assert box.read(SKILL) == box.read(".claude/skills/a/references/part.md")
