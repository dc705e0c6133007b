"""What `usage` makes of transcripts. The recordings of real agents are in `tests/corpus`."""

import sqlite3
from contextlib import closing

import pytest

from gitrepo import git, needs_git, repository
from sandbox import words
from sessions import ClaudeSession, codex_session, lines
from token_budget import bounds
from token_budget.transcripts.shell import reads_in

GO, SKILL, RULES = ".claude/commands/go.md", ".claude/skills/spare/SKILL.md", "docs/rules.md"
SECRET = "swordfish"


@pytest.fixture(autouse=True)
def _project(box, home):
    box.write(
        {GO: f"Read `{RULES}`.", SKILL: "---\ndescription: Spare.\n---\nIdle.", RULES: words(50), "CLAUDE.md": "Tabs."}
    )


def go(cwd, **options):
    return ClaudeSession(cwd, **options).invoke("go").read(RULES).reply()


def items(box, *flags):
    return {item["path"]: item for item in box.json("usage", *flags)["items"]}


def tokens(box, path):
    return box.json("count", path)["files"][0]["tokens"]


def test_a_file_is_charged_for_the_requests_that_held_it(box, home):
    go(box.root).read(RULES).reply().save(home)
    found, size = items(box), tokens(box, RULES)
    assert (found[RULES]["reads"], found[RULES]["repeated_reads"], found[RULES]["carried"]) == (2, 1, 3 * size + size)
    assert (found[GO]["carried"], found["CLAUDE.md"]["carried"]) == (4 * tokens(box, GO), 4 * tokens(box, "CLAUDE.md"))
    assert box.json("usage")["usage"] == {"input": 4, "cache_read": 80, "cache_write": 12, "output": 16}


def test_another_part_of_a_file_is_no_repeat(box, home):
    ClaudeSession(box.root).read(RULES, "a", offset=1, limit=9).read(RULES, "b", offset=10, limit=9).reply().save(home)
    assert (items(box)[RULES]["repeated_reads"], items(box)[RULES]["carried"]) == (0, 3)


@pytest.mark.parametrize(("parent", "fork"), ["ab", "ba"])
def test_a_forks_copies_count_once_and_stay_in_its_context(box, home, parent, fork):
    session = go(box.root)
    session.save(home, session=parent)
    session.read(RULES).reply().save(home, session=fork)
    answer, item = box.json("usage"), items(box)[RULES]
    assert (answer["sessions"], answer["requests"], item["reads"], item["repeated_reads"]) == (2, 4, 2, 1)


def test_the_period_and_the_agent(box, home):
    go(box.root, days_ago=40).save(home)
    go(box.root).save(home)
    flags = ([], ["--since", "50d"], ["--since", "all"], ["--since", "2999-01-01"], ["--agent", "codex"])
    assert [box.json("usage", *one)["sessions"] for one in flags] == [1, 2, 2, 0, 0]
    assert "30d" in box.refused("usage", "--since", "soon")
    assert "opencode" in box.refused("usage", "--agent", "cursor")


@needs_git
def test_subfolders_and_worktrees_count_and_a_neighbour_does_not(box, home):
    repository(box)
    git(box, "worktree", "add", "../elsewhere")
    go(box.root.with_name("elsewhere")).save(home)
    ClaudeSession(box.root / "docs").read("rules.md").reply().save(home)
    ClaudeSession(box.root / ".claude/worktrees/gone").read(RULES, "a").reply().save(home)
    ClaudeSession(box.root.with_name("project-two")).read(RULES, "a").reply().save(home)
    assert (box.json("usage")["sessions"], items(box)[RULES]["reads"]) == (3, 3)


def test_the_agents_own_variables_move_their_folders(box, home, monkeypatch):
    go(box.root).save(home, "moved")
    usage = {"input_tokens": 10, "cached_input_tokens": 7, "output_tokens": 2, "total_tokens": 12}
    event = "event_msg", {"type": "token_count", "info": {"total_token_usage": usage, "last_token_usage": usage}}
    home.write({"other/sessions/1/rollout-a.jsonl": codex_session(box.root, event, event)})
    assert "Looked in: ~/.claude/projects, ~/.codex/sessions" in box.ok("usage")
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home.root / "moved"))
    monkeypatch.setenv("CODEX_HOME", str(home.root / "other"))
    assert (box.json("usage")["requests"], box.json("usage", "--agent", "codex")["usage"]["input"]) == (3, 3)


def test_what_was_never_used_always_read_or_repeated_despite_a_guard(box, home):
    body = (
        f"If it fails, read `docs/undo.md`.\n\nRead `{RULES}` unless it is already in context.\n\nRead `docs/idle.md`."
    )
    box.write({GO: body, "docs/undo.md": "Undo.", "docs/idle.md": "Idle."})
    for _ in range(3):
        go(box.root).read("docs/undo.md").read(RULES).reply().save(home)
    answer = box.json("usage")
    assert (answer["never_invoked"], answer["never_read"]) == ([SKILL], ["docs/idle.md"])
    assert answer["always_read"] == [{"command": GO, "path": "docs/undo.md", "times": 3}]
    assert answer["repeated_despite_guard"] == [{"command": GO, "path": RULES, "times": 3}]


def test_bad_records_are_skipped_and_counted(box, home):
    session = go(box.root)
    odd = [{"type": "from-the-future"}, {"type": "assistant", "message": 7}]
    long = lines([{"type": "assistant", "text": "a" * 2 * bounds.TRANSCRIPT_LINE}])
    session.save(home).write_text(lines(session.rows[:2] + odd) + long + lines(session.rows[2:]) + '{"type":"assi')
    session.save(home).write_bytes(b"\xff\x00")
    answer = box.json("usage")
    assert (answer["requests"], answer["skipped"]["records"], len(answer["skipped"]["files"])) == (2, 3, 1)
    assert "Skipped 3 records" in box.ok("usage")


def test_a_locked_database_is_named_and_the_rest_is_read(box, home):
    go(box.root).save(home)
    path = home.write({".local/share/opencode/opencode.db": b""}).root / ".local/share/opencode/opencode.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.executescript("create table session (id); begin exclusive; insert into session values (1)")
        printed = box.ok("usage")
    assert ("1 session" in printed, "opencode.db (database is locked)" in printed) == (True, True)


@pytest.mark.parametrize(
    "command",
    [
        "usage",
        "usage --format json",
        "optimize --usage",
        "optimize --usage --plan plan.yml",
        "context --usage --format html",
    ],
)
def test_no_text_of_a_conversation_reaches_an_output_or_a_file(box, home, command):
    session = go(box.root).say(SECRET).invoke(SECRET).invoke("go", SECRET).read(RULES, SECRET).read(f"{SECRET}.md", "a")
    session.tool("Bash", SECRET, command=f"cat {RULES} {SECRET}.md").tool("Skill", "", skill=SECRET)
    session.rows.append({"type": "assistant", "message": SECRET})
    session.reply({"type": "text", "text": SECRET}).save(home)
    before = home.snapshot()
    outcome = box.run(*command.split())
    assert (outcome.code, home.snapshot()) == (0, before)
    assert "spare" in outcome.out + (box.read("plan.yml") if "--plan" in command else "")
    assert SECRET not in outcome.out + outcome.err + str(box.snapshot())


def test_nothing_else_reads_a_transcript(box, home, monkeypatch):
    go(box.root).save(home)
    monkeypatch.setattr("token_budget.api.usage.usage", lambda *_: pytest.fail("read the transcripts"))
    assert "What really happened" not in box.ok("context", "--format", "html") + box.ok("optimize") + box.ok("check")


def test_optimize_ranks_by_use_and_hides_only_what_was_never_invoked(box, home):
    def branch(size):
        part = f"## If the upload fails\n\n{words(size, 'undo')}\n"
        return f"---\ndescription: {words(30)}\n---\n# A\n\n{words(150)}\n\n{part}"

    box.write({GO: branch(150), ".claude/commands/rare.md": branch(400)})
    session = ClaudeSession(box.root)
    for _ in range(9):
        session.invoke("go")
    session.invoke("rare").reply().save(home)
    plain, ranked = (box.json("optimize", *flags)["items"] for flags in ([], ["--usage"]))
    assert (plain[0]["path"], ranked[0]["path"]) == (".claude/commands/rare.md", GO)
    assert ranked[0]["saved_in_period"] == 9 * ranked[0]["per_run"]
    assert [item["path"] for item in ranked if item["kind"] == "hide"] == [SKILL]


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("cat a.md 'b c.md' x.py", ["a.md", "b c.md"]),
        ("cd docs && sed -n '1,9p' a.md 2>/dev/null | head", ["docs/a.md"]),
        ("cat a.md | wc -l; cat b.md > c.md; sed -i s/a/b/ d.md; grep x e.md; cat 'f.md", []),
    ],
)
def test_what_a_shell_command_prints(command, paths):
    assert [read.path.replace("\\", "/") for read in reads_in(command, "", "")] == paths
