"""`context --history`, on a real repository and on generated ones."""

import random
import subprocess
from functools import partial

from bench.generate import Writer
from bench.timing import BIN, Row, in_turns, wall

CONTEXT = [BIN / "token-budget", "context", "--format", "json"]
COMMITS, SCOPED_FILES = 200, 40


def real_history(project, rounds):
    times = in_turns(rounds, partial(wall, [*CONTEXT, "--history"], project), partial(wall, CONTEXT, project))
    yield Row("context --history (plain context)", *times, "s", 1.5)


def growth(scratch, rounds):
    base, wide = generate(scratch / "narrow", SCOPED_FILES), generate(scratch / "wide", 10 * SCOPED_FILES)
    runs = ((base, COMMITS), (base, 10 * COMMITS), (wide, COMMITS))
    usual, longer, wider = in_turns(rounds, *(partial(wall, [*CONTEXT, "--history", str(n)], at) for at, n in runs))
    yield Row(f"--history, ten times the commits ({COMMITS})", longer, usual, "s", 12)
    yield Row(f"--history, ten times the scoped files ({SCOPED_FILES})", wider, usual, "s", 12)


def generate(root, scoped_files):
    """Half are nested memory files and half are rules. Each commit changes eight source files."""
    writer, chance, packages = Writer(["a"]), random.Random(1), range(scoped_files // 2)
    first = {"CLAUDE.md": writer.words(600, 600)}
    for number in packages:
        first[f"packages/p{number}/CLAUDE.md"] = writer.words(300, 900)
        first[f".claude/rules/r{number}.md"] = f'---\npaths: ["**/p{number}/**/*.ts"]\n---\n{writer.words(100, 400)}'
    later = (
        {f"packages/p{chance.choice(packages)}/src/f{chance.randrange(100)}.ts": str(number) for _ in range(8)}
        for number in range(10 * COMMITS)
    )
    subprocess.run(["git", "init", "--quiet", "--initial-branch=main", root], check=True)
    stream = "".join(map(as_commit, (first, *later)))
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=stream.encode(), check=True)
    subprocess.run(["git", "reset", "--quiet", "--hard"], cwd=root, check=True)
    return root


def as_commit(files):
    """In the format of `git fast-import`."""
    changes = "".join(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())
    return f"commit refs/heads/main\ncommitter a <a@example.com> 0 +0000\ndata 0\n{changes}"
