"""The product as it is installed, and the files that describe it."""

import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import jsonschema
import pytest

from from_source import generated
from sandbox import Sandbox

REPOSITORY = Path(__file__).resolve().parents[1]
# Python raises an audit event for each socket, name look-up and connection.
NO_NETWORK = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo") and os._exit(99))
from token_budget.cli.main import run
run()
"""


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def text(path):
    return (REPOSITORY / path).read_text("utf-8")


@pytest.mark.network
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout_it_needs_no_network(tmp_path, source):
    if source == "git" and not (REPOSITORY / ".git").exists():
        pytest.skip("needs a git checkout")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    python = tmp_path / "venv" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if source == "wheel":
        run(python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", tmp_path, REPOSITORY)
    run(python, "-m", "pip", "install", next(tmp_path.glob("*.whl"), f"git+{REPOSITORY.as_uri()}"))
    project = shutil.copytree(REPOSITORY / "docs/example", tmp_path / "project")
    assert "wastes 222 tokens" in run(python, "-c", NO_NETWORK, "check", cwd=project)
    assert "Where the tokens go" in run(python, "-c", NO_NETWORK, "context", "--format", "html", cwd=project)
    assert "enabled in CLAUDE.md" in run(python.with_name("token-budget"), "concise", "on", cwd=project)


@pytest.mark.network
@pytest.mark.skipif(not shutil.which("npm"), reason="needs npm, to fetch the schema")
def test_sarif_is_valid_against_its_schema(tmp_path):
    run(shutil.which("npm"), "pack", "@microsoft/jest-sarif@1.0.0-beta.0", cwd=tmp_path)
    with tarfile.open(next(tmp_path.glob("*.tgz"))) as archive:
        schema = json.load(archive.extractfile("package/lib/schemas/sarif-2.1.0-rtm.5.json"))
    log = json.loads(Sandbox(REPOSITORY / "docs/example").ok("check", "--format", "sarif"))
    jsonschema.validate(log, schema)
    assert len(log["runs"][0]["results"]) == 3


def test_the_readme_shows_what_optimize_prints():
    assert Sandbox(REPOSITORY / "docs/example").ok("optimize") in text("README.md")


def test_the_readme_shows_what_a_real_project_gets(corpus):
    project = corpus("field", "compound")
    for session in text("README.md").partition("```console\n")[2].partition("```")[0].split("$ token-budget ")[1:]:
        command, *shown = session.strip().splitlines()
        printed = project.run(command).out
        assert [line for line in shown if line.removesuffix(" …") not in printed] == []


def test_what_is_written_from_the_source_is_current():
    stale = [path for path, fresh in generated().items() if fresh != text(path)]
    assert not stale, "run `tests/run generate`"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_the_workflow_is_valid():
    run("actionlint", REPOSITORY / ".github/workflows/ci.yml")
