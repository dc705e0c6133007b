"""What a release wrote into users' projects keeps its meaning."""

import json
import re
from pathlib import Path

import pytest

from released.stored import BASELINE, COMMAND, MOVED, PLAN, unpack

RULE = "duplicate-constitution"


def recorded(kind, *remarks):
    """Each case's name, the files before the release's step, the files that it wrote, and what else was noted."""
    cases = [
        pytest.param(
            name,
            unpack(case["before"]),
            unpack(case["written"]),
            *map(case.get, remarks),
            id=f"{path.parent.name}-{name}",
        )
        for path in sorted(Path(__file__).parent.glob("*/stored.json"))
        for name, case in json.loads(path.read_bytes()).get(kind, {}).items()
    ]
    assert cases
    return pytest.mark.parametrize(("name", "before", "written", *remarks), cases)


@recorded("concise")
def test_off_gives_back_the_original_bytes(box, name, before, written):
    original = box.write(before).snapshot()
    box.write(written).ok("concise", "off")
    assert box.snapshot() == original


@recorded("concise")
def test_a_block_is_seen_as_on(box, name, before, written):
    status = box.write(before | written).json("concise")
    assert (status["concise"], [status["memoryFile"]]) == (True, list(written))
    assert status["lastToggled"]


@recorded("baselines")
def test_a_baseline_accepts_the_same_findings(box, name, before, written):
    assert box.write(before | written).findings(name)
    assert box.findings(name, "--baseline", BASELINE) == []


@recorded("ignores")
def test_a_comment_still_silences_its_finding(box, name, before, written):
    assert box.write(before).findings(RULE)
    assert box.write(written).findings(RULE) == []


@recorded("guards")
def test_a_guard_is_still_a_guard(box, name, before, written):
    reads = box.write(before | written).json("show", COMMAND)["reads"]
    assert {read["guarded"] for read in reads if read["target"].endswith("constitution.md")} == {True}
    assert box.findings(RULE) == []
    guarded = box.snapshot()
    box.ok("check", "--fix")
    assert box.snapshot() == guarded


@recorded("guard_lines")
def test_the_guard_line_still_covers_every_command(box, name, before, written):
    assert box.write(before).findings(RULE)
    assert box.write(written).findings(RULE) == []
    guarded = box.snapshot()
    box.ok("check", "--fix", "--guard-line")
    assert box.snapshot() == guarded


@recorded("pointers")
def test_inline_gives_back_the_original_bytes(box, name, before, written):
    [source] = before.keys() & written.keys()
    original = box.write(before).snapshot()
    box.write(written).ok("inline", source, "--write")
    assert box.snapshot() == original


@recorded("subagents")
def test_isolated_steps_still_have_a_context_of_their_own(box, name, before, written):
    items = box.write(before | written).json("timeline", "go")["items"]
    contexts = {item["name"]: item["context"] for item in items if item["kind"] == "body"}
    assert contexts == {"go": 1, "plan": 1, "work": 1, "compound": 1} | dict.fromkeys(name.split(","), 2)
    assert [found for found in box.findings() if found["rule"].startswith("state-")] == []
    isolated = box.snapshot()
    box.ok("isolate", COMMAND, "--steps", name, "--write")
    assert box.snapshot() == isolated


@recorded("imports")
def test_the_import_brings_the_block_and_goes_with_it(box, name, before, written):
    original = box.write(before).snapshot()
    assert box.write(written).findings("concise-unreachable") == []
    box.ok("concise", "off")
    assert box.snapshot() == original


@recorded("scoped")
def test_moved_memory_is_off_every_turn_and_its_pointer_leads_to_it(box, name, before, written):
    [source] = before.keys() & written.keys()
    moved = box.write(before | written).snapshot()
    assert box.findings() == []
    for agent in box.json("context")["items"]:
        assert MOVED not in box.ok("context", "--agent", agent["agent"], "--text")
    targets = re.findall("read `(.+?)`", box.read(source))
    assert [read["target"] for read in box.json("show", source)["reads"]] == targets
    assert all(MOVED in box.read(target) for target in targets)
    box.ok("optimize", "--write")
    assert box.snapshot() == moved


@recorded("shares")
def test_a_shared_passage_is_guarded_and_read_once(box, name, before, written):
    [reference] = written.keys() - before.keys()
    items = box.write(before | written).json("timeline", "a")["items"]
    assert [item["path"] for item in items if item["tokens"]].count(reference) == 1
    assert [read["guarded"] for path in before for read in box.json("show", path)["reads"]] == [True, True]
    assert box.findings() == []


@recorded("plans", "changed")
def test_a_plan_still_applies(box, name, before, written, changed):
    assert re.search(rf"id: {re.match('[a-z-]+', name)[0]}-\w+\n +apply: (true|.force)", written[PLAN].decode())
    box.write(before | written).ok("optimize", "--apply", PLAN)
    assert changed
    assert [path for path, content in before.items() if box.read(path) != content.decode()] == sorted(changed)
