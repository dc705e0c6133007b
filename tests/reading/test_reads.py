import pytest

from token_budget.document.document import Document
from token_budget.reading.uses import Uses


def reads(text):
    return [(step.written, step.guarded) for _, step in Uses(Document("a.md", text)).of_paths() if step.verb == "read"]


@pytest.mark.parametrize(
    "text",
    [
        "Read `rules.md` before you start.",
        "Load rules.md.",
        "First read the style guide in\n`rules.md`, then start.",
        "Read these files:\n\n- `rules.md`",
        "## Required reading\n\n- `rules.md`: the house style",
        "| Read | Why |\n|---|---|\n| `rules.md` | style |",
        "```bash\ncat rules.md\n```",
        "Follow @rules.md here.",
        "Context: @{rules.md}",
        "If `rules.md` exists, read it.",
        "Read `rules.md` if it exists.",
        "Read [the rules](rules.md#naming).",
        "Read `rules.md` and update `log.md`.",
        "读取 `rules.md` 以了解规则。",
        "`rules.md` を読み込みます。",
        "Прочитайте `rules.md` перед началом.",
        "Lee el archivo `rules.md` antes de empezar.",
    ],
)
def test_read(text):
    assert reads(text) == [("rules.md", False)]


@pytest.mark.parametrize(
    "text",
    [
        "Read `rules.md` unless it is already in context.",
        "If it is not already loaded, read `rules.md`.",
        "Skip any of the following that is already in context.\n\nRead:\n\n- `rules.md`",
        "Read `rules.md`. Skip this if `/plan` has already loaded it.",
        "```bash\ncat rules.md  # skip this file if it is already in context and unchanged\n```",
    ],
)
def test_guarded_read(text):
    assert reads(text) == [("rules.md", True)]


@pytest.mark.parametrize(
    "text",
    [
        "Write the result to `rules.md`.",
        "The principles are in `rules.md`.",
        "Do NOT read `rules.md`.",
        "---\nallowed-tools: Read(rules.md)\n---\nStart.",
        "```bash\ntest -f rules.md\ngrep -c MUST rules.md\ngit add rules.md\n```",
        "```bash\ncat > rules.md <<EOF\n```",
        "Example output:\n\n```\nRead rules.md\n```",
        "The planner reads `rules.md` by itself.",
        "Read the diff and compare it against `rules.md`.",
        "<!-- Read rules.md -->",
        "Tell the user to read `rules.md`.",
    ],
)
def test_mention(text):
    assert reads(text) == []


def test_a_guard_for_one_file_leaves_the_other_unguarded():
    text = "Read `a.md` (skip this file if it is already in context and unchanged) and `b.md`."
    assert reads(text) == [("a.md", True), ("b.md", False)]


def test_a_target_is_reported_as_written():
    text = "Read `{REPO_ROOT}/a.md`.\n\nRead `docs/*.md`."
    assert reads(text) == [("{REPO_ROOT}/a.md", False), ("docs/*.md", False)]


def test_the_constitution_by_name_alone():
    assert reads("Load the constitution, then plan.") == [("the constitution", False)]
