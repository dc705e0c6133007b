"""An edit's own words are in the language of the text around them."""

import pytest

from sandbox import words
from token_budget.reading.cues import cues_for, language_of

SKILL = ".claude/skills/a/SKILL.md"
FOREIGN = ["Margaret", "Muñoz", "Lee or me", "Иван", "田中", "さくら", "민수"]


@pytest.mark.parametrize("name", FOREIGN)
@pytest.mark.parametrize("form", ["Read `CLAUDE.md`, and ask {} about it.", "Read these:\n\n- `CLAUDE.md`, by {}"])
def test_a_foreign_name_leaves_a_guard_in_english(box, form, name):
    box.write({SKILL: form.format(name), "CLAUDE.md": words(60)}).ok("check", "--fix")
    assert "`CLAUDE.md` (skip this file if" in box.read(SKILL)


@pytest.mark.parametrize(
    ("text", "pointer"),
    [
        *((f"Send the log to {name}.", "Read `references/a.md` now") for name in FOREIGN),
        ("Lee el registro y avisa a Margaret.", "Lee ahora"),
        ("Прочитай журнал и запусти `read the log and load it`.", "рочитай"),
    ],
)
def test_a_pointer_is_in_the_language_of_most_of_its_section(box, text, pointer):
    box.write({SKILL: f"# Title\n\n## A\n\n{text}\n"}).ok("extract", f"{SKILL}#A", "--write")
    assert pointer in box.read(SKILL)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("读取 README and the 规则文件，然后开始。", "zh"),
        ("讀取這個檔案。", "zh-hant"),
        ("設定を読み込む。", "ja"),
        ("규칙을 읽으세요. Muñoz", "ko"),
        ("Прочитай правила, их написал 田中.", "ru"),
    ],
)
def test_of_several_languages_the_one_with_most_words_is_chosen(text, language):
    assert language_of(text).languages[-1] == language


@pytest.mark.parametrize("text", ["Do not argue with it.", "The callee returns."])
def test_an_english_word_ending_is_no_sign_of_spanish(text):
    assert cues_for(text).is_english
