"""What a release leaves in users' projects: each case is some files, and the step that changes them."""

import base64
import codecs
import hashlib
import json
import re
from contextlib import suppress

from rpc import Rpc
from sandbox import BEGIN, BLOCK, words

SETTINGS, BASELINE, PLAN = "token-budget-config.yml", "baseline.json", "plan.yml"
COMMAND, SKILL = ".claude/commands/go.md", ".claude/skills/ship/SKILL.md"
HEAD = "---\nname: ship\ndescription: Ship a release\n---\n# Ship\n\nTag the commit.\n\n"


def pack(snapshot):
    """A snapshot's files as JSON: text where that is exact."""

    def content(data):
        with suppress(UnicodeDecodeError):
            if b"\0" not in data:
                return data.decode()
        return {"base64": base64.b64encode(data).decode()}

    return {path: content(data) for path, data in sorted(snapshot.items()) if data is not False}


def unpack(files):
    return {
        path: content.encode() if isinstance(content, str) else base64.b64decode(content["base64"])
        for path, content in files.items()
    }


def command_line(*arguments):
    def step(box, _program):
        box.ok(*arguments)

    return step


def by_hand(files):
    def step(box, _program):
        box.write(files)

    return step


def code_action(title, path, line, end):
    """For a selection from the start of a line to the position `end`, both counted as LSP does."""

    def step(box, program):
        where = {"start": {"line": line, "character": 0}, "end": {"line": end[0], "character": end[1]}}
        params = {"textDocument": {"uri": box.uri(path)}, "range": where, "context": {"diagnostics": []}}
        with Rpc([*program, "serve"]) as server:
            server.start(box.root)
            offered = server.request("textDocument/codeAction", params)["result"]
            action = next(action for action in offered if action["title"].startswith(title))
            command = action["command"] if isinstance(action["command"], dict) else action
            assert "result" in server.request("workspace/executeCommand", command)

    return step


def _concise():
    text, on = "# Café\n\nUse tabs.\n", command_line("concise", "on")
    contents = {
        "plain": text.encode(),
        "no final newline": text.rstrip().encode(),
        "empty": b"",
        "within a section": b"# Notes\n\n## Conventions\n\nUse tabs.\n\n## Layout\n\nFlat.\n",
        "crlf": text.replace("\n", "\r\n").encode(),
        "utf-8 with bom": text.encode("utf-8-sig"),
        "utf-16-le with bom": codecs.BOM_UTF16_LE + text.encode("utf-16-le"),
        "utf-16-be with bom": codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
        "utf-16-le": text.encode("utf-16-le"),
        "utf-16-be": text.encode("utf-16-be"),
        "utf-32-le with bom": codecs.BOM_UTF32_LE + text.encode("utf-32-le"),
        "windows-1252": text.encode("cp1252"),
    }
    brief = command_line("concise", "on", "--set", "concise.directive=Be brief.")  # keeps the recording small
    return {name: ({"AGENTS.md": data}, brief if b"\0" in data else on) for name, data in contents.items()} | {
        "spec kit": ({"AGENTS.md": text, ".specify/memory/constitution.md": "Be exact.\n"}, on),
        "new file": ({}, on),
        "new file in new folders": ({}, command_line("concise", "on", "--file=.cursor/rules/token-budget.mdc")),
        "new file in an old folder": (
            {".github/CODEOWNERS": "* @team\n"},
            command_line("concise", "on", "--file=.github/copilot-instructions.md"),
        ),
    }


def _imports():
    def on_and_import(box, program):
        box.ok("concise", "on", "--file=AGENTS.md", "--set", "concise.directive=Be brief.")
        code_action("Import", "AGENTS.md", 2, (2, 0))(box, program)

    files = {"AGENTS.md": "Use tabs.\n", ".codex/config.toml": ""}
    return {
        "existing file": ({**files, "CLAUDE.md": "Mine.\n"}, on_and_import),
        "no final newline": ({**files, "CLAUDE.md": "Mine."}, on_and_import),
        "crlf": ({**files, "CLAUDE.md": "Mine.\r\n"}, on_and_import),
        "new file": ({**files, ".gemini/commands/go.toml": 'prompt = "Go."\n'}, on_and_import),
    }


def _commands(**bodies):
    return {f".claude/commands/{name}.md": body for name, body in bodies.items()}


CONSTITUTION = {"CLAUDE.md": "@constitution.md\n", "constitution.md": "Be exact.\n"}
PIPELINE = {COMMAND: "1. Run /plan\n2. Run /work\n3. Run /compound\n"}
PHASES = {
    SETTINGS: "limits: {run_tokens: 300}\n",
    **PIPELINE,
    **_commands(plan=f"Write the plan to `plan.md`.\n\n{words(200)}\n", work="Work.\n", compound="Learn.\n"),
}
MOVED = "Put the version in each address."
APPEND, PASSAGE = "Append the errors to `session-state.md`.\n", words(80)
# A project for each rule, in which it clearly applies.
FINDINGS = {
    "oversized-body": {SETTINGS: "limits: {body_words: 20}\n", COMMAND: f"{words(30)}\n"},
    "oversized-memory": {SETTINGS: "limits: {memory_tokens: 20}\n", "CLAUDE.md": f"{words(30)}\n"},
    "baseline-over-budget": {SETTINGS: "limits: {always_on_tokens: 20}\n", "CLAUDE.md": f"{words(30)}\n"},
    "duplicate-constitution": {**CONSTITUTION, COMMAND: "Read `constitution.md`.\n"},
    "duplicate-load": {"CLAUDE.md": "@guide.md\n", "guide.md": f"{words(60)}\n", COMMAND: "Read `guide.md`.\n"},
    "repeated-text": {"CLAUDE.md": f"{PASSAGE}\n", COMMAND: f"# Go\n\n{PASSAGE}\n"},
    "truncated": {SETTINGS: "agent_limits: {codex: {memory_bytes: 50}}\n", "AGENTS.md": "Use tabs.\n" * 10},
    "listing-over-budget": {
        SETTINGS: "agent_limits: {claude: {listing_chars: 50}}\n",
        SKILL: f"---\nname: ship\ndescription: {words(20)}\n---\nShip.\n",
    },
    "never-loaded": {"CLAUDE.md": "Be exact.\n", "AGENTS.md": "Use tabs.\n"},
    "broken-import": {"CLAUDE.md": "@docs/gone.md\n"},
    "missing-reference": {SKILL: f"{HEAD}Read `references/gone.md`.\n"},
    "reference-listed-as-command": {
        COMMAND: "Read `.claude/commands/references/template.md`.\n",
        ".claude/commands/references/template.md": "# Template\n",
    },
    "concise-malformed": {"AGENTS.md": f"Use tabs.\n\n{BEGIN}\n"},
    "concise-unreachable": {"CLAUDE.md": "Mine\n", "AGENTS.md": f"{BLOCK}\n", ".codex/config.toml": ""},
    "unisolated-phase": PHASES,
    "state-not-read": {**PIPELINE, **_commands(plan=APPEND, work="Work.\n", compound="Learn.\n")},
    "state-overwritten": {
        **PIPELINE,
        **_commands(
            plan=APPEND, work="```bash\necho done > session-state.md\n```\n", compound="Read `session-state.md`.\n"
        ),
    },
    "state-malformed": {"session-state.md": "# State\n\n## Step: plan\n\n### Errors\n\nNone\n\n### Errors\n"},
    "unreadable-file": {".gemini/commands/go.toml": "prompt = \n"},
}


def _ignores():
    read = "Read `constitution.md`."
    texts = {
        "next block": f"<!-- token-budget: ignore duplicate-constitution -->\n{read}\n",
        "same line": f"{read} <!-- token-budget: ignore duplicate-constitution -->\n",
        "several rules": f"<!-- token-budget: ignore broken-import, duplicate-constitution -->\n{read}\n",
        "every rule": f"<!-- token-budget: ignore -->\n{read}\n",
        "file": f"{read}\n\n<!-- token-budget: ignore-file duplicate-constitution -->\n",
        "file with a reason": f"{read}\n\n<!-- token-budget: ignore-file duplicate-constitution -- on purpose -->\n",
        "file and every rule": f"{read}\n\n<!-- token-budget: ignore-file -->\n",
    }
    return {name: (FINDINGS["duplicate-constitution"], by_hand({COMMAND: text})) for name, text in texts.items()}


def _guards():
    reads = {
        "sentence": "Read `constitution.md` and plan the work.\n",
        "link": "Read [the rules](../../constitution.md).\n",
        "list": "Read these files:\n\n- `constitution.md`\n- `guide.md`\n",
        "attachment": "Follow @constitution.md\n",
        "injection": "!`cat constitution.md`\n",
        "shell": "```bash\ncat constitution.md\n```\n",
        "shell with two files": "```bash\ncat constitution.md guide.md\n```\n",
        "chinese": "读取 `constitution.md`。\n",
        "japanese": "`constitution.md` を読み込みます。\n",
        "russian": "Прочитай `constitution.md`.\n",
        "spanish": "Lee el archivo `constitution.md` antes de empezar.\n",
    }
    files, fix = {**CONSTITUTION, "guide.md": "Keep it small.\n"}, command_line("check", "--fix")
    return {name: ({**files, COMMAND: text}, fix) for name, text in reads.items()}


def _guard_lines():
    text = "Read `.specify/memory/constitution.md`.\n"
    generated = _commands(**{"speckit.plan": text, "speckit.tasks": text})
    manifest = {"files": dict.fromkeys(generated, hashlib.sha256(text.encode()).hexdigest())}
    files = {
        **generated,
        "CLAUDE.md": "Use tabs.\n",
        ".specify/memory/constitution.md": "Be exact.\n",
        ".specify/integrations/claude.manifest.json": json.dumps(manifest),
    }
    return {"spec kit": (files, command_line("check", "--fix", "--guard-line"))}


def _pointers():
    def extract(path, text, section="Notes", *flags, **others):
        return {path: text, **others}, command_line("extract", f"{path}#{section}", "--write", *flags)

    notes = "## Notes\n\nKeep each one short.\nDate it.\n\n## End\n\nStop.\n"
    linked = notes.replace("Date it.", "Date it as in [the style](style.md).")
    plugin = {".claude-plugin/plugin.json": '{"name": "kit"}'}
    steps = f"{HEAD}1. Build it.\n2. If the canary fails, roll back:\n   {words(150)}\n3. Post the notes.\n"
    languages = {
        "spanish": ("Escribe cada nota en una línea, con la fecha y el nombre del autor.", "Si la prueba falla"),
        "japanese": ("メモは短く書いて、日付を付けてください。", "テストが失敗した場合"),
        "korean": ("메모는 짧게 쓰고 날짜를 적는다.", "테스트가 실패하면"),
        "russian": ("Пиши заметки коротко и ставь дату.", "Если тест упал"),
        "chinese": ("笔记要简短，并写上日期。", "如果测试失败"),
        "traditional chinese": ("筆記要簡短，並寫上這個檔案的日期。", "如果測試失敗"),
    }
    translated = {
        f"{name}{label}": extract(COMMAND, f"## N\n\n{text}\n", "N", *flags)
        for name, (text, when) in languages.items()
        for label, flags in (("", ()), (" with a condition", ("--when", when)))
    }
    return translated | {
        "given condition": extract(SKILL, HEAD + notes, "Notes", "--when", "the user asks for notes"),
        "given path": extract(
            "CLAUDE.md", notes, "Notes", "--to", "docs/notes.md", "--when", "Before a release", **{"docs/a.txt": ""}
        ),
        "named parts": extract(SKILL, HEAD + notes.replace("Keep", "### Length\n\nKeep")),
        "steps and commands": extract(SKILL, HEAD + notes.replace("Date it.", "\n- Date it.\n\n```sh\ndate\n```")),
        "read now": extract(SKILL, HEAD + notes),
        "condition": extract(SKILL, HEAD + notes.replace("Notes", "Notes (if the canary fails)")),
        "example": extract(SKILL, HEAD + notes.replace("Notes", "Examples"), "Examples"),
        "underlined heading": extract(SKILL, HEAD + notes.replace("## Notes", "Notes\n-----")),
        "crlf": extract(SKILL, (HEAD + notes).replace("\n", "\r\n")),
        "adjusted link": extract(SKILL, HEAD + linked, **{".claude/skills/ship/style.md": "ISO dates.\n"}),
        "command": extract(COMMAND, notes),
        "toml command": extract(".gemini/commands/go.toml", f'prompt = """\n{notes}"""\n'),
        "plugin command": extract("commands/go.md", notes, **plugin),
        "memory": extract("CLAUDE.md", notes),
        "rule": extract(".claude/rules/notes.md", notes),
        "list item": ({SKILL: steps, SETTINGS: "limits: {body_words: 100}\n"}, command_line("slim", "--write")),
        "selection": ({COMMAND: notes}, code_action("Extract", COMMAND, 2, (3, 8))),
        "selection in memory": (
            {"CLAUDE.md": f"Use tabs.\n\n{notes[10:]}"},
            code_action("Extract", "CLAUDE.md", 2, (3, 8)),
        ),
    }


def _scoped():
    text = f"# Ours\n\nUse tabs.\n\n## Endpoints\n\n{MOVED}\n"
    projects = {
        "claude": {"CLAUDE.md": text},
        "codex": {"AGENTS.md": text},
        "claude and codex": {"AGENTS.md": text, "CLAUDE.md": "@AGENTS.md\n", ".codex/config.toml": ""},
        "many agents": {"AGENTS.md": text, SETTINGS: "agents: [cline, codex, copilot, cursor, roo, windsurf]\n"},
    }
    ways = {"rule": ("--paths", "api/**"), "nested": ("--paths", "api"), "skill": ("--when", "you add an endpoint")}
    return {
        f"{to} for {name}": (
            {**files, "api/a.py": ""},
            command_line("extract", f"{next(iter(files))}#Endpoints", "--to", to, *flags, "--write"),
        )
        for name, files in projects.items()
        for to, flags in ways.items()
    }


def plan(*edits):
    """Write a plan, and edit it with patterns. Beside it stand the files that the release changes for it."""

    def step(box, _program):
        box.ok("optimize", "--plan", PLAN)
        for pattern, replacement in edits:
            box.write({PLAN: re.sub(pattern, replacement, box.read(PLAN))})
        return {"changed": box.json("optimize", "--apply", PLAN, "--diff")["changed"]}

    return step


def _repeated(first, second):
    passage = f"## Setting up\n\n{words(100)}\n\n## Go on\n\n"
    return {first: f"{passage}Next, run /b.\n", second: f"{passage}Stop.\n"}


def _shares():
    def share(box, _program):
        [item] = box.json("optimize")["items"]
        box.ok("optimize", "--only", item["id"], "--write")

    return {
        "commands": (_repeated(".claude/commands/a.md", ".claude/commands/b.md"), share),
        "skills": (_repeated(".claude/skills/a/SKILL.md", ".claude/skills/b/SKILL.md"), share),
    }


def _plans():
    pick, force = ("apply: false", "apply: true"), ("apply: false", 'apply: "force"')
    when = ('when: ""', "when: you add an endpoint")
    branch = f"## If the upload fails\n\n1. {words(60, 'undo')}\n2. {words(60, 'redo')}\n\n"
    body = {SKILL: f"{HEAD}{words(40)}\n\n{branch}## Finish\n\nReport.\n"}
    memory = f"# Ours\n\nUse tabs.\n\n## Endpoints\n\n{words(80)}\n"
    plain = {"CLAUDE.md": memory, "api/a.py": ""}
    constitution = {".specify/memory/constitution.md": f"{words(60)}\n"}
    rule = f"---\nglobs: api/**\n---\n{words(40)}\n"
    return {
        "guard": ({SKILL: f"{HEAD}Read `CLAUDE.md`.\n", "CLAUDE.md": f"{words(60)}\n"}, plan()),
        "guard-line": (_guard_lines()["spec kit"][0] | constitution, plan()),
        "extract": (body, plan()),
        "extract, edited": (body, plan(("when: .*", "when: If it breaks"), ('to: ""', "to: docs/undo.md"))),
        "extract, given a condition": (
            {SKILL: body[SKILL].replace("If the upload fails", "Examples")},
            plan(pick, when),
        ),
        "move, as proposed": ({**plain, "CLAUDE.md": memory.replace("Endpoints", "Work in api")}, plan(pick)),
        "move to a reference": (plain, plan(pick, when)),
        "move to a rule": (plain, plan(pick, (r"paths: \[\]", 'paths: "api/**"'))),
        "move to a nested file": (plain, plan(pick, ('to: ""', "to: nested"), (r"paths: \[\]", "paths: [api]"))),
        "move to a skill": (plain, plan(pick, when, ('to: ""', "to: skill"))),
        "move by force": ({**plain, "CLAUDE.md": memory.replace("word0", "Never guess.")}, plan(force, when)),
        "move of a second copy": ({"CLAUDE.md": memory + memory[17:]}, plan(pick, when)),
        "share": (_repeated(".claude/commands/a.md", ".claude/commands/b.md"), plan(pick)),
        "hide": ({SKILL: HEAD.replace("Ship a release", words(30))}, plan(pick)),
        "scope": ({".claude/rules/api.md": rule, "api/a.py": ""}, plan(pick)),
    }


def _subagents():
    return {
        steps: (PHASES, command_line("isolate", COMMAND, "--steps", steps, "--write"))
        for steps in ("plan", "plan,work")
    }


CASES = {
    "concise": _concise(),
    "baselines": {
        rule: (files, command_line("check", "--write-baseline", BASELINE)) for rule, files in FINDINGS.items()
    },
    "ignores": _ignores(),
    "guards": _guards(),
    "guard_lines": _guard_lines(),
    "pointers": _pointers(),
    "subagents": _subagents(),
    "imports": _imports(),
    "scoped": _scoped(),
    "shares": _shares(),
    "plans": _plans(),
}
