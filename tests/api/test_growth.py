"""Four times the input is about four times the work, which is counted in function calls."""

import cProfile

import pytest

from sandbox import Sandbox, words
from sessions import ClaudeSession


def sections_of_memory(box, _home, count):
    rules = "- Never drop [a table](api/a.py).\n\nCRITICAL: back it up.\n\n```sh\nmake\n```\n"
    parts = (f"## Part {at}{' of api' * (at % 4 == 1)}\n\n{words(60, f'w{at}x')}\n\n{rules}\n" for at in range(count))
    contents = "".join(f"- [Part {at}](#part-{at})\n" for at in range(0, count, 2))
    box.write({"CLAUDE.md": f"# Ours\n\n<!-- For people -->\n\n{contents}\n" + "".join(parts), "api/a.py": ""})
    return lambda: box.json("optimize")["total"]


def ranged_reads(box, home, count):
    session = ClaudeSession(box.write({"a.md": "A."}).root)
    for at in range(count):
        session.read("a.md", "A.", offset=1 + 20 * at, limit=10)
    session.reply().save(home)
    return lambda: box.json("usage")["items"][0]["reads"]


@pytest.mark.parametrize("prepare", [sections_of_memory, ranged_reads])
def test_work_grows_in_step(tmp_path, home, prepare):
    def calls(count):
        (tmp_path / f"of-{count}" / ".git").mkdir(parents=True)
        run, profile = prepare(Sandbox(tmp_path / f"of-{count}"), home, count), cProfile.Profile()
        assert profile.runcall(run) == count
        return sum(entry.callcount for entry in profile.getstats())

    calls(2)  # imports and caches
    base = calls(4)
    assert (calls(4 + 160) - base) / (calls(4 + 40) - base) < 4.4
