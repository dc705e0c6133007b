"""The work order holds the facts that an agent cannot see, and little of the user's text."""

import re
from pathlib import Path

import pytest

from gitrepo import commit, needs_git, repository
from sandbox import words
from token_budget.tokens import o200k

TREE = "".join(f"- `src/part{number}.py`: {words(4, f'does{number}')}\n" for number in range(20))
MEMORY = f"""# Ours

## Style

{words(90, "style")}

## Layout

{TREE}
## Database

The code lives in `db/`. {words(90, "schema")}

## Adding a provider

{words(90, "provide")}
"""


def test_it_gives_the_bill_that_context_gives_and_each_sections_kind(box):
    text = box.write({"CLAUDE.md": MEMORY, "db/a.sql": ""}).ok("brief")
    [agent] = box.json("context")["items"]
    assert f"- Claude Code: {agent['tokens']:,} a turn" in text
    assert re.search(r"- 7, \d+: Layout \(inventory\)", text)
    assert re.search(r"\d+: Adding a provider \(states its occasion\)", text)
    assert not re.search("style0|schema0|does0", text)


def test_it_gives_each_agents_own_place_and_limit(box):
    text = box.write({"AGENTS.md": MEMORY, "CLAUDE.md": "@AGENTS.md\n", ".codex/config.toml": ""}).ok("brief")
    assert "Claude Code loads `.claude/rules/NAME.md` for matching files, with the front matter `paths: [" in text
    assert re.search(r"- Codex: .*cuts memory at 32,768 bytes", text)
    assert "Codex would miss both, so keep a pointer." in text


def test_it_names_what_is_cut_now(box):
    text = box.write({"AGENTS.md": f"{MEMORY}\n{words(5000)}\n", ".codex/config.toml": ""}).ok("brief")
    assert re.search(r"## Mend these too\n- AGENTS.md:\d+: Codex drops", text)


@needs_git
def test_git_gives_a_folders_share_and_the_tests_that_name_the_file(box):
    repository(box.write({"CLAUDE.md": MEMORY, "db/a.sql": "", "tests/test_docs.py": "open('CLAUDE.md')"}))
    for number in range(39):
        commit(box.write({"db/a.sql" if number < 9 else "src/a.py": str(number)}))
    text = box.ok("brief")
    assert re.search(r"Database \(names db/, 2\d% of commits\)", text)
    assert "may assert their text: tests/test_docs.py" in text


def test_for_a_command_it_is_about_that_run(box):
    command = ".claude/commands/ship.md"
    box.write({"CLAUDE.md": MEMORY, "docs/steps.md": f"## Steps\n\n{words(200)}\n"})
    text = box.write({command: f"## Start\n\nRead `docs/steps.md`. Ship $ARGUMENTS. {words(90)}\n"}).ok(
        "brief", command
    )
    assert f"loads {box.json('timeline', 'ship')['run']['own']:,} tokens" in text
    assert ("- docs/steps.md: " in text, "Start (has a placeholder)" in text, "Layout" in text) == (True, True, False)


@pytest.mark.parametrize("arguments", [(), (".claude/commands/go.md",)])
def test_it_fits_in_1500_tokens_and_says_where_the_rest_is(box, arguments):
    sections = "".join(f"## {words(12, f'title{number}')}\n\n{words(80)}\n\n" for number in range(80))
    rules = {f".claude/rules/{words(8, f'r{number}').replace(' ', '-')}.md": sections[:900] for number in range(60)}
    box.write({"AGENTS.md": sections, "CLAUDE.md": "@AGENTS.md\n", ".claude/commands/go.md": sections, **rules})
    text = box.write({"GEMINI.md": sections, ".cursor/rules/a.mdc": "", ".codex/config.toml": ""}).ok(
        "brief", *arguments
    )
    assert o200k.count(text) <= 1500
    assert "`token-budget show FILE` has all." in text


def test_it_protects_a_page_for_people_and_sets_no_goal_for_little_text(box):
    text = box.write({"CLAUDE.md": "@CONTRIBUTING.md\n", "CONTRIBUTING.md": words(50)}).ok("brief")
    assert re.search(r"- CONTRIBUTING.md: \d+; people read it, so leave it as it is", text)
    assert "That is little" in text


@needs_git
@pytest.mark.parametrize(
    ("files", "folder"),
    [({}, ".agents/references"), ({".gitignore": ".agents\n"}, "references"), ({"agent_docs/a.md": ""}, "agent_docs")],
)
def test_new_files_go_to_the_projects_own_folder_or_out_of_the_way(box, files, folder):
    assert f"Behind a pointer: `{folder}/NAME.md`" in repository(box.write({"CLAUDE.md": MEMORY, **files})).ok("brief")


@needs_git
@pytest.mark.parametrize(("ignored", "is_offered"), [("", True), (".claude", False), (".claude\nCLAUDE.md", True)])
def test_committed_text_is_not_sent_to_a_folder_that_git_ignores(box, ignored, is_offered):
    text = repository(box.write({"CLAUDE.md": MEMORY, ".gitignore": ignored})).ok("brief")
    assert (".claude/rules/NAME.md" in text) is is_offered


def test_a_folders_memory_is_offered_only_to_agents_that_get_it(box):
    box.write({"AGENTS.md": MEMORY, ".github/copilot-instructions.md": "Be kind.", "db/AGENTS.md": "Use SQL."})
    [offer] = [line for line in box.ok("brief").split("\n") if "A folder's own memory" in line]
    assert "GitHub Copilot loads no nested memory" in box.ok("context", "--for", "db/a.sql")
    assert "Copilot CLI" in offer
    assert "GitHub Copilot" not in offer


def test_an_agent_that_finds_another_agents_rule_does_not_miss_it(box):
    box.write({"AGENTS.md": MEMORY, "CLAUDE.md": "@AGENTS.md", ".codex/config.toml": ""})
    assert "opened. Codex would miss both" in box.ok("brief", "--set", 'agents=["claude","codex","copilot"]')


def test_a_file_that_one_agent_only_lists_has_the_tokens_of_its_text(box):
    text = box.write({"AGENTS.md": MEMORY, ".github/instructions/a.instructions.md": words(200)}).ok("brief")
    assert f"a.instructions.md: {o200k.count(words(200))}; only for Copilot CLI\n" in text


def test_where_there_is_nothing_to_trim_it_says_so(box):
    assert "No detected agent is sent any memory here" in box.refused("brief")
    assert "notes.md is not a skill, command" in box.write({"notes.md": "Mine."}).refused("brief", "notes.md")


def test_the_plugins_skill_runs_it_and_costs_nothing_until_then(box):
    skill = (Path(__file__).parents[2] / "client-claude/skills/trim/SKILL.md").read_text("utf-8")
    bare = box.write({"CLAUDE.md": MEMORY}).json("context")["items"][0]["tokens"]
    assert box.write({".claude/skills/trim/SKILL.md": skill}).json("context")["items"][0]["tokens"] == bare
    [command] = re.findall(r"^!`token-budget (.*) \$ARGUMENTS`$", skill, re.MULTILINE)
    assert box.ok(command).startswith("# Trim this project's agent instructions")
