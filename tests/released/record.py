"""Record a release: `python -m released.record PATH/TO/token-budget COMMIT`, from `tests/`.

It writes a folder beside this file, named for the program's version and its commit, with what no other such folder
holds. The tests hold the product to all of them.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from released import interface, stored
from sandbox import Outcome, Sandbox

HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "PI_CODING_AGENT_DIR", "XDG_DATA_HOME")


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
    remarks = step(box, box.program) or {}
    written = {path: content for path, content in stored.pack(box.snapshot()).items() if content != before.get(path)}
    assert written, f"the step changed nothing in {before}"
    return {"before": before, "written": written, **remarks}


def shortest(facts):
    """Without the keys and containers that a longer path implies."""

    def implied(fact):
        path = fact.removesuffix(": object").removesuffix(": array")
        longer = (f"{path}.", f"{path}[]", f"{fact}: ", f"{fact} = ", f"{fact} defaults ")
        return "$" in fact and any(other.startswith(longer) for other in facts)

    return sorted(fact for fact in facts if not implied(fact))


def undated(case):
    return re.sub(r"toggled: [\dTZ:-]+", "", json.dumps(case))


def news(recording, others):
    """The facts of each area, or the cases of each kind, that no other release has."""
    for other in others:
        for key, known in other.items():
            if isinstance(known, list):
                recording[key] = [fact for fact in recording[key] if fact not in known]
            else:
                same = [name for name, case in known.items() if undated(case) == undated(recording[key].get(name))]
                recording[key] = {name: case for name, case in recording[key].items() if name not in same}
    return {key: found for key, found in recording.items() if found}


def record(program, commit, scratch):
    os.environ["HOME"] = str(Sandbox(Path(scratch, "home")).write(interface.PERSONAL).root)
    for name in [name for name in os.environ if name.startswith(("PYTHONPATH", "SPECKIT_TOKEN_BUDGET_", *HOMES))]:
        del os.environ[name]
    version = Installed(scratch, program).ok("--version").split()[-1]
    folder = Path(__file__).parent / f"{version}-{commit}"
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
        others = [
            json.loads(path.read_bytes()) for path in folder.parent.glob(f"*/{name}.json") if path.parent != folder
        ]
        (folder / f"{name}.json").write_bytes(
            json.dumps(news(recording, others), indent=1, ensure_ascii=False).encode() + b"\n"
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    with TemporaryDirectory() as scratch:
        record([os.path.abspath(sys.argv[1])], sys.argv[2], scratch)
