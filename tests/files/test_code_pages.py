"""No code page is guessed: a legacy file's bytes pass through every edit, and what is added to it is ASCII."""

import pytest

SKILL, MEMORY = ".claude/skills/ship/SKILL.md", "AGENTS.md"
HEADS = {SKILL: b"---\nname: ship\ndescription: Ship a release\n---\n", MEMORY: b""}
# In Shift-JIS, the second byte of 表 and of ソ is a backslash.
PHRASES = {
    "cp1251": "Пиши коротко и ясно",
    "gbk": "保持简短，写明日期",
    "shift_jis": "表示とソースを確認",
    "cp1252": "Café naïve",
}

pytestmark = pytest.mark.parametrize("codec", PHRASES)


def section(codec):
    return f"## Notes {PHRASES[codec]}\n\n{PHRASES[codec]} 2.\n".encode(codec)


def legacy(codec, path):
    return HEADS[path] + f"# Ship\n\n{PHRASES[codec]} 1.\n\n".encode(codec) + section(codec) + b"\n## End\n\nStop.\n"


def added_lines(before, after):
    return [line for line in after.splitlines() if line not in before.splitlines()]


@pytest.mark.parametrize("path", HEADS)
def test_it_gets_one_warning(box, codec, path):
    found = box.write({path: legacy(codec, path)}).findings()
    assert [(one["rule"], one["severity"], one["path"]) for one in found] == [("not-utf8", "warning", path)]
    assert box.write({path: legacy(codec, path).decode(codec)}).findings() == []


def test_concise_mode_adds_ascii_and_takes_it_back(box, codec):
    original = legacy(codec, MEMORY)
    box.write({MEMORY: original}).ok("concise", "on")
    switched = box.snapshot()[MEMORY]
    assert switched.startswith(original)
    assert switched.removeprefix(original).isascii()
    assert box.json("concise")["concise"]
    box.ok("concise", "off")
    assert box.snapshot()[MEMORY] == original


@pytest.mark.parametrize("path", HEADS)
def test_extract_moves_the_bytes_and_inline_brings_them_back(box, codec, path):
    before = box.write({path: legacy(codec, path)}).snapshot()
    [reference] = box.json("extract", f"{path}#Notes", "--write")["created"]
    after = box.snapshot()
    assert after[reference] == section(codec)
    [pointer] = added_lines(before[path], after[path])
    assert pointer.isascii()
    assert added_lines(after[path], before[path]) == [f"{PHRASES[codec]} 2.".encode(codec)]
    box.ok("inline", path, "--write")
    assert box.snapshot() == before
