"""What a repository ships is checked, and costed on its own."""

import json

import pytest

from sandbox import words

BIG = "«oversized-body|---»\ndescription: Large.\n---\n" + "word " * 1501
READ = "Read `.specify/memory/constitution.md`.\n"


def described(name, size=3):
    return f"---\nname: {name}\ndescription: {words(size, name)}\n---\nDo it.\n"


def shop(*entries):
    return {".claude-plugin/marketplace.json": json.dumps({"name": "shop", "plugins": entries})}


@pytest.fixture
def two_plugins(box):
    box.write(shop({"name": "red", "source": "./red"}, {"name": "blue", "source": "./blue"}))
    return box.write({f"{name}/skills/{name}er/SKILL.md": described(f"{name}er", 40) for name in ("red", "blue")})


def test_plugins_are_costed_one_by_one(two_plugins):
    answer = two_plugins.json("context", "--detail", "standard")
    costs = {one["name"]: one["tokens"] for one in answer["packages"]["items"]}
    assert (answer["agents"][0]["tokens"], sorted(costs)) == (0, ["blue", "red"])
    assert two_plugins.json("context", "--plugin", "red")["items"][0]["tokens"] == costs["red"] > 0
    limit = f"limits.always_on_tokens={max(costs.values())}"
    assert two_plugins.findings("baseline-over-budget", "--set", limit) == []
    assert len(two_plugins.findings("baseline-over-budget", "--set", "limits.always_on_tokens=9")) == 2


def test_a_plugin_that_the_settings_switch_on_is_always_on(two_plugins):
    two_plugins.write({".claude/settings.json": '{"enabledPlugins": {"red@shop": true, "blue@shop": false}}'})
    sent = two_plugins.ok("context", "--text")
    assert ("red:reder" in sent, "blue" in sent) == (True, False)


def test_a_shipped_command_can_be_invoked_without_naming_its_plugin(two_plugins):
    assert two_plugins.json("context", "--invoke", "blueer")["invoked"]["on_invocation"] > 0


def test_an_unknown_plugin_is_refused(two_plugins):
    assert "red" in two_plugins.refused("context", "--plugin", "rde")


def test_entries_that_share_a_root_own_what_they_list(box):
    box.write(shop({"name": "one", "source": "./", "skills": ["./skills/a"]}, {"name": "two", "source": "./"}))
    box.write({f"skills/{name}/SKILL.md": described(name) for name in "ab"})
    assert box.ok("context", "--plugin", "one", "--text") == "- one:a: a0 a1 a2\n"


def test_a_manifests_commands_replace_the_usual_folder(box):
    box.write({".claude-plugin/plugin.json": '{"name": "kit", "commands": ["./new"]}'})
    box.write({"commands/old.md": "Old.", "new/fresh.md": "Fresh."})
    assert box.ok("context", "--plugin", "kit", "--text") == "- kit:fresh: Fresh.\n"


@pytest.mark.parametrize(("settings", "count"), [("{}", 0), ('{"enabledPlugins": {"kit@shop": true}}', 1)])
def test_a_shipped_read_of_memory_means_the_users(box, settings, count):
    box.write({"CLAUDE.md": words(20), ".claude/settings.json": settings})
    box.write({"kit/.claude-plugin/plugin.json": '{"name": "kit"}', "kit/commands/go.md": "Read `CLAUDE.md`."})
    assert len(box.findings("duplicate-load")) == count


def test_spec_kits_source_repeats_its_users_constitution(box):
    [message] = box.check(
        {
            "templates/commands/specify.md": READ,
            "templates/commands/plan.md": f"«duplicate-constitution|{READ}»\nRead `tasks.md`.",
            "templates/commands/tasks.md": "List them.",
        }
    )
    assert "tokens" not in message
    assert [item["name"] for item in box.json("timeline", "speckit")["items"]].count("templates/commands/tasks.md") == 0


@pytest.mark.parametrize(
    "files",
    [
        {"templates/commands/plan.md": BIG},
        {"cli/templates/skills/a/SKILL.md": "Do it.", "cli/templates/commands/a.md": BIG},
        {"extension.yml": "provides:\n  commands:\n    - {name: speckit.x.go, file: c/go.md}", "c/go.md": BIG},
        {"p/preset.yml": "provides:\n  templates:\n    - {type: command, name: a, file: a.md}", "p/a.md": BIG},
        {"library/helper.agent.md": BIG},
        {"library/ask.prompt.md": BIG},
        {"agents/helper.md": BIG},
        {"prompts/ask.md": BIG},
        {".claude-plugin/plugin.json": "{}", "output-styles/terse.md": BIG},
        {".someagent/workflows/ship.md": BIG},
        {"CLAUDE.md": "Mine.", "settings.json": "{}", "commands/go.md": "«oversized-body|Go» " + "word " * 1501},
    ],
    ids=lambda files: list(files)[-1],
)
def test_what_is_shipped_or_has_no_profile_is_checked(box, files):
    box.check(files)


@pytest.mark.parametrize(
    "path", ["agents/notes.md", ".github/workflows/notes.md", "docs/x.agent.md", ".x/agents/README.md"]
)
def test_other_markdown_is_not(box, path):
    box.check({path: "word " * 1501})


def test_a_file_that_is_named_is_checked(box):
    box.write({"texts/long.md": "word " * 1501})
    assert (box.findings(), len(box.findings("oversized-body", "texts/long.md"))) == ([], 1)
    assert "Checked 1 file." in box.ok("check", "texts/long.md")


def test_an_agent_without_a_profile_gets_no_other_agents_memory(box):
    box.check({"CLAUDE.md": words(20), ".someagent/commands/go.md": "Read `CLAUDE.md`."})


def test_a_package_may_name_its_files_as_they_are_installed(box):
    box.write({"commands/go.md": "---\ndescription: Go.\n---\nRead `~/.claude/kit/flow.md`.", "kit/flow.md": "Flow."})
    assert box.json("timeline", "go")["items"][-1]["path"] == "kit/flow.md"


def test_a_path_into_a_sibling_skill_and_a_template_are_not_broken(box):
    box.check(
        {
            "skills/a/SKILL.md": "Read `b/references/x.md`.",
            "skills/b/SKILL.md": "Do it.",
            "skills/b/references/x.md": "X.",
            "CLAUDE.md": "Mine.",
            "templates/web/CLAUDE.md": "@docs/base.md",
        }
    )


def test_installed_plugins_and_extensions_are_personal(box, tmp_path, monkeypatch):
    home = type(box)(tmp_path / "home")
    monkeypatch.setenv("HOME", str(home.root))
    installs = {f"{name}@shop": [{"installPath": str(home.root / name)}] for name in ("on", "off")}
    home.write({f"{name}/skills/s/SKILL.md": described("s") for name in ("on", "off")})
    home.write(
        {
            ".claude/plugins/installed_plugins.json": json.dumps({"plugins": installs}),
            ".claude/settings.json": '{"enabledPlugins": {"on@shop": true}}',
            ".gemini/extensions/e/gemini-extension.json": '{"name": "e", "contextFileName": "E.md"}',
            ".gemini/extensions/e/E.md": "From the extension.",
        }
    )
    assert box.ok("context", "--agent", "claude", "--personal", "--text") == "- on:s: s0 s1 s2\n"
    assert box.ok("context", "--agent", "gemini", "--personal", "--text") == "From the extension.\n"
    assert box.ok("context", "--agent", "claude", "--text") == ""


@pytest.mark.parametrize(
    ("files", "tool"),
    [
        ({"skills-lock.json": '{"skills": {"a": {}}}'}, "The skills installer"),
        ({"top": "<!-- Generated by Ruler -->\n"}, "Ruler"),
        ({"top": "<!-- AUTO-GENERATED from a.tmpl, do not edit -->\n"}, "Another tool"),
        ({"top": "Do not edit generated files.\n"}, None),
    ],
)
def test_a_generated_file_is_named_as_such_once(box, files, tool):
    box.write({**files, ".claude/skills/a/SKILL.md": files.get("top", "") + "word " * 1501})
    assert box.findings()[0]["severity"] == ("info" if tool else "warning")
    assert box.ok("check").count(f"{tool} will overwrite") == bool(tool)
