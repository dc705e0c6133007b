import pytest

from token_budget.api.projects import open_project
from token_budget.model.instruction_files import instruction_files
from token_budget.project.detection import detected_agents
from token_budget.project.roles import role_of


@pytest.mark.parametrize(
    ("path", "agent", "kind", "name"),
    [
        (".claude/commands/team/plan.md", "claude", "command", "team:plan"),
        (".claude/skills/plan/SKILL.md", "claude", "skill", "plan"),
        (".claude/agents/critic.md", "claude", "subagent", "critic"),
        (".claude/rules/style.md", "claude", "rule", ""),
        ("api/CLAUDE.md", "claude", "memory", ""),
        (".gemini/commands/git/commit.toml", "gemini", "command", "git:commit"),
        (".github/prompts/plan.prompt.md", "copilot", "command", "plan"),
        (".cursor/rules/style.mdc", "cursor", "rule", ""),
        (".windsurf/workflows/plan.md", "windsurf", "command", "plan"),
        (".tabnine/agent/commands/plan.toml", "tabnine", "command", "plan"),
        (".agents/skills/plan/SKILL.md", "codex", "skill", "plan"),
        (".pi/prompts/plan.md", "pi", "command", "plan"),
        (".kilocode/workflows/plan.md", "kilocode", "command", "plan"),
        (".roo/commands/plan.md", "roo", "command", "plan"),
        (".clinerules/style.md", "cline", "rule", ""),
        (".opencode/commands/plan.md", "opencode", "command", "plan"),
    ],
)
def test_each_agents_files(box, path, agent, kind, name):
    project = open_project(box.write({path: 'prompt = "Plan."\n'}).root)
    role = role_of(project, path)
    assert (detected_agents(project), role.agent, role.kind, role.name) == ((agent,), agent, kind, name)


def test_only_instructions_and_what_they_read_are_indexed(box):
    box.write("""
        === AGENTS.md
        Read `notes/style.md`.
        === notes/style.md
        === notes/other.md
        === node_modules/pkg/AGENTS.md
        === copy/.git
        === copy/AGENTS.md
        === .gitignore
        build/
        CLAUDE.local.md
        === build/AGENTS.md
        === CLAUDE.local.md
    """)
    assert instruction_files(open_project(box.root)) == ["AGENTS.md", "CLAUDE.local.md", "notes/style.md"]


def test_include_and_exclude(box):
    box.write({"token-budget-config.yml": "include: ['prompts/*.md']\nexclude: [old/]\n"})
    box.write({"prompts/a.md": "A", "old/AGENTS.md": "B"})
    assert instruction_files(open_project(box.root)) == ["prompts/a.md"]


def test_an_agents_file_alone_stands_for_codex(box):
    assert detected_agents(open_project(box.write({"AGENTS.md": "Hi"}).root)) == ("codex",)
