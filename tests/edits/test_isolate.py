import pytest

from sandbox import words

GO = ".claude/commands/go.md"


@pytest.fixture
def box(box):
    box.write({"token-budget-config.yml": "limits: {run_tokens: 1000}\n", "CLAUDE.md": "Use tabs.\n"})
    box.write(
        {f".claude/commands/{name}.md": words(200, name) + "\n" for name in ("plan", "deepen", "work", "compound")}
    )
    return box.write({GO: "1. Run «unisolated-phase|/plan»\n2. Run /deepen\n3. Run /work\n4. Run /compound\n"})


def contexts(box):
    return {item["name"]: item["context"] for item in box.json("timeline", "go")["items"] if item["kind"] == "body"}


def test_the_fix_draws_the_boundary_before_the_steps_that_stay_together(box):
    box.check()
    assert box.fix("unisolated-phase") == "Isolate plan and deepen in a subagent"
    assert contexts(box) == {"go": 1, "plan": 2, "deepen": 2, "work": 1, "compound": 1}


def test_the_contract_and_a_second_run(box):
    said = box.ok("isolate", GO, "--steps", "plan,deepen", "--write")
    assert "loads the always-on text again" in said
    for part in ("Files produced", "Errors", "Decisions", "Components invoked", "## Step: plan, deepen", "Fallback"):
        assert part in box.read(GO)
    assert "/work. Pass it the paths" in box.read(GO)
    assert "forwarded errors" in box.read(".claude/commands/compound.md")
    assert box.findings() == []
    done = box.snapshot()
    box.ok("isolate", GO, "--steps", "plan,deepen", "--write")
    assert box.snapshot() == done


def test_the_preview_has_the_figures_of_the_timeline_in_a_plugin_too(box):
    box.write({"kit/.claude-plugin/plugin.json": '{"name": "kit"}'})
    (box.root / ".claude/commands").rename(box.root / "kit/commands")
    before = box.json("timeline", "go")["run"]
    said = box.ok("isolate", "kit/commands/go.md", "--steps", "plan,deepen", "--write")
    after = box.json("timeline", "go")
    [reloaded] = [item["tokens"] for item in after["items"] if (item["kind"], item["context"]) == ("always-on", 2)]
    assert f"again: {reloaded:,} tokens" in said
    assert after["run"]["peak"] < before["peak"]
    assert all(f"from {before[key]:,} to {after['run'][key]:,}" in said for key in ("peak", "tokens"))


def test_a_step_that_asks_the_user_is_named(box):
    box.write({".claude/commands/plan.md": "Ask the user for the goal.\n"})
    assert "plan asks the user something" in box.ok("isolate", GO, "--steps", "plan")


def test_bad_steps(box):
    assert "plan, deepen, work, compound" in box.refused("isolate", GO, "--steps", "nope", "--write")
    assert "follow each other" in box.refused("isolate", GO, "--steps", "plan,work", "--write")


def test_a_repeated_command_is_wrapped_where_it_is_chosen(box):
    box.write({f".claude/commands/{name}.md": "Do it." for name in ("plan", "test", "fix", "ship")})
    steps = "".join(f"{n}. Run /{name}\n" for n, name in enumerate(("plan", "test", "fix", "test", "ship"), 1))
    path = ".claude/commands/all.md"
    for wrap in (lambda: box.act("Isolate", path, 4, 4), lambda: box.ok("isolate", path, "--steps", "4", "--write")):
        box.write({path: steps})
        wrap()
        assert "<subagent-steps>\n\n4. Run /test\n" in box.read(path)


def test_a_question_is_announced_first_and_the_start_still_reads_right(box):
    path = ".claude/commands/all.md"
    box.write({".claude/commands/plan.md": "Ask the user why.", ".claude/commands/ship.md": "Ship."})
    box.write({path: "1. Run /plan\n2. Run /ship\n\nStart with step 1 now.\n"})
    assert "Isolate plan in a subagent, though it asks the user something" in box.actions(path, 1, 1)
    assert box.ok("isolate", path, "--steps", "plan", "--write").startswith("Warning: plan asks the user")
    assert "Start with step 1 now, in the subagent described above." in box.read(path)
