"""Real git in a sandbox, unaffected by the machine's own configuration."""

import os
import shutil
import subprocess

import pytest

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="needs git")


def git(box, *arguments, codes=(0,)):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    settings = ["user.name=a", "user.email=a@example.com", f"core.excludesFile={os.devnull}", "maintenance.auto=false"]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    done = subprocess.run(command, cwd=box.root, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode in codes, done
    return done.stdout


def commit(box):
    git(box, "add", "--all")
    git(box, "commit", "--allow-empty", "--message=Change")


def repository(box):
    """Commit the sandbox's files to a new branch `main`."""
    git(box, "init", "--template=", "--initial-branch=main")
    commit(box)
    return box
