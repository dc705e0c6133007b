"""The server at work in a real project: its start, edits, a hover, a new file, and its memory."""

import random
import re
import statistics
import sys
import time
from contextlib import contextmanager
from functools import partial

import psutil

from bench.timing import AGNIX, BIN, ENV, Row, in_turns, wall
from rpc import Rpc

SERVE = [BIN / "token-budget", "serve"]
RUMDL = [BIN / "rumdl", "server", "--no-config"]
BARE = [sys.executable, "-c", "from pygls.lsp.server import LanguageServer; LanguageServer('bare', '1').start_io()"]
WATCHES = {"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}, "window": {"workDoneProgress": True}}
QUIET_STATUS = {"state": "status"}  # its reply comes after all that was due
EDITS = 60


class Typist:
    """Types in the middle of one file, sending the whole text each time. Every tenth edit adds or drops a read."""

    def __init__(self, server, path):
        self.server, self.uri, self.text = server, path.as_uri(), path.read_text("utf-8")
        self.at, self.version = self.text.index("\n", len(self.text) // 2), 0
        self.random = random.Random(1)
        server.open(self.uri, self.text)
        server.diagnostics(self.uri, 0)

    def edit(self, pause=0.05):
        self.version += 1
        typed = "\n\nNote " + "".join(self.random.choices("abcdefgh ", k=12)).strip() + "."
        typed += " Read `CONTRIBUTING.md`." * (self.version // 10 % 2)
        change = {"text": self.text[: self.at] + typed + self.text[self.at :]}
        time.sleep(pause)
        start = time.perf_counter()
        self.server.change(self.uri, self.version, change)
        self.server.diagnostics(self.uri, self.version)
        self.server.notifications.clear()
        return time.perf_counter() - start


def skill_of(root, size):
    """The one that is nearest to a size in bytes."""
    return min(sorted(root.glob("**/SKILL.md")), key=lambda path: abs(path.stat().st_size - size))


def kilobytes(path):
    return f"{path.stat().st_size / 1000:.0f} KB"


def ends_the_index(message):
    return message.get("method") == "$/progress" and message["params"]["value"]["kind"] == "end"


@contextmanager
def indexed(root):
    with Rpc(SERVE, env=ENV) as server:
        server.start(root, WATCHES)
        server.wait_for(ends_the_index)
        server.request("workspace/executeCommand", {"command": "tokenBudget.concise", "arguments": [QUIET_STATUS]})
        yield server


def to_initialize(command, root):
    start = time.perf_counter()
    with Rpc(command, env=ENV) as server:
        server.start(root)
        return time.perf_counter() - start


def to_status(root):
    start = time.perf_counter()
    with Rpc(SERVE, env=ENV) as server:
        server.start(root, WATCHES)
        server.wait_for(lambda message: message.get("method") == "tokenBudget/status")
        return time.perf_counter() - start


def to_the_end_of_the_index(root):
    start = time.perf_counter()
    with indexed(root):
        return time.perf_counter() - start


def to_diagnostics(root, path):
    start = time.perf_counter()
    with Rpc(SERVE, env=ENV) as server:
        server.start(root, WATCHES)
        Typist(server, path)
        return time.perf_counter() - start


def starting(root, rounds):
    skill = skill_of(root, 250_000)
    measures = partial(to_status, root), partial(to_diagnostics, root, skill), partial(wall, AGNIX, root)
    status, diagnostics, check, index = in_turns(rounds, *measures, partial(to_the_end_of_the_index, root))
    yield Row("Server's start to its first status (agnix's check)", status, check, "s", 1.5)
    yield Row(f"Start to the first diagnostics, {kilobytes(skill)} skill (agnix's check)", diagnostics, check, "s", 1.0)
    yield Row("Start to all findings of all files (agnix's check)", index, check, "s", None)
    times = in_turns(rounds, partial(to_initialize, SERVE, root), partial(to_initialize, BARE, root))
    yield Row("Reply to initialize (bare pygls)", *times, "s", 1.2)


def edits_beside_rumdl(server, root, path, noun):
    with Rpc(RUMDL, cwd=root, env=ENV) as peer:
        peer.start(None)  # without a workspace it has nothing to index in the background
        typists = Typist(server, path), Typist(peer, path)
        ours, theirs = zip(*([1000 * typist.edit() for typist in typists] for _ in range(EDITS)), strict=True)
    label = f"{kilobytes(path)} {noun} (rumdl)"
    yield Row(f"Edit to diagnostics, {label}", statistics.median(ours), statistics.median(theirs), "ms", 1.2)
    slowest = (statistics.mean(sorted(times)[-EDITS // 10 :]) for times in (ours, theirs))
    yield Row(f"The slowest tenth of those edits, {label}", *slowest, "ms", 4.0)


def editing(root):
    with indexed(root) as server:
        for size in (24_000, 250_000):
            yield from edits_beside_rumdl(server, root, skill_of(root, size), "skill")


def editing_memory(path):
    with indexed(path.parent) as server:
        yield from edits_beside_rumdl(server, path.parent, path, path.name)


def first_hover(root):
    """On the first line of a skill that has just been opened, and an edit to it for comparison."""
    with indexed(root) as server:
        typist, start = Typist(server, skill_of(root, 250_000)), time.perf_counter()
        place = {"textDocument": {"uri": typist.uri}, "position": {"line": 0, "character": 0}}
        if not server.request("textDocument/hover", place)["result"]:
            raise SystemExit("The hover is empty.")
        return 1000 * (time.perf_counter() - start), 1000 * statistics.median(typist.edit() for _ in range(9))


def processor_time(server):
    """In milliseconds, with that of the processes which it has started."""
    return 1000 * sum(psutil.Process(server.process.pid).cpu_times()[:4])


def new_files(root, count=20):
    """The mean for notes at the root, where a file can matter most. It includes the server's idle time between them."""
    with indexed(root) as server:
        index = processor_time(server)
        for number in range(count):
            note = root / f"unrelated-note-{number}.md"
            note.write_text("# A note\n")
            server.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": note.as_uri(), "type": 1}]})
            time.sleep(0.2)
        return (processor_time(server) - index) / count, index


def memory(root, edits):
    with indexed(root) as server:
        typists, sizes = [Typist(server, skill_of(root, size)) for size in (24_000, 250_000)], []
        for count in (edits // 10, edits - edits // 10):
            for number in range(count):
                typists[number % 10 == 0].edit(pause=0)
            sizes.append(psutil.Process(server.process.pid).memory_info().rss / 2**20)
    yield Row(f"Server memory after {edits:,} edits (the bound)", sizes[1], 200, "MB", 1.0)
    yield Row(f"The same (after {edits // 10:,})", sizes[1], sizes[0], "MB", 1.05)


def in_a_large_project(root, rounds, edits):
    """It adds files to the project, so give it a copy."""
    yield from starting(root, rounds)
    yield from editing(root)
    hovers = zip(*(first_hover(root) for _ in range(3)), strict=True)
    yield Row("First hover on that skill (an edit to it)", *map(statistics.median, hovers), "ms", 10)
    yield from memory(root, edits)
    yield Row("Processor time for a new unrelated file (the first index)", *new_files(root), "ms", 0.02)


def beside_the_lens(path):
    """Edits after pauses, in which one of two servers works out what the file has lost. A list item is deleted."""
    chance, lens = random.Random(1), {"textDocument": {"uri": path.as_uri()}}
    times = {True: [], False: []}
    for has_lens in times:
        with indexed(path.parent) as server:
            typist = Typist(server, path)
            typist.text = re.sub(r"(?m)^- .*\n", "", typist.text, count=1)
            for _ in range(EDITS // 2):
                server.request("textDocument/codeLens", lens) if has_lens else None
                times[has_lens].append(1000 * typist.edit(pause=chance.uniform(0.05, 1.5)))
    yield Row("Edit to diagnostics, with the lens (without)", *map(statistics.median, times.values()), "ms", 1.2)
    slowest = (statistics.mean(sorted(own)[-len(own) // 10 :]) for own in times.values())
    yield Row("The slowest tenth of those edits (without)", *slowest, "ms", 4.0)
