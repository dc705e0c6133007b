"""Each way to get the block to an agent works, and `off` takes it back."""

import tempfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sandbox import BEGIN, BLOCK, Sandbox
from token_budget.api.concise import make_it_reach
from token_budget.api.projects import open_project, write
from token_budget.errors import Refusal

GEMINI, CLAUDE = {".gemini/commands/a.toml": 'prompt = "A"'}, {".claude/commands/a.md": "A"}
CODEX, LONG = {".codex/config.toml": ""}, "# Title\n\n" + ("x" * 63 + "\n") * 600
PROJECTS = {
    "no memory": GEMINI,
    "only AGENTS.md": {**GEMINI, "AGENTS.md": "Ours\n"},
    "both, no final line end": {**GEMINI, "AGENTS.md": "Ours", "GEMINI.md": "Mine"},
    "crlf": {**CLAUDE, "AGENTS.md": "Ours\r\n", "CLAUDE.md": "# Mine\r\n\r\nText  \r\n"},
    "empty host": {**GEMINI, "AGENTS.md": "Ours\n", "GEMINI.md": ""},
    "two agents left out": {**GEMINI, **CLAUDE, "CLAUDE.md": "Mine\n"},
    "one of two left out": {**GEMINI, **CODEX},
    "behind a cut": {**CODEX, "AGENTS.md": LONG},
    "cut and left out": {**CODEX, **GEMINI, "AGENTS.md": LONG.rstrip()},
    "overridden": {**CODEX, "AGENTS.md": "Ours\n", "AGENTS.override.md": "Mine\n"},
}


def reach(box):
    project = open_project(box.root)
    write(project, make_it_reach(project, None))


def fixes(box):
    [finding, *_] = box.findings("concise-unreachable")
    titles = box.actions(finding["path"], finding["line"])
    return [(title, finding["path"], finding["line"]) for title in titles if "block" in title or "Import" in title]


@pytest.mark.parametrize("name", PROJECTS)
def test_one_step_reaches_every_agent_and_off_leaves_no_trace(box, name):
    before = box.write(PROJECTS[name]).snapshot()
    assert box.json("concise", "on")["unreachable"]
    reach(box)
    state, reached = box.json("concise"), box.snapshot()
    assert (state["concise"], state["unreachable"]) == (True, [])
    reach(box)
    assert box.snapshot() == reached
    box.ok("concise", "off")
    assert box.snapshot() == before


@pytest.mark.parametrize("name", PROJECTS)
@pytest.mark.parametrize("choice", [0, -1])
def test_off_takes_back_each_fix(box, name, choice):
    before = box.write(PROJECTS[name]).snapshot()
    unreached = len(box.json("concise", "on")["unreachable"])
    box.act(*fixes(box)[choice])
    assert len(box.json("concise")["unreachable"]) < unreached
    box.ok("concise", "off")
    assert box.snapshot() == before


@pytest.mark.parametrize("host", [{}, {"GEMINI.md": "Mine"}, {"GEMINI.md": "Mine\n"}])
def test_an_import_and_a_copy_in_one_file_both_go(box, host):
    before = box.write({**GEMINI, **host, "AGENTS.md": "Ours\n"}).snapshot()
    box.ok("concise", "on")
    box.fix("concise-unreachable", "Import")
    box.ok("concise", "on", "--file=GEMINI.md")
    box.ok("concise", "off")
    assert box.snapshot() == before


def test_the_import_of_a_file_that_only_holds_the_block_goes_whichever_rule_offered_it(box):
    before = box.write(GEMINI).snapshot()
    box.ok("concise", "on")
    box.fix("never-loaded", "Import")
    box.ok("concise", "off")
    assert box.snapshot() == before


def test_an_import_for_the_sake_of_the_users_own_text_stays(box):
    box.write({**GEMINI, "AGENTS.md": "Ours\n"}).ok("concise", "on")
    box.fix("never-loaded", "Import")
    box.ok("concise", "off")
    assert (box.read("GEMINI.md"), box.read("AGENTS.md")) == ("@AGENTS.md\n", "Ours\n")


def test_what_someone_added_beside_the_import_stays(box):
    box.write(GEMINI).ok("concise", "on")
    box.fix("concise-unreachable", "Import")
    box.write({"GEMINI.md": box.read("GEMINI.md") + "Mine\n"}).ok("concise", "off")
    assert box.read("GEMINI.md") == "Mine\n"


def test_an_import_outlives_a_block_that_was_removed_by_hand_only_until_off(box):
    box.write({**GEMINI, "AGENTS.md": f"Ours\n\n{BLOCK}\n"}).fix("concise-unreachable", "Import")
    box.write({"AGENTS.md": "Ours\n"}).ok("concise", "off")
    assert not box.has("GEMINI.md")


def test_the_users_own_import_of_a_file_that_goes_is_named_and_left(box):
    box.write(GEMINI).ok("concise", "on")
    assert "GEMINI.md still imports AGENTS.md" in box.write({"GEMINI.md": "@AGENTS.md\n"}).ok("concise", "off")
    assert box.read("GEMINI.md") == "@AGENTS.md\n"


def test_the_command_line_names_a_command_that_works(box):
    assert "`token-budget concise on --file=GEMINI.md`" in box.write(GEMINI).run("concise", "on").err
    assert box.run("concise", "on", "--file=GEMINI.md").err == ""
    assert BEGIN in box.ok("context", "--text")


def test_an_offer_from_before_off_does_not_switch_the_mode_on(box):
    with pytest.raises(Refusal, match="Concise mode is off"):
        reach(box.write(GEMINI))


@settings(max_examples=100)
@given(
    lines=st.lists(
        st.sampled_from(["", "# Title", "## Workflow", "café  ", "- item", "```", "<!--", "---"]), max_size=6
    ),
    end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "cp1252"]),
    host=st.sampled_from(["GEMINI.md", "CLAUDE.md"]),
    choice=st.sampled_from([0, -1]),
)
def test_a_fix_then_off_gives_back_the_same_bytes(lines, end, encoding, host, choice):
    with tempfile.TemporaryDirectory() as folder:
        box = Sandbox(folder).write({host: end.join([*lines, "Mine", *lines]).encode(encoding), "AGENTS.md": "Ours\n"})
        before = box.snapshot()
        box.ok("concise", "on")
        box.act(*fixes(box)[choice])
        box.ok("concise", "off")
        assert box.snapshot() == before
