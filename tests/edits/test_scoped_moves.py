"""Moving memory to a rule, a nested memory file, a skill or a named file."""

import json
import re

import pytest
import yaml

from gitrepo import git, needs_git, repository
from sandbox import words

TEXT = "Buttons come from the shared kit."
WEB = f"## Web\n\n{TEXT}\n"
MEMORY = f"# Ours\n\n{WEB}\n## Style\n\nTabs.\n"
WITHOUT = "# Ours\n\n## Style\n\nTabs.\n"
CODE = {"web/a.js": "", "api/v1/a.py": ""}
NESTED, RULE = ("--to", "nested", "--paths", "web"), ("--to", "rule", "--paths", "web/**")
SKILL = ("--to", "skill", "--when", "When styling")


def move(box, section, *flags):
    """A move that must succeed, and bring no finding."""
    before = box.findings()
    out = box.ok("extract", section, *flags, "--write")
    assert {one["rule"] for one in box.findings()} <= {one["rule"] for one in before}
    return out


def link(box, path, target):
    (box.root / path).parent.mkdir(parents=True, exist_ok=True)
    (box.root / path).symlink_to(target)


def front_matter(box, path):
    return yaml.safe_load(box.read(path).split("---")[1])


def holders(box, text=TEXT):
    return sorted(path for path, data in box.snapshot().items() if data and text.encode() in data)


# Nested memory


def test_a_section_does_not_move_into_its_own_file(box):
    box.write({"web/AGENTS.md": MEMORY, **CODE})
    assert "is loaded whenever" in box.refused("extract", "web/AGENTS.md#Web", *NESTED, "--write")


def test_nor_through_a_link(box):
    link(box.write({"AGENTS.md": MEMORY, **CODE}), "web/AGENTS.md", "../AGENTS.md")
    assert "is loaded whenever" in box.refused("extract", "AGENTS.md#Web", *NESTED, "--write")


@pytest.mark.parametrize(
    ("files", "source"),
    [
        ({"CLAUDE.md": "@web/CLAUDE.md", "web/CLAUDE.md": MEMORY}, "web/CLAUDE.md"),
        ({"CLAUDE.md": f"@web/CLAUDE.md\n\n{MEMORY}", "web/CLAUDE.md": "Mine."}, "CLAUDE.md"),
        ({"web/CLAUDE.md": "@notes.md", "web/notes.md": MEMORY}, "web/notes.md"),
    ],
)
def test_nor_to_a_file_that_an_import_ties_to_it(box, files, source):
    assert "is loaded whenever" in box.write(files | CODE).refused("extract", f"{source}#Web", *NESTED, "--write")


def test_an_agent_that_drops_nested_memory_at_a_compaction_keeps_a_pointer(box):
    assert "Gemini CLI" in move(box.write({"GEMINI.md": MEMORY, **CODE}), "GEMINI.md#Web", *NESTED)
    assert (holders(box), "read `web/GEMINI.md`" in box.read("GEMINI.md")) == (["web/GEMINI.md"], True)


@pytest.mark.parametrize("mention", ["Write `@AGENTS.md` to import.", "<!--\n@AGENTS.md\n-->", "```\n@AGENTS.md\n```"])
def test_a_mention_of_an_import_is_not_taken_for_one(box, mention):
    box.write({"AGENTS.md": MEMORY, "CLAUDE.md": "@AGENTS.md", "web/CLAUDE.md": f"{mention}\n", **CODE})
    move(box, "AGENTS.md#Web", *NESTED)
    assert TEXT in box.ok("context", "--agent", "claude", "--cwd", "web", "--text")


def test_a_commented_out_copy_is_not_taken_for_the_text(box):
    box.write({"CLAUDE.md": MEMORY, "web/CLAUDE.md": f"<!--\n{WEB}-->\n", **CODE})
    move(box, "CLAUDE.md#Web", *NESTED)
    assert TEXT in box.ok("context", "--cwd", "web", "--text")


def test_a_file_in_a_code_page_gets_only_ascii(box):
    legacy = "Café.\n".encode("cp1252")
    box.write({"CLAUDE.md": f"{MEMORY}\n## Menu\n\nCrème — brûlée.\n", "web/CLAUDE.md": legacy, **CODE})
    assert "not UTF-8" in box.refused("extract", "CLAUDE.md#Menu", *NESTED, "--write")
    move(box, "CLAUDE.md#Web", *NESTED)
    assert box.snapshot()["web/CLAUDE.md"] == legacy + b"\n" + WEB.encode()


def test_a_folder_of_commands_takes_no_memory_file(box):
    box.write({"CLAUDE.md": MEMORY, ".claude/commands/a.md": "A"})
    assert "No agent loads" in box.refused("extract", "CLAUDE.md#Web", "--to", "nested", "--paths", ".claude/commands")


def test_a_file_that_no_agent_loads_gets_no_second_one(box):
    box.write({"CLAUDE.md": "Ours.", "AGENTS.md": MEMORY, **CODE})
    assert "No detected agent loads" in box.refused("extract", "AGENTS.md#Web", *NESTED, "--write")


# Skills


def test_an_agent_that_is_told_to_read_the_file_keeps_a_way_to_the_text(box):
    box.write({"CLAUDE.md": "For pages, read `web/CLAUDE.md`.", "GEMINI.md": "For pages, read `web/CLAUDE.md`."})
    move(box.write({"web/CLAUDE.md": MEMORY, **CODE}), "web/CLAUDE.md#Web", *SKILL)
    for agent in ("claude", "gemini"):
        assert "when styling" in box.ok("context", "--agent", agent, "--text")


@pytest.mark.parametrize("sign", [".codex/config.toml", ".clinerules/a.md"])
def test_an_agent_that_lists_only_names_keeps_a_pointer(box, sign):
    move(box.write({"AGENTS.md": MEMORY, sign: "# A"}), "AGENTS.md#Web", *SKILL)
    assert f"When styling, read `{holders(box)[0]}`" in box.ok("context", "--text")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Review", "review-notes"),
        ("Init", "init-notes"),
        ("Security review", "security-review-notes"),
        ("Ship", "ship-2"),
        ("Lint", "lint-2"),
        ("2024", "2024-notes"),
        ("True", "true"),
        ("Déploiement", "deploiement"),
        ("部署", "when-styling"),
    ],
)
def test_a_skill_gets_a_free_name_that_every_agent_takes(box, title, name):
    box.write({".claude/commands/ship.md": "Ship it.", ".claude/skills/Lint/SKILL.md": "Lint it."})
    move(box.write({"CLAUDE.md": f"# Ours\n\n## {title}\n\n{TEXT}\n"}), f"CLAUDE.md#{title}", *SKILL)
    assert front_matter(box, f".claude/skills/{name}/SKILL.md")["name"] == name


def test_what_a_skill_would_expand_does_not_move_to_one(box):
    box.write({"CLAUDE.md": MEMORY.replace(TEXT, "Run `awk '{print $1}'`.")})
    assert "$1" in box.refused("extract", "CLAUDE.md#Web", *SKILL, "--force", "--write")


def test_a_skill_makes_no_other_agent_seem_in_use(box):
    move(box.write({"GEMINI.md": MEMORY}), "GEMINI.md#Web", *SKILL)
    assert holders(box) == [".gemini/skills/web/SKILL.md"]


@pytest.mark.parametrize("skills", [{}, {".agents/skills/a/SKILL.md": "---\nname: a\ndescription: A\n---\nA"}])
def test_linked_skills_folders_get_one_file(box, skills):
    box.write({"AGENTS.md": MEMORY, "CLAUDE.md": "@AGENTS.md", ".codex/config.toml": "", **skills})
    link(box, ".claude/skills", "../.agents/skills")
    assert "created 1 file." in move(box, "AGENTS.md#Web", *SKILL)
    assert TEXT in box.read(".claude/skills/web/SKILL.md")


@needs_git
def test_a_link_to_an_ignored_folder_takes_no_tracked_text(box):
    box.write({"CLAUDE.md": MEMORY, ".gitignore": "mine/\n", "mine/a/SKILL.md": "A"})
    link(box, ".claude/skills", "../mine")
    assert "git ignores" in repository(box).refused("extract", "CLAUDE.md#Web", *SKILL, "--write")


@needs_git
def test_private_text_moves_to_a_private_nested_file(box):
    repository(box.write({"CLAUDE.local.md": MEMORY, ".gitignore": "CLAUDE.local.md\n", **CODE}))
    move(box, "CLAUDE.local.md#Web", *NESTED)
    assert (holders(box), git(box, "status", "--porcelain")) == (["web/CLAUDE.local.md"], "")


@needs_git
def test_one_plan_moves_private_and_tracked_text_each_to_its_own_kind_of_file(box):
    text = f"# A\n\n## Undo (if the build fails)\n\n{words(200)}\n\n## End\n\n{words(50, 'end')}\n"
    box.write({".claude/skills/mine/SKILL.md": text, ".claude/skills/ours/SKILL.md": text, ".gitignore": "mine/\n"})
    repository(box).ok(*plan(box, {"when": "If so"}, {"when": "If so"}))
    assert holders(box, "word199") == [f".claude/skills/{name}/references/undo.md" for name in ("mine", "ours")]


@needs_git
def test_private_text_is_not_offered_to_a_reference_that_git_would_commit(box):
    repository(box.write({"CLAUDE.local.md": MEMORY.replace(TEXT, words(200)), ".gitignore": "CLAUDE.local.md\n"}))
    assert (box.actions("CLAUDE.local.md", 3), box.json("optimize")["items"]) == ({}, [])
    assert "which git would commit" in box.refused("extract", "CLAUDE.local.md#Web", "--write")


# Rules and their globs


@pytest.mark.parametrize(
    ("written", "globs"),
    [
        ("web/**, api/**", ["web/**", "api/**"]),
        ("api\\v1\\**", ["api/v1/**"]),
        ("./web/**", ["web/**"]),
        ("/web/**", ["web/**"]),
        ("{root}/web", ["web/**"]),
        ("web/", ["web/**"]),
        ("api/v1", ["api/v1/**"]),
        ("web/a.js,", ["web/a.js"]),
    ],
)
def test_globs_are_spelled_as_every_agent_matches_them(box, written, globs):
    box.write({"CLAUDE.md": MEMORY, ".github/prompts/a.prompt.md": "A", **CODE})
    move(box, "CLAUDE.md#Web", "--paths", written.replace("{root}", str(box.root)))
    assert (front_matter(box, ".claude/rules/web.md"), box.read("CLAUDE.md")) == ({"paths": globs}, WITHOUT)


def test_braces_are_expanded_for_an_agent_that_splits_at_commas(box):
    move(
        box.write({"CLAUDE.md": MEMORY, ".cursor/commands/a.md": "A", **CODE}), "CLAUDE.md#Web", "--paths", "*.{js,ts}"
    )
    assert front_matter(box, ".claude/rules/web.md") == {"paths": ["*.{js,ts}"]}
    assert "globs: *.js,*.ts\n" in box.read(".cursor/rules/web.mdc")


@pytest.mark.parametrize("written", ["webb/**", "", " , ", "web/**, apii/**", "**", ".", "../web/**", ".git/**", 'a"b'])
def test_a_glob_that_names_no_part_of_the_project_is_refused(box, written):
    box.write({"CLAUDE.md": MEMORY, **CODE})
    assert "Bad value for paths" in box.refused("extract", "CLAUDE.md#Web", "--to", "rule", "--paths", written)


def plan(box, *decisions):
    """Moves the sections of memory in their order."""
    items = sorted(box.json("optimize")["items"], key=lambda item: item["line"])
    entries = [{"id": item["id"], "apply": True, **one} for item, one in zip(items, decisions, strict=True)]
    (box.root.parent / "plan.yml").write_text(json.dumps({"version": 1, "items": entries}))
    return "optimize", "--apply", box.root.parent / "plan.yml"


def test_a_plans_globs_take_the_same_way(box):
    box.write({"CLAUDE.md": f"# Ours\n\n## Web\n\n{words(200)}\n", **CODE})
    assert "paths" in box.refused(*plan(box, {"paths": [["web/**"]]}))
    box.ok(*plan(box, {"paths": ["./web/"]}))
    assert front_matter(box, ".claude/rules/web.md") == {"paths": ["web/**"]}


@pytest.mark.parametrize("sign", [".windsurf/rules/a.md", ".windsurf/workflows/a.md", ".devin/rules/a.md"])
def test_a_rule_goes_to_the_folder_that_the_project_has(box, sign):
    move(box.write({"AGENTS.md": MEMORY, sign: "---\ntrigger: manual\n---\nA", **CODE}), "AGENTS.md#Web", *RULE)
    assert holders(box) == [sign.partition("/")[0] + "/rules/web.md"]


# What the text leaves behind


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("title", ["# Ours", ""])
def test_the_last_two_sections_move_from_a_file_with_no_final_newline(box, title, newline):
    text = f"{title}\n\n## Web\n\n{words(200)}\n\n## API\n\n{words(200, 'call')}".lstrip()
    box.write({"CLAUDE.md": text.replace("\n", newline), **CODE})
    box.ok(*plan(box, {"paths": ["web/**"]}, {"paths": ["api/**"]}))
    assert (box.read("CLAUDE.md"), holders(box, "call199")) == (title, [".claude/rules/api.md"])


@pytest.mark.parametrize(
    ("flags", "written"),
    [(RULE, "../../web/kit.md"), (NESTED, "kit.md"), (SKILL, "web/kit.md"), (("--when", "If so"), "../web/kit.md")],
)
def test_an_import_moves_with_its_path_adjusted(box, flags, written):
    box.write({"CLAUDE.md": MEMORY.replace(TEXT, "@web/kit.md\n\nAsk @maria."), "web/kit.md": TEXT, **CODE})
    move(box, "CLAUDE.md#Web", *flags, "--force")
    assert re.findall(r"@(\S+)", box.read(*holders(box, "@maria"))) == [written, "maria."]


def test_a_space_in_an_import_stays_escaped(box):
    box.write({"CLAUDE.md": MEMORY.replace(TEXT, "@my\\ kit.md"), "my kit.md": TEXT, **CODE})
    move(box, "CLAUDE.md#Web", *RULE, "--force")
    assert box.read(".claude/rules/web.md").endswith("@../../my\\ kit.md\n")


def test_an_import_comes_back_as_it_was(box):
    before = box.write({"CLAUDE.md": MEMORY.replace(TEXT, "See @./kit.md."), "kit.md": TEXT}).snapshot()
    box.ok("extract", "CLAUDE.md#Web", "--force", "--write")
    assert "See @./../kit.md." in box.read("references/web.md")
    box.ok("inline", "CLAUDE.md", "--write")
    assert box.snapshot() == before


def test_an_order_to_read_does_not_move_to_where_it_means_another_file(box):
    box.write({"CLAUDE.md": "Read `kit.md` and `web/kit.md`.", "kit.md": "Ours.", "web/kit.md": "The pages'."})
    box.write({"web/CLAUDE.md": MEMORY.replace(TEXT, "Read `kit.md` first.\n\nThen style it."), **CODE})
    assert "order to read `kit.md`" in box.refused("extract", "web/CLAUDE.md#Web", *RULE, "--force", "--write")
    move(box, "web/CLAUDE.md#Web", "--to", "web/pages.md")


def test_a_heading_that_a_table_of_contents_links_to_stays(box):
    move(box.write({"CLAUDE.md": MEMORY.replace("\n\n", "\n\n- [Web](#web)\n\n", 1), **CODE}), "CLAUDE.md#Web", *RULE)
    assert "(#web)\n\n## Web\n\nWhen working on `web/**`, read `.claude/rules/web.md`" in box.read("CLAUDE.md")


# A file of the user's choice


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("CLAUDE.md", "by themselves"),
        ("web/claude.md", "by themselves"),
        (".claude/commands/web.md", "by themselves"),
        (".git/x.md", "git keeps"),
        ("hidden/x.md", "git keeps"),
        ("con.md", "not every system"),
        ("aux/x.md", "not every system"),
        ("what?.md", "not every system"),
        ("n" * 300 + ".md", "255 bytes"),
        ("docs/guide.md", "for docs/Guide.md"),
        ("Docs/new.md", "for docs"),
        ("web/a.js/x.md", "is a file"),
    ],
)
def test_a_path_that_is_not_fit_for_a_reference_is_refused(box, target, cause):
    link(box.write({"AGENTS.md": MEMORY, "docs/Guide.md": "G", **CODE}), "hidden", ".git")
    assert cause in box.refused("extract", "AGENTS.md#Web", "--to", target, "--write")


def test_a_plugins_text_stays_in_the_plugin(box):
    box.write({"kit/.claude-plugin/plugin.json": "{}", "kit/commands/a.md": MEMORY})
    assert "not be installed" in box.refused("extract", "kit/commands/a.md#Web", "--to", "docs/web.md", "--write")
