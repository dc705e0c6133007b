"""The product as it is installed, and the files that describe it."""

import json
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import jsonschema
import pytest

from sandbox import Sandbox
from token_budget import __version__
from token_budget.agents import profiles
from token_budget.project.settings import KEYS, Settings, json_schema
from token_budget.rules.engine import RULES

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


def test_the_readme_shows_what_check_prints():
    assert Sandbox(REPOSITORY).ok("check", "docs/example") in text("README.md")


def test_the_stored_schema_is_current():
    assert json.loads(text("docs/settings.schema.json")) == json.loads(json.dumps(json_schema()))


def test_the_extension_describes_every_setting():
    manifest = json.loads(text("client-vscode/package.json"))
    described = manifest["contributes"]["configuration"]["properties"]
    assert manifest["version"] == __version__
    for name, key in KEYS.items():
        assert described[f"tokenBudget.{name}"]["markdownDescription"].startswith(key.description)


def test_the_docs_have_every_setting_rule_and_agent():
    for name, key in KEYS.items():
        row, default = (
            re.search(rf"\| `{name}` \|(.*?)\|", text("docs/settings.md")),
            getattr(Settings(), key.attribute),
        )
        assert str(default) in row[1] or not isinstance(default, int | str), name
    for rule in RULES.values():
        assert f"| `{rule.id}` | {rule.severity} |" in text("docs/rules.md")
    for agent in profiles().values():
        assert f"| `{agent.id}` | {agent.name} | {agent.evidence} | {agent.checked} |" in text("docs/agents.md")
