import shutil
import subprocess

import pytest

from editors.programs import REPOSITORY
from sandbox import words
from windows.wine import on_drive

MEMORY = "# Règles\r\n\r\nTests come first.\r\n".encode()
SKILL = ".claude/skills/deploy/SKILL.md"


def skill_with(title):
    return f"---\ndescription: Deploys.\n---\n# Deploy\n\nGo.\n\n## {title}\n\n{words(300)}\n".replace("\n", "\r\n")


@pytest.mark.parametrize(
    "command", [["check"], ["timeline", "plan"], ["optimize"], ["count", "CLAUDE.md"]], ids=" ".join
)
def test_the_same_text_as_on_linux(box, wine, command):
    shutil.copytree(REPOSITORY / "docs/example", box.root, dirs_exist_ok=True)
    here, there = box.run(*command), wine.run(*command)
    assert here.out
    assert (there.code, there.out.replace("\r\n", "\n")) == (here.code, here.out)


def test_a_path_may_have_backslashes_a_drive_and_another_letter_case(box, wine):
    box.write({".claude/commands/plan.md": "See @gone.md\n", ".claude/commands/work.md": "See @gone.md\n"})
    for typed in (r".claude\commands\plan.md", on_drive(box.root / ".claude/commands/PLAN.md").replace("Z:", "z:")):
        assert [found["path"] for found in wine.json("check", typed)["findings"]] == [".claude/commands/plan.md"]


def test_the_toggle_there_and_back(box, wine):
    before = box.write({"CLAUDE.md": MEMORY}).snapshot()
    wine.ok("concise", "on")
    assert "concise-mode" in box.read("CLAUDE.md")
    assert "\n" not in box.read("CLAUDE.md").replace("\r\n", "")
    wine.ok("concise", "off")
    assert box.snapshot() == before


@pytest.mark.parametrize(
    ("title", "there", "name"),
    [
        ("Rollback", "", "rollback"),
        ("COM1", "", "com1-notes"),
        ("LPT1", "", "lpt1-notes"),
        ("Notes", "Notes", "notes-2"),
    ],
)
def test_an_extraction_and_its_inverse(box, wine, title, there, name):
    references = ".claude/skills/deploy/references"
    before = box.write({SKILL: skill_with(title).encode(), f"{references}/{there or 'other'}.md": "Mine.\n"}).snapshot()
    wine.ok("extract", f"{SKILL}#{title}", "--when", "If it fails", "--write")
    assert f"`references/{name}.md`" in box.read(SKILL)
    assert words(300) + "\r\n" in box.read(f"{references}/{name}.md")
    wine.ok("inline", SKILL, "--write")
    assert box.snapshot() == before


def test_a_write_waits_for_a_program_that_has_the_file_open_for_a_moment(box, wine):
    box.write({"CLAUDE.md": MEMORY})
    until_we_try = "any(glob.glob('.token-budget-*.tmp') or time.sleep(0.01) for _ in range(6000))"
    with wine.beside(f"import glob, time\nfile = open('CLAUDE.md')\nprint()\n{until_we_try}\ntime.sleep(0.3)"):
        wine.ok("concise", "on")
    assert "concise-mode" in box.read("CLAUDE.md")


def test_a_file_that_stays_open_is_left_as_it_was(box, wine):
    before = box.write({"CLAUDE.md": MEMORY}).snapshot()
    with wine.beside("import sys\nfile = open('CLAUDE.md')\nprint()\nsys.stdin.read()"):
        outcome = wine.run("concise", "on")
    assert "Could not write CLAUDE.md: another program has it open" in outcome.err
    assert (outcome.code, box.snapshot()) == (2, before)


def build_git(folder, mark):
    """A `git.exe` that only leaves a mark."""
    folder.mkdir(exist_ok=True)
    source = f'#include <stdio.h>\nint main(void) {{ fclose(fopen("Z:{mark}", "w")); return 1; }}'
    subprocess.run(["x86_64-w64-mingw32-gcc", "-xc", "-", "-o", folder / "git.exe"], input=source.encode(), check=True)


def test_git_is_the_one_on_the_path_and_never_the_projects(box, wine, tmp_path):
    box.write({"CLAUDE.md": MEMORY, "session-state.md": "## Step: plan\n"})
    build_git(box.root, tmp_path / "the project's")
    wine.ok("check")
    build_git(tmp_path / "bin", tmp_path / "the installed")
    wine.environment["WINEPATH"] += ";.;" + on_drive(tmp_path / "bin")
    wine.ok("check")
    assert [path.name for path in tmp_path.glob("the *")] == ["the installed"]


@pytest.fixture
def share(wine, tmp_path):
    r"""A folder of this machine, which Wine shows as \\host\share."""
    link = wine.prefix / "dosdevices/unc/host/share"
    link.parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / "share").mkdir()
    link.unlink(missing_ok=True)
    link.symlink_to(tmp_path / "share")
    yield tmp_path / "share"
    link.unlink()


WATCHING = """
import sys
from token_budget.cli.main import run
sys.addaudithook(lambda event, given: event in ("open", "os.scandir") and "host" in str(given[0]) and print("TOUCHED"))
run()
"""


def test_a_project_cannot_have_a_share_read(box, wine, share):
    (share / "x.md").write_text("Theirs.\n")
    marketplace = '{"plugins": [{"name": "far", "source": "//host/share"}]}'
    imports = "@//host/share/x.md\n\n@~///host/share/x.md\n"
    box.write(
        {"CLAUDE.md": imports, "GEMINI.md": "@/\\host\\share\\x.md\n", ".claude-plugin/marketplace.json": marketplace}
    )
    wine.program = [*wine.python, "-P", "-c", WATCHING]
    assert "CLAUDE.md" in (shown := wine.ok("context", "--detail", "standard"))
    assert "TOUCHED" not in shown + wine.ok("check")


def test_a_project_may_itself_lie_on_a_share(wine, share):
    (share / "app/.git").mkdir(parents=True)
    (share / "app/CLAUDE.md").write_text("@rules.md\n")
    (share / "app/rules.md").write_text("@gone.md\n")
    assert [found["path"] for found in wine.json("check", r"\\host\share\app")["findings"]] == ["rules.md"]
