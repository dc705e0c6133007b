"""Random moves in random projects either change nothing or lose nothing. `RANDOM_PROJECTS=500` tries more."""

import os
from collections import Counter
from random import Random

import pytest

from gitrepo import needs_git
from random_projects import RandomProject
from reach_oracle import agents_of, committed_and_private, within_reach
from sandbox import Sandbox
from token_budget.api.actions import offers
from token_budget.api.optimize import options
from token_budget.api.projects import open_project
from token_budget.api.requests import OptimizeRequest
from token_budget.document.text import Span
from token_budget.edits.extract.choice import Choice
from token_budget.edits.extract.places import MOVABLE
from token_budget.edits.gate import checked
from token_budget.model.instruction_files import instruction_files
from token_budget.project.roles import kind_of

pytestmark = needs_git

PROJECTS, MOVES = int(os.environ.get("RANDOM_PROJECTS", "24")), 4


def state(box, agents):
    reach = {(agent, start): within_reach(box, agent, start) for agent in agents for start in ("", "web")}
    return committed_and_private(box), reach, Counter(one["rule"] for one in box.findings())


def try_moves(folder, seed):
    """Returns the kinds of the moves that changed something."""
    box = Sandbox(folder / str(seed) / "project")
    project, made = RandomProject(box, Random(seed)), []
    agents = agents_of(box)
    before = state(box, agents)
    for _ in range(MOVES):
        arguments, files = project.move(), box.snapshot()
        outcome, case = box.run(*arguments), f"seed {seed}: {arguments}"
        if (changed := box.snapshot()) == files:
            assert outcome.code in (0, 2), case
            continue
        assert outcome.code == 0, case
        after = state(box, agents)
        assert after[0] == before[0], f"lost or published, {case}"
        assert not {who: lost for who in before[1] if (lost := before[1][who] - after[1][who])}, f"out of reach, {case}"
        assert not after[2] - before[2], f"a new finding, {case}"
        box.run(*arguments)
        assert box.snapshot() == changed, f"a second run, {case}"
        before = after[0], before[1], after[2]  # Inline may take back a comment that Extract had uncovered
        made.append(next((one for one in arguments if one in ("--to=rule", "--to=nested", "--to=skill")), arguments[0]))
    return made


def test_a_move_is_refused_or_loses_nothing(tmp_path):
    made = Counter(kind for seed in range(PROJECTS) for kind in try_moves(tmp_path, seed))
    assert made.total() > PROJECTS * MOVES * 0.4
    assert made.keys() == {"extract", "--to=rule", "--to=nested", "--to=skill", "inline", "slim", "optimize"}


def test_what_is_offered_passes_the_gate(tmp_path):
    offered = 0
    for seed in range(PROJECTS // 2):
        box = Sandbox(tmp_path / str(seed))
        RandomProject(box, Random(seed))
        project = open_project(box.root)
        for item in options(project, OptimizeRequest()).items:
            checked(project, item.make(Choice(when="If needed", force=True), ()))
            offered += 1
        for path in filter(lambda path: kind_of(project, path) in MOVABLE, instruction_files(project)):
            for section in project.require(path).sections:
                place = project.require(path).place(Span(section.span.start, section.span.start))
                for number in range(len(offers(project, place))):
                    if not (action := offers(project, place)[number].action).disabled:
                        checked(project, action.make())
                        offered += 1
    assert offered > 3 * PROJECTS


def test_without_the_gate_some_moves_do_harm(tmp_path, monkeypatch):
    monkeypatch.setattr("token_budget.cli.refactor.checked", lambda _, change: change)
    with pytest.raises(AssertionError, match=r"lost or published|out of reach"):
        for seed in range(PROJECTS):
            try_moves(tmp_path, seed)
