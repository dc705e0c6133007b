"""What neither Linux nor Wine has, through stand-ins: junctions, and a disk that ignores how accents are composed."""

import os
from types import SimpleNamespace
from unicodedata import normalize

import pytest

from sandbox import words
from token_budget.files import disk


class AsJunction:
    """A link to a folder, as Windows lists a junction."""

    def __init__(self, entry):
        self.name, self.path, self.is_dir, self._is_link = entry.name, entry.path, entry.is_dir, entry.is_symlink()

    def is_symlink(self):
        return False

    def stat(self, follow_symlinks):
        return SimpleNamespace(st_reparse_tag=0xA0000003 if self._is_link else 0)


def test_a_junction_is_a_link_and_its_loop_is_not_followed(box, monkeypatch):
    box.write({"CLAUDE.md": "Rules.\n", ".claude/skills/a/SKILL.md": "---\ndescription: A.\n---\nSee @gone.md\n"})
    (box.root / ".claude/skills/a/again").symlink_to(box.root / ".claude/skills")
    (box.root / "app").symlink_to(box.root)
    expected = box.json("check")
    windows = SimpleNamespace(**vars(os))
    windows.scandir = lambda folder: map(AsJunction, os.scandir(folder))
    windows.readlink = lambda link: "\\\\?\\" + os.readlink(link)
    monkeypatch.setattr(disk, "os", windows)
    monkeypatch.setattr(disk, "_HAS_JUNCTIONS", True)
    assert box.json("check") == expected
    assert len(expected["findings"]) == 1


@pytest.mark.parametrize(("on_disk", "written"), [("NFD", "NFC"), ("NFC", "NFD")])
def test_a_name_is_found_however_its_accents_are_composed(box, monkeypatch, on_disk, written):
    monkeypatch.setattr(disk.Disk, "ignores_case", True)
    name = normalize(written, "règles.md")
    box.write({normalize(on_disk, name): words(50), "CLAUDE.md": f"@{name}\n"})
    box.write({".claude/commands/plan.md": f"Read `{name}`.\n"})
    assert [found["rule"] for found in box.findings()] == ["duplicate-load"]


@pytest.mark.parametrize(("title", "there"), [("Deploy", "Deploy.md"), ("Café", normalize("NFD", "café.md"))])
def test_a_new_file_takes_no_name_that_another_system_would_take_for_an_old_one(box, title, there):
    skill = ".claude/skills/a/SKILL.md"
    box.write({skill: f"# A\n\nGo.\n\n## {title}\n\n{words(300)}\n", f".claude/skills/a/references/{there}": "Mine.\n"})
    box.ok("extract", f"{skill}#{title}", "--when", "If it fails", "--write")
    assert f"references/{title.lower()}-2.md" in box.read(skill)
