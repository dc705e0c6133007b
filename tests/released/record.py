"""Record a release: `python -m released.record PATH/TO/token-budget`, from `tests/`.

It writes a folder named for the program's version beside this file. The tests hold the product to every such folder.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from released import interface, stored
from sandbox import Outcome, Sandbox


class Installed(Sandbox):
    """A new project, in which another installation's command line runs."""

    def __init__(self, parent, program):
        super().__init__(Path(mkdtemp(dir=parent), "project"))
        (self.root / ".git").mkdir()
        self.program = program

    def run(self, *arguments):
        done = subprocess.run([*self.program, *arguments], cwd=self.root, capture_output=True, encoding="utf-8")
        return Outcome(done.returncode, done.stdout, done.stderr)


def record_case(box, files, step):
    before = stored.pack(box.write(files).snapshot())
    step(box, box.program)
    written = {path: content for path, content in stored.pack(box.snapshot()).items() if content != before.get(path)}
    assert written, f"the step changed nothing in {before}"
    return {"before": before, "written": written}


def shortest(facts):
    """Without the keys and containers that a longer path implies."""

    def implied(fact):
        path = fact.removesuffix(": object").removesuffix(": array")
        longer = (f"{path}.", f"{path}[]", f"{fact}: ", f"{fact} = ", f"{fact} defaults ")
        return "$" in fact and any(other.startswith(longer) for other in facts)

    return sorted(fact for fact in facts if not implied(fact))


def record(program, scratch):
    os.environ["HOME"] = str(Sandbox(Path(scratch, "home")).write(interface.PERSONAL).root)
    for name in [name for name in os.environ if name.startswith(("PYTHONPATH", "SPECKIT_TOKEN_BUDGET_"))]:
        del os.environ[name]
    folder = Path(__file__).parent / Installed(scratch, program).ok("--version").split()[-1]
    recordings = {
        "interface": {
            area: shortest(interface.facts(area, Installed(scratch, program), program)) for area in interface.AREAS
        },
        "stored": {
            kind: {name: record_case(Installed(scratch, program), *case) for name, case in cases.items()}
            for kind, cases in stored.CASES.items()
        },
    }
    folder.mkdir(exist_ok=True)
    for name, recording in recordings.items():
        (folder / f"{name}.json").write_bytes(json.dumps(recording, indent=1, ensure_ascii=False).encode() + b"\n")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        record([os.path.abspath(sys.argv[1])], scratch)
