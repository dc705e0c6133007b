"""The programs that the benchmark runs, and how it times them."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

BIN = Path(sys.executable).parent
ENV = {**os.environ, "DO_NOT_TRACK": "1", "AGNIX_TELEMETRY": "0"}
CHECK = [BIN / "token-budget", "check", "--format", "json", "--no-cache"]
AGNIX = [BIN / "agnix", "--format", "json", "--max-files", "0", "."]


class Row(NamedTuple):
    label: str
    ours: float
    other: float
    unit: str
    bound: float | None  # on the ratio of the two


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


def peak_megabytes(command, cwd, env):
    process = subprocess.Popen(command, cwd=cwd, env=env, stdout=subprocess.DEVNULL)
    return os.wait4(process.pid, 0)[2].ru_maxrss / 1024
