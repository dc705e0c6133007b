"""A throwaway project, and the command line run inside it.

One string holds many files: `=== path` opens a file, and `«rule|text»` marks where a finding is expected.
"""

import io
import json
import re
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from textwrap import dedent
from typing import NamedTuple

from token_budget.api.actions import offers
from token_budget.api.projects import open_project
from token_budget.cli.main import main
from token_budget.document.text import Place
from token_budget.edits.gate import checked
from token_budget.files.transaction import apply
from token_budget.model.instruction_files import instruction_files
from token_budget.rules.engine import automatic_fixes_for, findings_in, fixes_for

COMMAND = [sys.executable, "-m", "token_budget"]
BEGIN, END = "<!-- BEGIN token-budget concise-mode -->", "<!-- END token-budget concise-mode -->"
BLOCK = f"{BEGIN}\nBe brief.\n{END}"

_FILE = re.compile(r"^=== (.+)\n", re.MULTILINE)
_MARK = re.compile(r"«([a-z-]+)\|([^»]*)»")


def words(count, stem="word"):
    """Filler in which no two words are alike."""
    return " ".join(f"{stem}{number}" for number in range(count))


def all_findings(project):
    return [found for path in instruction_files(project) for found in findings_in(project, path)]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


class Sandbox:
    def __init__(self, root):
        self.root = Path(root).resolve()
        self.root.mkdir(parents=True, exist_ok=True)
        self.marks = []

    def write(self, files):
        """From a string of many files, or a mapping of paths to text or bytes."""
        if isinstance(files, str):
            parts = _FILE.split(dedent(files).lstrip("\n"))
            files = dict(zip(parts[1::2], parts[2::2], strict=True))
        for path, content in files.items():
            if isinstance(content, str):
                self.marks += [(m[1], path, content.count("\n", 0, m.start()) + 1) for m in _MARK.finditer(content)]
                content = _MARK.sub(r"\2", content).encode()
            (self.root / path).parent.mkdir(parents=True, exist_ok=True)
            (self.root / path).write_bytes(content)
        return self

    def read(self, path):
        return (self.root / path).read_bytes().decode()

    def has(self, path):
        return (self.root / path).exists()

    def uri(self, path):
        return (self.root / path).as_uri()

    def snapshot(self):
        """Every file's bytes, and every folder."""
        paths = (path for path in self.root.rglob("*") if ".git" not in path.parts)
        return {path.relative_to(self.root).as_posix(): path.is_file() and path.read_bytes() for path in paths}

    def run(self, *arguments):
        out, err = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n", write_through=True), io.StringIO()
        with chdir(self.root), redirect_stdout(out), redirect_stderr(err):
            try:
                code = main([str(argument) for argument in arguments])
            except SystemExit as stop:
                code = stop.code
        return Outcome(code, out.buffer.getvalue().decode(), err.getvalue())

    def ok(self, *arguments):
        outcome = self.run(*arguments)
        assert outcome.code == 0, outcome
        return outcome.out

    def refused(self, *arguments):
        """The message of a command that must exit with 2 and change nothing."""
        before = self.snapshot()
        outcome = self.run(*arguments)
        assert (outcome.code, self.snapshot()) == (2, before), outcome
        return outcome.err

    def json(self, *arguments):
        outcome = self.run(*arguments, "--format", "json")
        assert outcome.code in (0, 1), outcome
        return json.loads(outcome.out)

    def findings(self, rule=None, *arguments):
        return [found for found in self.json("check", *arguments)["findings"] if rule in (None, found["rule"])]

    def places(self, rule):
        return [f"{found['path']}:{found['line']}" for found in self.findings(rule)]

    def check(self, files=None):
        """Findings and marks must pair off exactly. Returns the messages."""
        found = self.write(files or {}).findings()
        assert sorted((one["rule"], one["path"], one["line"]) for one in found) == sorted(self.marks), found
        return [one["message"] for one in found]

    def fix(self, rule, title=""):
        """Apply one fix of a rule's first finding, which must then be gone and cause no other."""
        project = open_project(self.root)
        before = all_findings(project)
        finding = next(found for found in before if found.rule == rule)
        action = next(
            action
            for action in (*fixes_for(project, finding), *automatic_fixes_for(project, finding))
            if title in action.title
        )
        apply(project.location, checked(project, action.make()))
        after = [found.rule for found in all_findings(open_project(self.root))]
        assert after.count(rule) < sum(found.rule == rule for found in before)
        assert set(after) <= {found.rule for found in before}
        return action.title

    def actions(self, path, line, end_line=None):
        """The edits on offer at a line, or for a selection of whole lines, by title."""
        project = open_project(self.root)
        end = len(project.require(path).lines.line(end_line - 1)) if end_line else 0
        offered = offers(project, Place(path, line, 0, end_line or line, end))
        return {one.action.title: one.action for one in offered if not one.action.disabled}

    def act(self, title, path, line, end_line=None):
        action = next(one for name, one in self.actions(path, line, end_line).items() if name.startswith(title))
        project = open_project(self.root)
        apply(project.location, checked(project, action.make()))
