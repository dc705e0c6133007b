"""A seeded home folder with Claude Code's transcripts of one project, for the benchmark."""

import random

from bench.generate import CONSTITUTION, Writer
from sandbox import Sandbox
from sessions import ClaudeSession


def generate_transcripts(home, project, size):
    """Each session invokes a skill and makes 200 calls, whose results have about 5 KB. One in ten reads a document."""
    chance, writer, box = random.Random(1), Writer(100), Sandbox(home)
    results = [writer.text(int(chance.lognormvariate(8, 1))) for _ in range(500)]
    paths = []
    while size > 0:
        session = ClaudeSession(project).invoke(f"skill-{chance.randrange(100)}")
        for _ in range(200):
            session.reply({"type": "text", "text": writer.words(10, 60)})
            if chance.random() < 0.1:
                session.read(chance.choice([CONSTITUTION, writer.page()]))
            else:
                session.tool("Bash", chance.choice(results), command=f"make {writer.words(1, 3)}")
        paths.append(session.save(box))
        size -= paths[-1].stat().st_size
    return paths
