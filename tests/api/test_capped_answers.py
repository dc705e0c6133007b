import pytest

from sandbox import words
from token_budget.agents import profiles
from token_budget.tokens import o200k


def test_search_says_how_many_it_left_out(box):
    box.write({"AGENTS.md": "".join(f"## Part {n}\n\nAbout deploys.\n\n" for n in range(47)) + "## Other\n"})
    footer = box.ok("search", "deploys").splitlines()[-1]
    assert footer.startswith("Showing 20 of 47 total matches. Use --limit 47")
    assert "Showing" not in box.ok("search", "deploys", "--limit", "47")
    capped, whole = box.json("search", "deploys"), box.json("search", "deploys", "--limit", "47")
    assert (len(capped["items"]), capped["shown"], capped["total"], capped["hint"]) == (20, 20, 47, footer)
    assert (len(whole["items"]), whole["hint"]) == (47, None)


@pytest.mark.parametrize("agents", [["claude"], list(profiles())])
def test_plain_context_fits_in_150_tokens(box, agents):
    box.write({name: words(6000) for name in ("AGENTS.md", "CLAUDE.md", "GEMINI.md")})
    box.write({f".claude/commands/c{n}.md": "Do it." for n in range(50)})
    summary = box.ok("context", "--set", f"agents={','.join(agents)}")
    assert o200k.count(summary) <= 150
    assert ("Showing 4 of 12 agents" in summary) == (len(agents) == 12)


def test_context_timeline_and_check_are_capped_alike(box):
    box.write({f".claude/commands/c{n}.md": "Read `references/gone.md`." for n in range(25)})
    box.write({".claude/commands/go.md": "".join(f"{n + 1}. Run /c{n}\n" for n in range(25))})
    assert "Showing 20 of 26" in box.ok("context", "--detail", "standard")
    assert "Showing 20 of 27" in box.ok("timeline", "go")
    assert "Showing" not in box.ok("check")
    assert "Showing 3 of 25" in box.ok("check", "--limit", "3")


@pytest.mark.parametrize(
    ("arguments", "choice"),
    [
        (["context", "--agent", "nope"], "codex"),
        (["context", "--invoke", "nope"], "plan"),
        (["timeline", "nope"], "plan"),
        (["show", "CLAUDE.md#nope"], "Style"),
        (["explain", "nope"], "truncated"),
    ],
)
def test_an_unknown_name_gets_the_valid_choices(box, arguments, choice):
    assert choice in box.write({"CLAUDE.md": "# Style\n", ".claude/commands/plan.md": "Plan."}).refused(*arguments)
