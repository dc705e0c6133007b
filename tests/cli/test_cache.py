"""The cache of `check` changes nothing but the time."""

import os

import pytest

from sandbox import words
from token_budget.reading import uses

SKILL = ".claude/skills/s{}/SKILL.md"
READ = "Read `CLAUDE.md`.\n\n"


@pytest.fixture
def large(box):
    head = "---\nname: s{}\ndescription: Does it.\n---\n"
    skills = {SKILL.format(n): f"{head.format(n)}{READ}{words(9000)}\n\n## Again\n\n{words(9000)}\n" for n in range(4)}
    return box.write({"CLAUDE.md": words(50), **skills})


def kept(cache_home):
    return list(cache_home.glob("token-budget/*"))


def test_a_second_check_judges_no_sentence_and_finds_the_same(large, cache_home, monkeypatch):
    first = large.findings()
    assert {one["rule"] for one in first} == {"duplicate-load", "oversized-body", "repeated-text"}
    monkeypatch.setattr(uses, "judge", None)
    assert (large.findings(), len(kept(cache_home))) == (first, 1)


def test_an_edited_file_is_read_again(large):
    large.findings()
    large.write({SKILL.format(0): large.read(SKILL.format(0)).replace(READ, "Skip `CLAUDE.md`.\n\n")})
    assert len(large.findings("duplicate-load")) == 3
    assert large.findings() == large.json("check", "--no-cache")["findings"]


def test_a_copy_is_found_in_an_unchanged_file_when_the_other_one_changes(large):
    before = len(large.findings("repeated-text"))
    large.write({"CLAUDE.md": words(9000)})
    assert large.findings() == large.json("check", "--no-cache")["findings"]
    assert len(large.findings("repeated-text")) != before


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"read", b"call")]
)
def test_a_damaged_cache_counts_as_empty_and_is_written_anew(large, cache_home, damage):
    first, [file] = large.findings(), kept(cache_home)
    file.write_bytes(damaged := damage(file.read_bytes()))
    assert large.findings() == first
    assert file.read_bytes() != damaged


def test_a_cache_that_cannot_be_written_is_done_without(large, cache_home):
    (cache_home / "token-budget").write_text("A file is in the way.")
    assert len(large.findings("duplicate-load")) == 4


def test_a_small_project_and_no_cache_leave_nothing_behind(large, cache_home):
    large.json("check", "--no-cache")
    large.write({SKILL.format(n): READ for n in range(4)}).findings()
    assert kept(cache_home) == []


def test_an_old_cache_of_another_project_is_deleted(large, cache_home):
    (old := cache_home / "token-budget" / "old").parent.mkdir()
    old.write_text("")
    os.utime(old, (0, 0))
    large.findings()
    assert (old.exists(), len(kept(cache_home))) == (False, 1)
