"""The author's condition is taken whole, or not at all."""

import pytest

from token_budget.reading import conditions


@pytest.mark.parametrize(
    ("title", "when"),
    [
        ("If the build fails", "If the build fails"),
        ("Step 2: only when asked twice", "When asked twice"),
        ("Rollback (only if it fails)", "If it fails"),
        ("Rollback: optional, when it fails", "When it fails"),
        ("Rollback — unless it passed", "Unless it passed"),
        ("If a, b or the c fails, or d", "If a, b or the c fails, or d"),
        ("If it fails, retry", "If it fails"),
        ("If `a.b: c` fails (e.g. twice): retry", "If `a.b: c` fails (e.g. twice)"),
        ("Rollback", ""),
        ("What if it fails", ""),
        ("If", ""),
        ("If needed", ""),
        ("If any of these holds", ""),
        ('If it says "no', ""),
        ("If " + "a" * 237, "If " + "a" * 237),
        ("If " + "a" * 238, ""),
        ("如果构建失败：", "如果构建失败"),
        ("失敗した場合", "失敗した場合"),
        ("构建如果失败了", ""),
        ("如果", ""),
        ("If 构建 fails", "If 构建 fails"),
    ],
)
def test_in_a_title(title, when):
    assert conditions.in_title(title) == when


@pytest.mark.parametrize(
    ("title", "is_all"),
    [("If it fails:", True), ("Undo (if it fails).", True), ("If it fails, undo", False), ("If it fails X", False)],
)
def test_a_title_may_say_more_than_its_condition(title, is_all):
    assert conditions.is_all_condition(title, "If it fails") == is_all


@pytest.mark.parametrize(
    ("text", "when"),
    [
        ("- **If it fails**, retry.\nThen stop.", "If it fails"),
        ("If a fails, or b does, retry.", "If a fails, or b does"),
        ("If a fails, or b does.", ""),
        ("If it fails, retry. Otherwise stop.", ""),
        ("If it fails, retry; if it passes, stop.", ""),
        ("If it fails, retry.\nIf it passes, stop.", ""),
        ("If it fails, retry.\n  If that fails too, stop.", "If it fails"),
        ("If it fails, retry.\n- If that fails too, stop.", "If it fails"),
        ("- If it fails, retry.\n  If it passes, stop.", ""),
        ("Retry if it fails.", ""),
    ],
)
def test_in_a_first_sentence(text, when):
    assert conditions.in_first_sentence(text) == when


@pytest.mark.parametrize(
    ("content", "when"),
    [
        ("\nRun this step only\nif it fails.\n\nRetry. Stop.", "If it fails"),
        ("Only when it fails.", "When it fails"),
        ("Skip this step if it passed.", "Unless it passed"),
        ("Skip this unless it failed.", "If it failed"),
        ("Skip condition: if no test failed.", "If any test failed"),
        ("When the user asks for it, retry.", "When the user asks for it"),
        ("If it fails, retry.", ""),
        ("Only if it fails. Retry.", ""),
        ("- Only if it fails", ""),
    ],
)
def test_in_an_opening(content, when):
    assert conditions.in_opening(content) == when


@pytest.mark.parametrize(
    ("content", "holds"),
    [
        ("Retry.\n\nStop.", True),
        ("If it fails:\nRetry.", True),
        ("Retry.\nIf it fails again:\nStop.", False),
        ("Retry.\nIf it fails again, stop.", True),
        ("Retry.\nIf it passes:\nStop.", True),
        ("Retry.\nOtherwise stop.", False),
        ("  Retry.\n  Otherwise stop.", False),
        ("Retry.\n  Otherwise stop.\n- Otherwise wait.", True),
        ("Retry.\nIn all cases, stop.", False),
        ("Check the log.\nSkip this step for a fix.", False),
        ("If it fails:\nCheck the log.\nSkip this step for a fix.", False),
        ("Check the log.", True),
        ("Retry.\nCheck the log.\nSkip this step for a fix.", True),
    ],
)
def test_whether_a_condition_governs_all_of_a_text(content, holds):
    assert conditions.governs("If it fails", content) == holds
