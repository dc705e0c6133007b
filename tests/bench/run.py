"""Token Budget beside its peers, in one run. Each option adds its rows. Exits 1 if a bound is missed."""

import argparse
import compileall
import os
import platform
import shutil
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
import token_budget
from bench import editor, history, trims
from bench.generate import generate
from bench.timing import AGNIX, BIN, CHECK, ENV, Row, in_turns, peak_megabytes, wall
from bench.transcripts import generate_transcripts

USAGE = [BIN / "token-budget", "usage", "--format", "json"]
PARSE = "import json, sys\nfor path in sys.argv[1:]:\n for line in open(path, 'rb'): json.loads(line)\nprint({})"
CHECK_BOUNDS = {"large": 1.0, "medium": None, "small": None}  # a small project is bound by Python's start


def cold_checks(scratch, arguments):
    """Each is a new process. The first finds the facts of the files in the cache, and the second has no cache."""
    cached = partial(wall, CHECK[:-1], env=ENV | {"XDG_CACHE_HOME": str(scratch / "cache")})
    for size, bound in CHECK_BOUNDS.items():
        if project := getattr(arguments, size):
            cached(project)
            measures = partial(cached, project), partial(wall, CHECK, project), partial(wall, AGNIX, project)
            again, first, agnix = in_turns(arguments.rounds, *measures)
            yield Row(f"check with its cache, {size} project (agnix)", again, agnix, "s", bound)
            yield Row(f"check with no cache, {size} project (agnix)", first, agnix, "s", None)


def growth(scratch, rounds):
    projects = generate(scratch / "all"), generate(scratch / "long", 0.1, largest=2_500_000)
    tenth = generate(scratch / "tenth", 0.1)
    many, long, base = in_turns(rounds, *(partial(wall, CHECK, project) for project in (*projects, tenth)))
    yield Row("Ten times the files (1,400 files)", many, base, "s", 12)
    yield Row("Ten times one file (250 KB)", long, base, "s", 12)


def transcripts(scratch, rounds):
    """In a home folder of its own, so that no real transcript is read."""
    project, env = generate(scratch / "used"), {"HOME": str(scratch / "home"), "PATH": ENV["PATH"]}
    parse = [sys.executable, "-c", PARSE, *generate_transcripts(scratch / "home", project, 10**9)]
    times = in_turns(rounds, lambda: wall(USAGE, project, env), lambda: wall(parse, project))
    yield Row("usage, 1 GB of transcripts (json.loads on each line)", *times, "s", 1.0)
    yield Row("Memory of usage (the bound)", peak_megabytes(USAGE, project, env), 200, "MB", 1.0)
    other, nobody = generate(scratch / "other", 0.1), env | {"HOME": str(scratch / "nobody")}
    times = in_turns(rounds, lambda: wall(USAGE, other, env), lambda: wall(USAGE, other, nobody))
    yield Row("usage beside another project's 1 GB (with none)", *times, "s", 1.2)


def rows(scratch, arguments):
    yield from cold_checks(scratch, arguments)
    if arguments.large:
        copy = shutil.copytree(arguments.large, scratch / "large", symlinks=True)
        time.sleep(3)  # the server reads a file again for as long as its time stamp is fresh
        yield from editor.in_a_large_project(copy, arguments.rounds, arguments.edits)
    if arguments.memory_file:
        yield from editor.editing_memory(arguments.memory_file.resolve())
    if arguments.trim:
        yield from trims.real_trim(arguments.trim, arguments.rounds)
        yield from trims.growth(scratch, min(arguments.rounds, 3))
        yield from editor.beside_the_lens(arguments.trim.resolve() / "AGENTS.md")
    if arguments.speckit:
        yield from trims.gate(arguments.speckit, scratch, arguments.rounds)
    if arguments.history:
        yield from history.real_history(arguments.history, arguments.rounds)
        yield from history.growth(scratch, arguments.rounds)
    if arguments.generated:
        yield from growth(scratch, arguments.rounds)
        yield from transcripts(scratch, min(arguments.rounds, 5))


def parse_arguments():
    parser = argparse.ArgumentParser(prog="tests/run bench", description=__doc__)
    parser.add_argument("--large", type=Path, metavar="FOLDER", help="a real project, for check and the server")
    parser.add_argument("--medium", type=Path, metavar="FOLDER", help="one with hundreds of instruction files")
    parser.add_argument("--small", type=Path, metavar="FOLDER", help="one with a few dozen")
    parser.add_argument("--memory-file", type=Path, metavar="FILE", help="one at a project's root, to type in")
    parser.add_argument("--trim", type=Path, metavar="FOLDER", help="a repository whose last commit trims AGENTS.md")
    parser.add_argument("--speckit", type=Path, metavar="FOLDER", help="a fresh Spec Kit project, for the gate")
    parser.add_argument("--history", type=Path, metavar="FOLDER", help="a large repository with its commits")
    parser.add_argument("--generated", action="store_true", help="growth and usage, on generated input")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--edits", type=int, default=3_000, help="before memory is measured")
    arguments = parser.parse_args()
    if not any(value for name, value in vars(arguments).items() if name not in ("rounds", "edits")):
        parser.error("name a project, or give --generated")
    return arguments


def main():
    arguments = parse_arguments()
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}\n")
    print("| Measure (compared with) | Ours | Other | Ratio | Bound |\n|---|---|---|---|---|")
    compileall.compile_dir(Path(token_budget.__file__).parent, quiet=1)  # as an installer does
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for label, ours, other, unit, bound in rows(Path(scratch).resolve(), arguments):
            over = bound is not None and ours / other > bound
            missed |= over
            figures = f"{ours:.4g} {unit} | {other:.4g} {unit} | {ours / other:.3g}"
            print(f"| {label} | {figures} | {bound or ''}{' MISSED' * over} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
