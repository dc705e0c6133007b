"""A folder is searched unless `git check-ignore` names it."""

import pytest

from gitrepo import git, needs_git

FOLDERS = ["build", "Build", "a", "b", "{a,b}", "v1", "vx", "#x", "!x", " x", "x", "src/build", "src/a/b", "build/keep"]
IGNORES = {
    "a name": {".gitignore": "build/\n"},
    "ignored after it was kept": {".gitignore": "!build/\nbuild/\n"},
    "kept after it was ignored": {".gitignore": "build/\n!build/\n"},
    "kept inside an ignored folder": {".gitignore": "build/\n!build/keep/\n"},
    "the contents but one": {".gitignore": "build/*\n!build/keep/\nsrc/*\n"},
    "a named class": {".gitignore": "v[[:digit:]]\n"},
    "a negated class": {".gitignore": "v[!0-9]\n[^b-z]\n"},
    "braces": {".gitignore": "{a,b}/\n"},
    "anchored": {".gitignore": "/build\nsrc/a\n"},
    "two stars": {".gitignore": "src/**/b\n**/keep\n"},
    "two stars at the end": {".gitignore": "build/**\n"},
    "escapes": {".gitignore": "\\#x\n\\!x\n"},
    "a comment": {".gitignore": "#x\n"},
    "spaces": {".gitignore": " x\nbuild  \n"},
    "an open bracket": {".gitignore": "v[1\nbuild\n"},
    "crlf": {".gitignore": "build/\r\nv?\r\n"},
    "a nested file": {".gitignore": "build/\n", "src/.gitignore": "!build/\n/a/b\n"},
}


@needs_git
@pytest.mark.parametrize("ignores", IGNORES.values(), ids=IGNORES)
def test_the_folders_that_are_searched(box, ignores):
    box.write({f"{folder}/CLAUDE.md": "@gone.md\n" for folder in FOLDERS} | ignores)
    if (box.root / "build").samefile(box.root / "Build"):
        pytest.skip("needs a file system that tells letter case apart")
    git(box, "init", "--template=")
    ignored = git(box, "check-ignore", "--", *FOLDERS, codes=(0, 1)).splitlines()
    searched = {found["path"].removesuffix("/CLAUDE.md") for found in box.findings("broken-import")}
    assert searched == set(FOLDERS) - set(ignored)
