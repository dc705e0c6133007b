"""A file that is reached by an import or an attachment is under the same limits as any other."""

import subprocess

from sandbox import COMMAND, Sandbox


def test_a_file_outside_the_project_is_searched_only_with_personal(box, tmp_path, monkeypatch):
    home = Sandbox(tmp_path / "home").write({"notes.md": "# Notes\n\nMy walrus is private.\n"})
    monkeypatch.setenv("HOME", str(home.root))
    box.write({"CLAUDE.md": "The walrus is our mascot.\n\n@~/notes.md\n"})
    plain = box.json("search", "walrus")
    assert ([item["path"] for item in plain["items"]], plain["total"]) == (["CLAUDE.md"], 1)
    personal = box.json("search", "walrus", "--personal")
    assert {item["path"] for item in personal["items"]} == {"CLAUDE.md", "~/notes.md"}


def test_an_attached_file_past_a_hard_limit_is_unreadable(box):
    box.write({".claude/commands/go.md": "Follow @blank.txt\n", "blank.txt": " " * 1_100_000})
    done = subprocess.run([*COMMAND, "context", "--invoke", "go"], cwd=box.root, capture_output=True, encoding="utf-8")
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    assert "blank.txt" in [found["path"] for found in box.findings("unreadable-file")]
