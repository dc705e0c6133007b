"""Token Budget beside its peers, in one run: `tests/run bench [--project FOLDER]`. Exits 1 if a bound is missed."""

import argparse
import compileall
import os
import platform
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
import token_budget
from bench.generate import CONSTITUTION, LARGE, MEDIUM, generate
from bench.transcripts import generate_transcripts
from rpc import Rpc

BIN = Path(sys.executable).parent
ENV = {**os.environ, "DO_NOT_TRACK": "1", "AGNIX_TELEMETRY": "0"}
OURS = [BIN / "token-budget", "check", "--format", "json"]
SERVE = [BIN / "token-budget", "serve"]
AGNIX = [BIN / "agnix", "--format", "json", "--max-files", "0", "."]
SKILLSAW = [BIN / "skillsaw", "lint", "--no-custom-rules", "--format", "json", "."]
RUMDL = [BIN / "rumdl", "server", "--no-config"]
USAGE = [BIN / "token-budget", "usage", "--format", "json"]
PARSE = "import json, sys\nfor path in sys.argv[1:]:\n for line in open(path, 'rb'): json.loads(line)\nprint({})"
BARE = [sys.executable, "-c", "from pygls.lsp.server import LanguageServer; LanguageServer('bare', '1').start_io()"]


def wall(command, cwd, env=ENV):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True)
    elapsed = time.perf_counter() - start
    if done.returncode not in (0, 1) or not done.stdout.startswith(b"{"):
        raise SystemExit(f"{command[0]} failed: {done.stderr.decode()[-500:]}")
    return elapsed


def in_turns(rounds, *measures):
    """The median of each measure. They take turns, so that a busy moment hits all alike."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def time_to_initialize(command, root):
    start = time.perf_counter()
    with Rpc(command, env=ENV) as server:
        server.start(root)
        return time.perf_counter() - start


class Typist:
    """Types in the middle of one file, sending the whole text each time. Every tenth edit adds or drops a read."""

    def __init__(self, server, path):
        self.server, self.uri, self.text = server, path.as_uri(), path.read_text("utf-8")
        self.at, self.version = self.text.index("\n\n#", len(self.text) // 2), 0
        self.random = random.Random(1)
        server.open(self.uri, self.text)
        server.diagnostics(self.uri, 0)

    def edit(self, pause=0.05):
        self.version += 1
        typed = "\n\nNote " + "".join(self.random.choices("abcdefgh ", k=12)).strip() + "."
        typed += f" Read `{CONSTITUTION}`." * (self.version // 10 % 2)
        change = {"text": self.text[: self.at] + typed + self.text[self.at :]}
        time.sleep(pause)
        start = time.perf_counter()
        self.server.change(self.uri, self.version, change)
        self.server.diagnostics(self.uri, self.version)
        self.server.notifications.clear()
        return time.perf_counter() - start


def megabytes(server):
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(server.process.pid)])) / 1024


def editing(root, edits):
    with Rpc(SERVE, env=ENV) as ours, Rpc(RUMDL, cwd=root, env=ENV) as peer:
        ours.start(root)
        peer.start(None)  # without a workspace it has nothing to index in the background
        ours.wait_for(lambda message: message.get("method") == "tokenBudget/status")
        typists = []
        for label, path in (("24 KB", MEDIUM), ("250 KB", LARGE)):
            typists.append(Typist(ours, root / path))
            times = in_turns(60, typists[-1].edit, Typist(peer, root / path).edit)
            yield f"Edit to diagnostics, {label} (rumdl)", *(1000 * one for one in times), "ms", 1.5
        sizes = []
        for count in (edits // 10, edits - edits // 10):
            for number in range(count):
                typists[number % 10 == 0].edit(pause=0)
            sizes.append(megabytes(ours))
        yield "Server memory (the bound)", sizes[1], 250, "MB", 1.0
        yield f"Memory after {edits:,} edits (after {edits // 10:,})", sizes[1], sizes[0], "MB", 1.05


def peak_megabytes(command, cwd, env):
    process = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss / 1024


def transcripts(scratch, project, rounds):
    """In a home folder of its own, so that no real transcript is read."""
    env = {"HOME": str(scratch / "home"), "PATH": ENV["PATH"]}
    parse = [sys.executable, "-c", PARSE, *generate_transcripts(scratch / "home", project, 10**9)]
    times = in_turns(rounds, lambda: wall(USAGE, project, env), lambda: wall(parse, project))
    yield "usage, 1 GB of transcripts (json.loads on each line)", *times, "s", 1.0
    yield "Memory of usage (the bound)", peak_megabytes(USAGE, project, env), 200, "MB", 1.0
    other, nobody = generate(scratch / "other", 0.1), env | {"HOME": str(scratch / "nobody")}
    times = in_turns(rounds, lambda: wall(USAGE, other, env), lambda: wall(USAGE, other, nobody))
    yield "usage beside another project's 1 GB (with none)", *times, "s", 1.2


def measures(scratch, arguments):
    large, rounds = generate(scratch / "large"), arguments.rounds
    yield from transcripts(scratch, large, min(rounds, 5))
    yield from editing(large, arguments.edits)
    yield (
        "Cold check, large repository (agnix)",
        *in_turns(rounds, lambda: wall(OURS, large), lambda: wall(AGNIX, large)),
        "s",
        1.0,
    )
    if project := arguments.project:
        times = in_turns(rounds, lambda: wall(OURS, project), lambda: wall(SKILLSAW, project))
        yield "Cold check, given project (skillsaw)", *times, "s", 0.5
    times = in_turns(3 * rounds, lambda: time_to_initialize(SERVE, large), lambda: time_to_initialize(BARE, large))
    yield "Reply to initialize (bare pygls)", *times, "s", 1.2
    small, long = generate(scratch / "small", 0.1), generate(scratch / "long", 0.1, largest=2_500_000)
    times = in_turns(rounds, lambda: wall(OURS, large), lambda: wall(OURS, long), lambda: wall(OURS, small))
    yield "Ten times the files (a tenth)", times[0], times[2], "s", 12
    yield "Ten times one file (250 KB)", times[1], times[2], "s", 12
    traced = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "token_budget", "concise"],
        cwd=large,
        capture_output=True,
        check=True,
    )
    yield (
        "Tokenizers that concise status loads",
        sum(name in traced.stderr for name in (b"kitoken", b"ctok")),
        1,
        "",
        0,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--project", type=Path, help="a real project, to check beside skillsaw")
    parser.add_argument("--rounds", type=int, default=7)
    parser.add_argument("--edits", type=int, default=10_000)
    arguments = parser.parse_args()
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Measure (compared with) | Ours | Other | Ratio | Bound |\n|---|---|---|---|---|")
    compileall.compile_dir(Path(token_budget.__file__).parent, quiet=1)  # as an installer does
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for label, ours, other, unit, bound in measures(Path(scratch).resolve(), arguments):
            over = ours / other > bound
            missed |= over
            figures = f"{ours:.3g} {unit} | {other:.3g} {unit} | {ours / other:.2f}"
            print(f"| {label} | {figures} | {bound}{' MISSED' * over} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
