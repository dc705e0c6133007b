import json
import os
import subprocess
from contextlib import contextmanager
from urllib.parse import quote

from sandbox import Outcome

PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine may give no other stream a handle


def on_drive(path):
    return "Z:" + str(path).replace("/", "\\")


def vs_code_uri(path):
    """With the drive letter in lower case, and its colon escaped."""
    return "file:///z%3A" + quote(str(path))


class Wine:
    def __init__(self, prepared, root):
        self.root, self.prefix = root, prepared / "prefix"
        self.python = ["wine", prepared / "python/python.exe"]
        self.program = [*self.python, "-P", "-m", "token_budget"]
        self.environment = {
            "PATH": os.environ["PATH"],
            "LANG": "C.UTF-8",
            "WINEPREFIX": str(self.prefix),
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml=",
            "WINEPATH": on_drive(prepared / "python/Library/bin"),
            "PYTHONPATH": on_drive(prepared / "packages"),
        }

    def run(self, *arguments):
        command = [*self.program, *arguments]
        done = subprocess.run(command, cwd=self.root, env=self.environment, input=b"", capture_output=True, timeout=120)
        return Outcome(done.returncode, done.stdout.decode(), done.stderr.decode())

    def ok(self, *arguments):
        outcome = self.run(*arguments)
        assert outcome.code == 0, outcome
        return outcome.out

    def json(self, *arguments):
        outcome = self.run(*arguments, "--format", "json")
        assert outcome.code in (0, 1), outcome
        return json.loads(outcome.out)

    @contextmanager
    def beside(self, program):
        """Another Windows program. It prints a line when it is ready, and may wait for its input to end."""
        command = [*self.python, "-u", "-c", program]
        with subprocess.Popen(command, cwd=self.root, env=self.environment, **PIPES) as process:
            assert process.stdout.readline()
            yield process
