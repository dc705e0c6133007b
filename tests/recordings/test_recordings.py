"""`context --text` holds each marker as often as the agent's real program sent it. `record.py` made the recordings."""

import json
import re
from collections import Counter
from pathlib import Path

import pytest

MARKER = re.compile(r"ZQ([a-z0-9]+)QZ")
# What {MEM} and {SKILLS} stand for.
OWN = {
    "claude": ("CLAUDE.md", ".claude/skills"),
    "codex": ("AGENTS.md", ".agents/skills"),
    "copilot-cli": ("AGENTS.md", ".github/skills"),
    "gemini": ("GEMINI.md", ".gemini/skills"),
    "opencode": ("AGENTS.md", ".opencode/skills"),
}
RECORDINGS = [
    pytest.param(case, label.partition("@")[0], seen["counts"], id=f"{case['id']}-{label}")
    for path in sorted(Path(__file__).parent.glob("*.json"))
    for case in json.loads(path.read_text("utf-8"))["cases"]
    for label, seen in case["observed"].items()
]


def text_of(written):
    if isinstance(written, dict):
        return "".join(written["text"].replace("{n}", f"{number:05}") for number in range(written["repeat"]))
    return written if isinstance(written, str) else "".join(map(text_of, written))


def build(case, agent, box, home):
    def own(text, number=0):
        return text.replace("{MEM}", OWN[agent][0]).replace("{SKILLS}", OWN[agent][1]).replace("{i}", f"{number:03}")

    each = case.get("each", {"count": 0})
    for number, files in [(0, case["files"]), *((number, each["files"]) for number in range(each["count"]))]:
        for path, written in files.items():
            place = home if path.startswith("~/") else box
            place.write({own(path, number).removeprefix("~/"): own(text_of(written), number).encode()})
    for path, target in case.get("symlinks", {}).items():
        (box.root / own(path)).parent.mkdir(parents=True, exist_ok=True)
        (box.root / own(path)).symlink_to(target)


def spelled_out(counts):
    """`d000..d002` stands for three markers."""
    for name, count in counts.items():
        first, _, last = name.partition("..")
        numbers = range(int(first[-3:]), int(last[-3:]) + 1) if last else ()
        yield from ((one, count) for one in [f"{first[:-3]}{number:03}" for number in numbers] or [name])


@pytest.mark.parametrize(("case", "agent", "counts"), RECORDINGS)
def test_context_holds_what_the_agent_was_sent(box, home, case, agent, counts):
    build(case, agent, box, home)
    work = ("--for", *case["read"]) if "read" in case else ()
    text = box.ok("context", "--agent", agent, "--cwd", case.get("cwd", "."), "--personal", "--text", *work)
    predicted = Counter(MARKER.findall(text))
    wrong = [name for name, count in spelled_out(counts) if predicted[name] != count]
    assert wrong == case.get("not_modelled", {}).get(agent, [])
