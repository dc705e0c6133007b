import tempfile

from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import BLOCK, Sandbox, words

FILES = ["CLAUDE.md", ".claude/commands/plan.md", ".claude/skills/work/SKILL.md"]
BLOCKS = ["Read `constitution.md`.", "Read constitution.md and `guide.md`.", "Follow @constitution.md here.", BLOCK]
BLOCKS += ["Read:\n\n- `constitution.md`\n- [the guide](guide.md)", "```bash\ncat constitution.md\n```", "## Part"]
BLOCKS += ["Load the constitution.", "If it fails, read **guide.md**, then stop.", "Rules: !`cat constitution.md`"]
BLOCKS += ["Next, run /work.", "1. Run /plan\n2. Run /work", "读取 `constitution.md`。", "`guide.md` を読み込みます。"]
BLOCKS += [f"## Undo (if it fails)\n\n{words(130)}", f"```json\n{words(130, 'key')}\n```"]


@settings(max_examples=120)
@given(
    texts=st.tuples(*[st.lists(st.sampled_from(BLOCKS), max_size=5).map("\n\n".join)] * len(FILES)),
    command=st.sampled_from(
        [("check", "--fix"), ("slim", "--write"), ("slim", *FILES[1:], "--target", "40", "--write")]
    ),
)
def test_a_second_run_changes_nothing(texts, command):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder).write(dict(zip(FILES, texts, strict=True)))
        box.write(
            {"constitution.md": "Be exact.", "guide.md": "Go.", "token-budget-config.yml": "limits: {body_words: 90}"}
        )
        box.ok(*command)
        settled = box.snapshot()
        box.ok(*command)
        assert box.snapshot() == settled
        if command[0] == "check":
            assert {found["rule"] for found in box.findings()} <= {"oversized-body", "repeated-text"}
