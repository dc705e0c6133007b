"""`check` in a real git repository."""

import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from gitrepo import needs_git, repository
from sandbox import COMMAND, Sandbox

GO = ".claude/commands/go.md"

pytestmark = needs_git


@pytest.fixture
def package(box):
    """A project in the folder `pkg/` of a repository."""
    package = Sandbox(box.root / "pkg").write({"token-budget-config.yml": "limits: {body_words: 1000}\n"})
    package.write(
        {"CLAUDE.md": "@constitution.md\n", "constitution.md": "Be exact.\n", GO: "Read `constitution.md`.\n"}
    )
    repository(box)
    return package


def both_ways(box, package, form):
    """The output from inside the project, and from the repository's root."""
    return [package.ok("check", "--format", form), box.ok("check", "pkg", "--format", form)]


def test_github_annotations_have_paths_from_the_repositorys_root(box, package):
    for output in both_ways(box, package, "github"):
        assert output.startswith(f"::warning file=pkg/{GO},line=1,")


def test_sarif_has_paths_from_the_repositorys_root(box, package):
    for output in both_ways(box, package, "sarif"):
        [result] = json.loads(output)["runs"][0]["results"]
        own, related = (
            {place["physicalLocation"]["artifactLocation"]["uri"] for place in result[key]}
            for key in ("locations", "relatedLocations")
        )
        assert own == {f"pkg/{GO}"}
        assert "pkg/CLAUDE.md" in related


def test_json_keeps_paths_from_the_projects_root(package):
    assert package.places("duplicate-constitution") == [f"{GO}:1"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell")
def test_git_is_not_started_once_for_each_state_file(box, tmp_path):
    paths = [f"specs/{number:02}/session-state.md" for number in range(50)]
    repository(box.write({path: f"## Step: plan\n\n- one\n- {path}\n" for path in paths}))
    box.write(dict.fromkeys([paths[0], paths[-1]], "## Step: plan\n\n- one\n"))
    log, real = tmp_path / "starts", shutil.which("git")
    script = f'#!/bin/sh\necho >> {shlex.quote(str(log))}\nexec {shlex.quote(real)} "$@"\n'
    folder = Sandbox(tmp_path / "bin").write({"git": script}).root
    (folder / "git").chmod(0o755)
    environment = os.environ | {"PATH": f"{folder}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run([*COMMAND, "check", "--format", "json"], cwd=box.root, env=environment, capture_output=True)
    found = [(one["rule"], one["path"]) for one in json.loads(done.stdout)["findings"]]
    assert found == [("state-overwritten", paths[0]), ("state-overwritten", paths[-1])]
    assert 1 <= log.read_text().count("\n") <= 5
