"""`optimize` recommends only what the text itself gives evidence for, and every reason that it gives is true."""

import json
import re

import pytest

from sandbox import words

PROVIDER = f"## Adding a provider\n\n{words(250, 'provide')}\n"
REVIEW = f"## Platform, Docs, and Security Review\n\nNever log a token.\n\n{words(250, 'review')}\n"
BRANCH = f"## If the upload fails\n\n1. {words(90, 'undo')}\n2. {words(90, 'redo')}\n"


def memory(*sections, path="CLAUDE.md"):
    return {path: "\n".join([f"# Ours\n\n## Style\n\n{words(60)}\n", *sections, f"## Tests\n\n{words(60, 'test')}\n"])}


def items(box, *flags):
    listed = box.json("optimize", "--limit", "99", *flags)["items"]
    return {re.search("“(.*)”", one["title"])[1]: one for one in listed}


def always_on(box, *flags):
    return box.json("context", *flags)["items"][0]["tokens"]


def test_a_recommended_move_is_complete_and_saves_what_it_says(box):
    listed, before = items(box.write(memory(PROVIDER, REVIEW))), always_on(box)
    assert [(title, one["recommended"]) for title, one in listed.items()] == [
        ("Adding a provider", True),
        ("Platform, Docs, and Security Review", False),
    ]
    assert box.json("optimize", "--write")["changed"] == []
    box.ok("optimize", "--recommended", "--write")
    assert "When adding a provider, read `references/adding-a-provider.md`" in box.read("CLAUDE.md")
    assert REVIEW in box.read("CLAUDE.md")
    assert before - always_on(box) == listed["Adding a provider"]["per_turn"]


def test_no_scope_is_guessed_from_a_title_and_the_rules_that_would_go_along_are_shown(box):
    [item] = items(box.write({**memory(REVIEW), "docs/a.md": ""})).values()
    assert (item["paths"], item["when"], item["rules"]) == ([], "", ["9: Never log a token."])
    box.write({"plan.yml": json.dumps({"version": 1, "items": [{"id": item["id"], "apply": True}]})})
    assert "saves nothing without a condition or paths" in box.refused("optimize", "--apply", "plan.yml")


def test_a_folder_that_the_text_gives_as_its_subject_is_its_scope(box):
    box.write({**memory(f"## Database\n\nThe code lives in `db/`. {words(250)}\n"), "db/a.sql": ""})
    assert [items(box)["Database"][key] for key in ("recommended", "paths")] == [True, ["db/**"]]


@pytest.mark.parametrize(
    ("title", "when"),
    [
        ("🚀 Release Process", "When working on the release process"),
        ("HTTP Deployment (v2.3)", "When working on HTTP deployment"),
        ("How to add a new locale", "When you add a new locale"),
        ("Deprecating a feature", "When deprecating a feature"),
        ("Common Errors & Solutions", "When troubleshooting"),
        ("Acme Cloud specific instructions", "When you run in Acme Cloud"),
        ("Adding a feature", ""),
        ("Reviewing a new type", ""),
        ("Build and Deployment", ""),
        ("Common pitfalls", ""),
        ("Error handling", ""),
    ],
)
def test_a_title_is_a_condition_only_if_few_tasks_do_what_it_names(box, title, when):
    [item] = items(box.write(memory(f"## {title}\n\n{words(250)}\n"))).values()
    assert (item["when"], item["recommended"]) == (when, bool(when))


@pytest.mark.parametrize(
    ("title", "entry", "is_recommended"),
    [
        ("Project layout", "`src/a{}.py`: does", True),
        ("Project layout", "`src/a{}.py`: never edit", False),
        ("Project layout", "`docs/a{}.md`: tells", False),
        ("Scripts", "`bin/a{}.sh`: runs", False),
    ],
)
def test_a_list_of_files_can_go_unless_it_has_rules_documents_or_commands(box, title, entry, is_recommended):
    entries = "".join(f"- {entry.format(number)} {words(4)}\n" for number in range(40))
    assert items(box.write(memory(f"## {title}\n\n{entries}")))[title]["recommended"] is is_recommended


def test_the_sentences_around_a_list_of_files_stay(box):
    tree = "".join(f"├── part{number}.py  # {words(4)}\n" for number in range(40))
    box.write(memory(f"## Layout\n\n```\n{tree}```\n\nKeep helpers beside their users.\n"))
    box.ok("optimize", "--recommended", "--write")
    assert "the list of files.\n\nKeep helpers beside their users.\n" in box.read("CLAUDE.md")
    assert tree in box.read("references/layout.md")


def test_a_small_move_is_not_recommended(box):
    assert not items(box.write(memory(f"## Adding a provider\n\n{words(150)}\n")))["Adding a provider"]["recommended"]


def test_a_command_of_an_unknown_program_is_not_split_unasked(box):
    [item] = items(box.write({".acme/commands/go.md": f"# Go\n\n## Steps\n\n{words(150)}\n\n{BRANCH}"})).values()
    assert "can read the new file" in item["decision"]


def test_an_agents_own_folder_is_no_scope(box):
    box.write({**memory(f"## Helpers\n\nThey are in `.claude/agents/`. {words(250)}\n"), ".claude/agents/a.md": "Go."})
    assert items(box)["Helpers"]["paths"] == []


def test_a_file_that_is_sent_twice_is_an_item(box):
    box.write({"AGENTS.md": words(250), "CLAUDE.md": "@AGENTS.md\n", ".github/copilot-instructions.md": "Tabs.\n"})
    [item], before = box.json("optimize")["items"], always_on(box, "--agent", "copilot-cli")
    box.ok("optimize", "--recommended", "--write")
    assert (item["kind"], box.read("CLAUDE.md")) == ("import", "**@AGENTS.md**\n")
    assert before - always_on(box, "--agent", "copilot-cli") == item["per_turn"]


@pytest.mark.parametrize("title", ["Mandatory Skill Usage", "Before every commit", "Critical rules"])
def test_what_every_task_needs_is_not_offered(box, title):
    assert items(box.write(memory(f"## {title}\n\n### Adding a provider\n\n{words(250)}\n"))) == {}


def test_a_subsection_is_offered_by_itself(box):
    box.write(memory(f"## Development\n\n{words(60, 'dev')}\n\n#{PROVIDER}", f"## Other\n\n{words(300, 'other')}\n"))
    assert list(items(box)) == ["Adding a provider", "Other"]


def test_the_error_comes_first_in_the_list_and_in_the_report(box):
    box.write({**memory(PROVIDER, f"## Rest\n\n{words(4000, 'rest')}\n", path="AGENTS.md"), ".codex/config.toml": ""})
    assert re.match(r"AGENTS.md:\d+: error: Codex drops", box.ok("optimize"))
    first = re.search("<section.*?</section>", box.ok("context", "--format", "html"), re.DOTALL)[0]
    assert ("What to do first" in first, "Codex drops" in first, "“Rest”" in first) == (True, True, False)


@pytest.mark.parametrize(
    ("answer", "sentence"),
    [
        ("Cutting a release", "When cutting a release, read"),
        ("Use when reviewing code", "When reviewing code, read"),
        ("the build fails.", "If the build fails, read"),
        ("database work", "For database work, read"),
    ],
)
def test_any_answer_to_when_becomes_a_sentence(box, answer, sentence):
    box.write(memory(f"## Notes\n\n{words(250)}\n")).ok("extract", "CLAUDE.md#Notes", "--when", answer, "--write")
    assert f"\n{sentence} `references/notes.md`" in box.read("CLAUDE.md")


def test_the_pointer_to_a_list_of_files_promises_no_steps_and_can_be_undone(box):
    files = memory("## Layout\n\n" + "".join(f"- `src/a{number}.py`: {words(6)}\n" for number in range(20)))
    box.write(files).ok("extract", "CLAUDE.md#Layout", "--when", "If you look for a file", "--write")
    assert "read `references/layout.md`. That file alone has the list of files." in box.read("CLAUDE.md")
    box.ok("inline", "CLAUDE.md", "--write")
    assert box.read("CLAUDE.md") == files["CLAUDE.md"]


def test_the_light_bulb_keeps_a_sections_opening_condition_and_gives_the_saving(box):
    before = always_on(box.write(memory(f"## Uploads\n\nIf the upload fails, do this. {words(250)}\n")))
    [title] = (one for one in box.actions("CLAUDE.md", 7) if one.startswith("Extract “Uploads”"))
    box.act(title, "CLAUDE.md", 7)
    assert "If the upload fails, read `references/uploads.md`" in box.read("CLAUDE.md")
    assert title.endswith(f"(saves about {before - always_on(box)} tokens)")


def test_text_goes_to_the_projects_own_folder_or_to_the_end_of_a_file(box):
    box.write({**memory(PROVIDER, f"## Notes\n\n{words(250)}\n"), ".agents/references/old.md": "# Old\n\nKept.\n"})
    box.ok("extract", "CLAUDE.md#Adding a provider", "--write")
    assert (box.has(".agents/references/adding-a-provider.md"), box.has("references")) == (True, False)
    box.ok("extract", "CLAUDE.md#Notes", "--to", ".agents/references/old.md", "--when", "If asked", "--write")
    assert box.read(".agents/references/old.md") == f"# Old\n\nKept.\n\n## Notes\n\n{words(250)}\n"


def test_the_reason_to_stay_names_the_line_that_gives_it(box):
    box.write({"CLAUDE.md": f"# Ours\n\n## Mandatory rules\n\n### Style\n\nTabs.\n\n### Docs\n\n{words(250)}\n"})
    assert re.search(r"it lies in .* \(line 3\)", box.refused("extract", "CLAUDE.md#Docs", "--write"))


@pytest.mark.parametrize(("text", "rules"), [("It is present but never invoked.", 0), ("Never invoke it.", 1)])
def test_never_is_a_standing_rule_only_where_it_orders(box, text, rules):
    assert len(items(box.write(memory(f"## Notes\n\n{text} {words(250)}\n")))["Notes"]["rules"]) == rules


def skills(count, text):
    return {
        f".claude/skills/s{number}/SKILL.md": f"{text}\n## Steps\n\n{words(150, f'own{number}_')}\n"
        for number in range(count)
    }


def test_the_same_edit_in_many_files_is_one_item(box):
    [item] = items(box.write(skills(4, f"# A\n\n{BRANCH}"))).values()
    assert (item["title"].endswith("in 4 files"), len(item["copies"])) == (True, 3)
    box.ok("optimize", "--write")
    assert all("undo0" not in box.read(path) for path in skills(4, ""))


def test_a_frameworks_common_text_is_named_once_with_its_template(box):
    box.write(skills(6, f"<!-- AUTO-GENERATED from SKILL.md.tmpl; do not edit -->\n\n## Preamble\n\n{words(400)}\n"))
    assert len(re.findall(r"6 commands share the same text.* is made from SKILL.md.tmpl", box.ok("optimize"))) == 1


def test_identical_copies_of_a_large_skill_are_one_finding(box):
    text = f"---\nname: a\ndescription: Do it.\n---\n{words(6000)}\n"
    box.write({f"{folder}/skills/a/SKILL.md": text for folder in (".claude", ".agents")})
    assert len(box.findings("oversized-body")) == 1
    assert len(box.write({".agents/skills/a/SKILL.md": text + "More.\n"}).findings("oversized-body")) == 2


@pytest.mark.parametrize(("part", "advice"), [(BRANCH, "Extract “If the upload fails”"), ("", "To trim it, give")])
def test_a_large_body_is_told_to_move_only_what_few_runs_need(box, part, advice):
    [finding] = box.write({".claude/commands/go.md": f"## Steps\n\n{words(6000)}\n\n{part}"}).findings("oversized-body")
    assert (advice in finding["message"], "“Steps”" in finding["message"]) == (True, False)


def test_with_nothing_to_check_it_says_where_it_looked(box):
    text = box.write({"prompts/a.md": "Go."}).ok("check")
    assert f"It looked in {box.root} for" in text
    assert "Checked 1 file." in box.ok("check", "prompts/a.md")


@pytest.mark.parametrize(
    ("name", "is_listed"),
    [("`docs/design.md`", False), ("[docs/design.md](docs/design.md)", True), ("`api/docs/design.md`", True)],
)
def test_a_move_is_listed_only_if_the_documents_that_it_names_are_still_found(box, name, is_listed):
    nested = memory(f"{PROVIDER}\nThe reasons are in {name}.\n", path="api/CLAUDE.md")
    box.write({**memory(), **nested, "api/main.py": "", "api/docs/design.md": "# Design\n\nQueues keep the order.\n"})
    assert ("Adding a provider" in items(box)) == is_listed
    assert (box.run("extract", "api/CLAUDE.md#Adding a provider", "--write").code == 0) == is_listed
