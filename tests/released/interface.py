"""A program's public interface, as seen from outside: lists of facts, one a line, without wording or figures."""

import json
import re
import subprocess
from pathlib import Path

from gitrepo import repository
from rpc import Rpc
from sandbox import BEGIN, Sandbox, words
from sessions import ClaudeSession

GO, PLAN, SKILL = ".claude/commands/go.md", ".claude/commands/plan.md", ".claude/skills/ship/SKILL.md"
PROJECT = {
    "token-budget-config.yml": "limits: {body_words: 300}\n",
    "CLAUDE.md": "# Memory\n\nUse tabs.\n\n@constitution.md\n",
    "api/CLAUDE.md": "Version every endpoint.\n",
    "constitution.md": "# Principles\n\nBe exact.\n",
    "guide.md": "# Guide\n\nKeep it small.\n",
    GO: "---\ndescription: Do it all\n---\n1. Run /plan\n2. Run /work\n3. Run /compound\n",
    PLAN: (
        "# Plan\n\nRead `constitution.md`.\n\nRead `guide.md`.\n\n## Input\n\nPlan $ARGUMENTS.\n\n"
        "## Format\n\nRead `.claude/references/plan/format.md` now and follow it.\n"
    ),
    ".claude/references/plan/format.md": "## Format\n\nOne line a task.\n",
    ".claude/commands/work.md": "Do the tasks.\n",
    ".claude/commands/compound.md": "Note what was learnt.\n",
    SKILL: (
        "---\nname: ship\ndescription: Ship a release\n---\n# Ship\n\nTag the commit.\n\n"
        f"## Rollback (if the canary fails)\n\n{words(400)}\n\n## Announce\n\nPost the notes.\n"
    ),
}
PERSONAL = {".claude/CLAUDE.md": "Call me Sam.\n"}

# In order: the last ones change the project.
ANSWERS = [
    "check",
    "check --diff --limit 1",
    "check --format sarif",
    "count CLAUDE.md",
    "context",
    "context --detail standard --invoke plan",
    "context --detail full --limit 1",
    "context --text",
    "timeline",
    "timeline go",
    "search tabs",
    f"show {PLAN}",
    f"show {PLAN}#Input",
    "slim",
    f"slim {SKILL} --target 50",
    f"extract {SKILL}#Announce",
    f"inline {PLAN}",
    f"isolate {GO} --steps plan",
    "explain",
    "explain truncated",
    "concise",
    "concise on",
    "concise off",
    "check --fix",
]
# A command line, and the files that it finds beside the project's.
EXITS = [
    ("--version", {}),
    ("check", {}),
    ("check --fail-on warning", {}),
    ("check --fail-on warning --write-baseline accepted.json", {}),
    ("check --fail-on warning --baseline accepted.json", {}),
    ("check --baseline missing.json", {}),
    ("check --set limits.body_words=1000", {}),
    ("check --set limits.no_such=1", {}),
    ("check --format github", {}),
    ("check --no-such-flag", {}),
    ("no-such-command", {}),
    ("count missing.md", {}),
    ("context --format html", {}),
    ("context --agent no-such", {}),
    ("timeline go --format html", {}),
    ("timeline no-such", {}),
    ("search no-such-word", {}),
    ("explain no-such-rule", {}),
    ("completion bash", {}),
    ("slim --target 500", {}),
    (f"extract {PLAN}#Input --write", {}),
    ("check --fail-on error", {"CLAUDE.md": f"{BEGIN}\n"}),
    ("concise on", {"CLAUDE.md": f"{BEGIN}\n"}),
]
AGENTS = "claude cline codex copilot cursor gemini kilocode opencode pi roo tabnine windsurf"
# A server command, the options that it needs, and further options, each of which must change its reply.
REQUESTS = [
    ("context", {}, {"agent": "codex", "cwd": "api", "invoke": "plan", "personal": True, "text": True}),
    ("context", {}, {"detail": "full", "format": "text"}),
    ("context", {"detail": "standard"}, {"limit": 1}),
    ("timeline", {}, {"name": "go"}),
    ("timeline", {"name": "go"}, {"agent": "codex", "limit": 1, "format": "text"}),
    ("search", {"query": "the"}, {"query": "tabs", "limit": 1, "format": "text"}),
    ("show", {"file": PLAN}, {"file": SKILL, "section": "Input", "format": "text"}),
    ("report", {}, {"agent": "codex", "name": "no-such"}),
    ("slim", {"file": SKILL}, {"target": 99, "version": 7}),
    ("concise", {}, {"file": "api/CLAUDE.md", "uri": "untitled:1"}),
]
# The same three lists, for the project once it has commits and a transcript.
HISTORY_ANSWERS = [
    "usage",
    "usage --since all --agent claude --limit 1",
    "diff",
    "diff HEAD --fail-over 5% --limit 1",
    "optimize",
    "optimize --usage --generated --limit 1",
    "optimize --diff",
    "optimize --plan plan.yml",
    "optimize --apply plan.yml",
]
HISTORY_EXITS = [
    "usage --since soon",
    "usage --agent no-such",
    "diff HEAD HEAD --fail-over 0",
    "diff main...HEAD --format markdown",
    "diff --fail-over 0",
    "diff --fail-over 100000",
    "diff no-such",
    "optimize --only no-such --write",
    "optimize --apply missing.yml",
    "optimize --plan guide.md",
    "optimize --write",
    "context --usage --format html",
]
HISTORY_REQUESTS = [
    ("usage", {}, {"since": "all", "agent": "codex", "limit": 1, "format": "text"}),
    ("diff", {}, {"revisions": ["HEAD", "HEAD"], "fail_over": "0", "limit": 0, "format": "text"}),
    ("optimize", {}, {"limit": 0, "only": ["no-such"], "preview": True, "format": "text"}),
    ("optimize", {"preview": True}, {"items": []}),
    ("extract", {"file": SKILL, "section": "Announce"}, {"when": "it is out", "to": "notes.md", "version": 7}),
    ("extract", {"file": "CLAUDE.md", "lines": "3-3", "to": "rule"}, {"paths": ["api/**"]}),
]
TOOL_CALLS = [
    ("context", {"agent": "claude", "invoke": "plan", "detail": "full", "limit": 1}),
    ("timeline", {"name": "go", "limit": 1}),
    ("search", {"query": "tabs", "limit": 1}),
    ("show", {"file": f"{PLAN}#Input"}),
    ("show", {"file": "missing.md"}),
    ("check", {"path": ".claude", "limit": 1}),
    ("optimize", {"limit": 1}),
]
_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", float: "number"}


def shape(value, path):
    """Every key path, and its type. A null promises the key alone."""
    yield path
    if value is not None:
        yield f"{path}: {_TYPES[type(value)]}"
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from shape(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from shape(inner, f"{path}[]")


def leaves(value, path):
    """Every key path, and its value. A `false` promises the key alone."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from leaves(inner, f"{path}[]")
    else:
        yield path
        if value is not False:
            yield f"{path} = {json.dumps(value)}"


def commands(box, _program):
    for name in re.findall(r"^ {4}([a-z][a-z-]*)", box.ok("--help"), re.MULTILINE):
        yield name
        usage = " ".join(box.ok(name, "--help").partition("\n\n")[0].split())
        for flag, value in re.findall(r"(--[a-z-]+)( [A-Z{])?", usage):
            yield f"{name} {flag}{' VALUE' if value else ''}"
        for flag, choices in re.findall(r"(--[a-z-]+ )?\{([^}]+)\}", usage):
            yield from (f"{name} {flag}{choice}" for choice in choices.split(","))


def exit_codes(box, _program):
    for line, files in EXITS:
        yield f"{line} exits with {box.write(files).run(*line.split()).code}"


def rules(box, _program):
    return (rule["rule"] for rule in box.json("explain")["rules"])


def agents(box, _program):
    return (agent for agent in AGENTS.split() if box.run("context", "--agent", agent).code == 0)


def answers(box, _program, lines=ANSWERS):
    for line in lines:
        answer = json.loads(box.ok(*line.split())) if "--format" in line else box.json(*line.split())
        yield from shape(answer, f"{line} → $")


def _settings(schema, path):
    for name, inner in schema.get("properties", {}).items():
        yield f"{path}.{name}"
        yield from _settings(inner, f"{path}.{name}")
    for key, mark in (("items", "[]"), ("additionalProperties", ".*")):
        if isinstance(schema.get(key), dict):
            yield from _settings(schema[key], path + mark)
    yield from (f"{path} takes {json.dumps(choice)}" for choice in schema.get("enum", ()))
    if "default" in schema:
        yield f"{path} defaults to {json.dumps(schema['default'])}"


def settings(box, _program):
    return _settings(box.json("schema"), "$")


def capabilities(box, program):
    with Rpc([*program, "serve", "--stdio", "--clientProcessId=1"]) as server:
        return list(leaves(server.start(box.root)["result"]["capabilities"], "$"))


def status(box, program):
    box.ok("concise", "on")
    with Rpc([*program, "serve"]) as server:
        server.start(box.root)
        return shape(server.wait_for(lambda message: message.get("method") == "tokenBudget/status")["params"], "$")


def _execute(server, name, options):
    reply = server.request("workspace/executeCommand", {"command": f"tokenBudget.{name}", "arguments": [options]})
    return reply["result"] if "result" in reply else reply["error"]["code"]


def server_commands(box, program, requests=REQUESTS):
    with Rpc([*program, "serve"]) as server:
        server.start(box.root)
        server.open(box.uri(SKILL), box.read(SKILL))
        for name, needed, further in requests:
            plain = _execute(server, name, needed)
            yield from shape(plain, f"{name} → $")
            for key, value in further.items():
                reply = _execute(server, name, {**needed, key: value})
                if reply != plain:
                    yield f"{name} heeds {key}"
                if isinstance(reply, int):
                    yield f"{name} refuses {key}={value} with {reply}"
                else:
                    yield from shape(reply, f"{name} → $")


def server_writes(box, program):
    with Rpc([*program, "serve"]) as server:
        server.start(box.root)
        for state, quiet in (("on", False), ("status", True), ("off", True), ("toggle", True)):
            server.notifications.clear()
            reply = _execute(server, "concise", {"state": state, "quiet": quiet})
            told = any(message["method"] == "window/showMessage" for message in server.notifications)
            yield f"concise state={state} quiet={quiet} leaves it {reply['concise']}, {'' if told else 'un'}announced"
            yield from shape(reply, "concise → $")
        for write in (False, True):
            _execute(server, "slim", {"uri": box.uri(SKILL), "write": write})
            yield f"slim write={write} {'keeps' if box.read(SKILL) == PROJECT[SKILL] else 'changes'} the file"


def _with_history(box):
    repository(box).write({"guide.md": words(40), "CLAUDE.md": PROJECT["CLAUDE.md"] + "\nBe kind.\n"})
    session = ClaudeSession(box.root).invoke("plan").read("guide.md").read("guide.md").reply()
    session.save(Sandbox(Path.home()))
    return box


def history_answers(box, program):
    return answers(_with_history(box), program, HISTORY_ANSWERS)


def history_exit_codes(box, _program):
    _with_history(box)
    return (f"{line} exits with {box.run(*line.split()).code}" for line in HISTORY_EXITS)


def history_server_commands(box, program):
    return server_commands(_with_history(box), program, HISTORY_REQUESTS)


def mcp_tools(box, program):
    def ask(method, **params):
        print(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin, flush=True
        )
        return json.loads(server.stdout.readline())["result"]

    pipe = subprocess.PIPE
    with subprocess.Popen([*program, "mcp"], cwd=box.root, stdin=pipe, stdout=pipe, encoding="utf-8") as server:
        ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "a", "version": "1"})
        print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin, flush=True)
        for tool in ask("tools/list")["tools"]:
            yield f"{tool['name']} needs {tool['inputSchema'].get('required', [])}"
            yield from leaves(tool["inputSchema"]["properties"], f"{tool['name']} $")
        for name, arguments in TOOL_CALLS:
            failed = ask("tools/call", name=name, arguments=arguments).get("isError")
            yield f"{name} {'refuses' if failed else 'answers'} {json.dumps(arguments)}"


AREAS = {
    area.__name__: area
    for area in (
        commands,
        exit_codes,
        rules,
        agents,
        answers,
        settings,
        capabilities,
        status,
        server_commands,
        server_writes,
        history_answers,
        history_exit_codes,
        history_server_commands,
        mcp_tools,
    )
}


def facts(area, box, program):
    """`box` runs the program's command line, in an empty project. The home folder must hold `PERSONAL`."""
    return set(AREAS[area](box.write(PROJECT), program))
