"""The report's costliest run is the largest that `timeline` shows for any command."""

import re

from sandbox import words


def test_one_skill_that_loads_more_than_any_chain_is_the_costliest_run(box):
    box.write({".claude/commands/plan.md": "Plan it.\n\nNext, run /work.\n", ".claude/commands/work.md": words(50)})
    box.write({".claude/skills/audit/SKILL.md": "Read `docs/list.md`.\n", "docs/list.md": words(900)})
    card = re.search(r"Costliest run</a> <b>([\d,]+) ", box.ok("context", "--format", "html"))
    assert card[1] == f"{box.json('timeline', 'audit')['run']['peak']:,}"
    assert [run["name"] for run in box.json("timeline")["items"]] == ["audit", "plan"]
