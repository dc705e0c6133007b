"""Real projects and recordings of real agents. They are other people's files, and lie outside this repository."""

import json
import re
import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from token_budget.api.hover import hover
from token_budget.api.projects import open_project

SKILLS = "plugins/soleur/skills"
PHASES = [f"{SKILLS}/{name}/SKILL.md" for name in ("brainstorm", "plan", "work", "review", "compound")]
WORK, PLAN = PHASES[2], PHASES[1]


@pytest.mark.parametrize(
    ("script", "cases", "result"),
    [
        ("wire/conform.py", "wire/cases.json", "204/204"),
        ("wire/conform.py", "wire/agent-settings.json", "7/7"),
        ("wire/conform.py", "wire/more-agents.json", "5/5"),
        ("cases/run.py", "cases/findings.jsonl", "63/63"),
        ("cases/run.py", "cases/edits.jsonl", "14/14"),
        ("cases/run.py", "cases/verify.jsonl", "14/14"),
        ("cases/run.py", "cases/reading.jsonl", "17/17"),
        ("cases/run.py", "cases/advice.jsonl", "12/12"),
        ("cases/run.py", "cases/folders.jsonl", "14/14"),
    ],
)
def test_every_recording_and_known_case_holds(shared, script, cases, result):
    command = [sys.executable, shared / script, Path(sys.executable).with_name("token-budget")]
    done = subprocess.run([*command, "--cases", shared / cases], capture_output=True, text=True)
    assert (done.returncode, result in done.stdout) == (0, True), done.stdout + done.stderr


def test_every_recorded_transcript_is_read_right(shared):
    command = [sys.executable, shared / "transcripts/conform.py", Path(sys.executable).with_name("token-budget")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "11/11 transcripts are read right\n"), done.stderr


def test_labelled_findings_stay_if_true_and_go_if_false(corpus):
    places = cache(lambda name: {(one["rule"], one["path"], one["line"]) for one in corpus("field", name).findings()})
    labels = [list(label.values()) for label in map(json.loads, corpus("field").read("labels.jsonl").splitlines())]
    wrong = [
        (name, *place)
        for name, *place, verdict, _, _, doubtful in labels
        if not doubtful and verdict != "useless" and (tuple(place) in places(name)) != (verdict == "true")
    ]
    assert (len(labels), wrong) == (76, [])


@pytest.mark.parametrize(
    ("project", "run", "commands"),
    [
        ("compound", "lfg", "ce-plan ce-work ce-simplify-code ce-code-review ce-test-browser ce-commit-push-pr"),
        ("superpowers", "brainstorming", "writing-plans"),
        ("spectacular", "execute", "executing-plan"),
    ],
)
def test_a_real_run_has_each_step_once(corpus, project, run, commands):
    items = corpus("field", project).json("timeline", run, "--limit", "999")["items"]
    bodies = [item["name"] for item in items if item["kind"] == "body"]
    assert [name for name in bodies if name in commands.split()] == commands.split()


def test_the_repeated_reads_of_a_plugin(corpus):
    box = corpus("soleur-before")
    assert box.places("duplicate-constitution") == [f"{PLAN}:44", f"{WORK}:39", f"{WORK}:46"]
    project = open_project(box.root)
    assert "4,718 tokens" in hover(project, WORK, 39, 10).markdown
    assert "Body: **4,543 tokens**" in hover(project, WORK, 2, 0).markdown


def test_the_plugin_after_its_authors_clean_up(corpus):
    rules = Counter(found["rule"] for found in corpus("soleur-after").findings())
    assert (rules["duplicate-constitution"], rules["reference-listed-as-command"]) == (0, 10)


def test_namespaced_commands(corpus):
    flagged = {found["path"] for found in corpus("soleur-commands").findings("oversized-body")}
    assert {f"plugins/soleur/commands/soleur/{name}.md" for name in ("brainstorm", "plan", "review", "work")} <= flagged


def test_spec_kit_for_each_agent(corpus):
    folders = [path.name for path in corpus("speckit").root.iterdir() if path.is_dir()]
    assert len(folders) == 12
    for box in (corpus("speckit", folder) for folder in folders):
        flagged = {re.search(r"speckit.(\w+)", place)[1] for place in box.places("duplicate-constitution")}
        assert flagged == {"clarify", "plan", "checklist", "tasks", "analyze", "implement"}
        box.ok("check")


def test_slim_halves_five_bodies_and_loses_no_line(corpus):
    box = corpus("soleur-before")
    before = {path: box.read(path) for path in PHASES}
    answer = box.json("slim", *PHASES, "--target", "50", "--write")
    assert answer["total"]["before"]["words"] == 13_208
    assert sum(box.json("show", path)["body_words"] for path in PHASES) <= 13_208 / 2
    for path, text in before.items():
        moved = [box.read(new) for new in answer["created"] if new.startswith(path.removesuffix("SKILL.md"))]
        assert not re.search(r"\$ARGUMENTS|HARD RULE", "".join(moved))
        lines = {
            line.replace("](../", "](").replace("](./", "](")
            for line in "\n".join([box.read(path), *moved]).splitlines()
        }
        assert {line.replace("](../", "](").replace("](./", "](") for line in text.splitlines()} <= lines
    assert box.findings("missing-reference") == []
    box.ok("inline", PLAN, "--write")
    assert box.read(PLAN) == before[PLAN]


def test_slim_without_a_target_names_what_stays_large(corpus):
    for box in map(corpus, ("soleur-before", "soleur-after", "soleur-commands")):
        answer = box.json("slim", "--write")
        explained = {file["path"] for file in answer["files"] if file["reason"]}
        assert {found["path"] for found in box.findings("oversized-body")} == explained
        assert box.json("slim")["changed"] == []


def test_fix_and_isolate_a_pipeline(corpus):
    box = corpus("soleur-before")
    box.ok("check", "--fix")
    assert box.findings("duplicate-constitution") == []
    for name in ("plan", "work", "one-shot"):
        items = box.json("timeline", name, "--limit", "999")["items"]
        assert (
            sum(item["path"].endswith("constitution.md") and item["status"] in (None, "repeat") for item in items) == 1
        )
    one_shot = f"{SKILLS}/one-shot/SKILL.md"
    assert [found["path"] for found in box.findings("unisolated-phase")] == [one_shot]
    box.ok("isolate", one_shot, "--steps", "plan,deepen-plan", "--write")
    contexts = {item["name"]: item["context"] for item in box.json("timeline", "one-shot", "--limit", "999")["items"]}
    assert contexts["plan"] != contexts["work"]
    assert re.search(r"work.*Pass it the paths", box.read(one_shot))
    assert any(read["target"].endswith("session-state.md") for read in box.json("show", PHASES[4])["reads"])


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_optimize_takes_a_quarter_off_a_spec_kit_feature(corpus, agent):
    box = corpus("speckit", agent)
    original = {path: data for path, data in box.snapshot().items() if data}
    [effect] = [one for one in box.json("optimize", "--generated", "--write")["effects"] if one["kind"] == "run"]
    assert effect["before"] - effect["after"] >= 8_500
    assert box.json("timeline", "speckit")["run"]["tokens"] == effect["after"]
    done = box.snapshot()
    assert set(b"\n".join(original.values()).splitlines()) <= set(b"\n".join(filter(None, done.values())).splitlines())
    assert box.json("optimize", "--generated", "--write")["changed"] == []
    box.write(original).ok("optimize", "--generated", "--write")  # as after an upgrade
    assert box.snapshot() == done


def test_a_plan_halves_a_large_memory_file(corpus):
    box = corpus("field", "compound")
    before = {one["agent"]: one["tokens"] for one in box.json("context", "--detail", "standard")["agents"]}
    box.ok("optimize", "--plan", "plan.yml")
    entries = box.read("plan.yml").replace("apply: true", "apply: false").split("\n\n")
    entries = [
        one.replace("paths: []", 'paths: ["skills/**"]') if re.search("“(CI and|[^”]*Skill)", one) else one
        for one in entries
    ]
    picked = [entry for entry in entries if "AGENTS.md:" in entry and 'paths: ["skills/**"]' in entry]
    plan = (entry.replace("apply: false", "apply: force") if entry in picked else entry for entry in entries)
    box.write({"plan.yml": "\n\n".join(plan)}).ok("optimize", "--apply", "plan.yml")
    after = {one["agent"]: one["tokens"] for one in box.json("context", "--detail", "standard")["agents"]}
    assert (len(picked) + 1 <= 10, box.findings("truncated")) == (True, [])
    assert max(after.values()) <= max(before.values()) / 2
    assert "## Working Agreement\n\n- " in box.read("AGENTS.md")


def test_reads_are_told_from_mentions(corpus):
    box, tally = corpus("reads"), Counter()
    reads = cache(lambda path: box.json("show", path)["reads"])
    for label in map(json.loads, box.read("labels.jsonl").splitlines()):
        name = label["target"].rpartition("/")[2].lower()
        found = any(
            read["line"] == label["line"] and name in read["target"].lower()
            for read in reads(f"{label['root']}/{label['path']}")
        )
        tally[found, label["label"] != "mention"] += 1
    precision = tally[True, True] / (tally[True, True] + tally[True, False])
    recall = tally[True, True] / (tally[True, True] + tally[False, True])
    print(f"precision {precision:.3f}, recall {recall:.3f}")
    assert precision >= 0.95
    assert recall >= 0.85
