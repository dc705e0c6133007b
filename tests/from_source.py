"""Write what comes from the source: tables of the manual, the schema, the extension's settings and the version."""

import json
import re
from pathlib import Path

from token_budget import __version__
from token_budget.agents import profiles
from token_budget.project.settings import KEYS, Settings, json_schema
from token_budget.reading import rules as reading
from token_budget.rules.engine import RULES

REPOSITORY = Path(__file__).resolve().parents[1]
EXTENSIONS_OWN = ("tokenBudget.path", "tokenBudget.pythonPath", "tokenBudget.readTranscripts")


def stored(path):
    return (REPOSITORY / path).read_text("utf-8")


def with_table(path, header, rows):
    """The page, with these rows in the table that has this header."""
    first = f"| {' | '.join(header)} |\n"
    table = first + "|---" * len(header) + "|\n" + "".join(f"| {' | '.join(row)} |\n" for row in rows)
    text, count = re.subn(re.escape(first) + r"(?:\|.*\n)+", lambda _: table, stored(path))
    assert count == 1, f"{path} needs one table headed {first}"
    return text


def default_of(key):
    return getattr(Settings(), key.attribute)


def as_code(value):
    return ", ".join(f"`{one}`" for one in (value if isinstance(value, tuple) else [value])) if value else ""


def as_example(text):
    return "```` " + text.replace("\n", "⏎").replace("|", "\\|") + " ````"


def editor_name(name):
    """VS Code makes a setting's title from its name, and splits words only at capitals."""
    return "tokenBudget." + re.sub(r"_(\w)", lambda found: found[1].upper(), name)


def editor_shape(key):
    """Null leaves the setting to the project's own file."""
    schema = key.type.schema
    if "enum" in schema:
        choices = list(filter(None, schema["enum"]))
        shape = {"type": ["string", "null"], "enum": [None, *choices], "enumItemLabels": ["(not set)", *choices]}
    else:
        types = [one["type"] for one in schema.get("anyOf", [schema])]
        shape = {"type": [*types, "null"]} | ({"items": schema["items"]} if "items" in schema else {})
    return shape | {"default": None}


def editor_setting(key, order):
    default = default_of(key)
    fallback = f", or else {default:,}" if isinstance(default, int) else ""
    description = f"{key.description} If this is not set, `token-budget-config.yml` decides{fallback}."
    return editor_shape(key) | {"order": order, "markdownDescription": description}


def former_setting(name, key):
    """It keeps working, and VS Code shows it only to those who have set it."""
    return editor_shape(key) | {"markdownDeprecationMessage": f"This works, but is now named `#{editor_name(name)}#`."}


def with_version(path):
    return json.loads(stored(path)) | {"version": __version__}


def extension_lock():
    lock = with_version("client-vscode/package-lock.json")
    lock["packages"][""]["version"] = __version__
    return lock


def extension_manifest():
    manifest = with_version("client-vscode/package.json")
    section = manifest["contributes"]["configuration"]
    section["properties"] = (
        {editor_name(name): editor_setting(key, order) for order, (name, key) in enumerate(KEYS.items())}
        | {name: section["properties"][name] for name in EXTENSIONS_OWN}
        | {f"tokenBudget.{name}": former_setting(name, key) for name, key in KEYS.items() if "_" in name}
    )
    return manifest


def as_json(value):
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def generated():
    tables = {
        "docs/rules.md": (
            ("Rule", "Level", "When", "Fix"),
            [(f"[`{name}`](#{name})", rule.severity, rule.summary, rule.fix) for name, rule in RULES.items()],
        ),
        "docs/reading.md": (
            ("Rule", "Gives", "Reason", "Example"),
            [(f"`{one.name}`", one.gives, one.reason, as_example(one.yes)) for one in reading.RULES],
        ),
        "docs/agents.md": (
            ("Id", "Agent", "Rests on", "Checked against"),
            [(f"`{one.id}`", one.name, one.evidence, one.checked) for one in profiles().values()],
        ),
        "docs/settings.md": (
            ("Key", "Default", "Meaning"),
            [(f"`{name}`", as_code(default_of(key)), key.description) for name, key in KEYS.items()],
        ),
    }
    return {path: with_table(path, *table) for path, table in tables.items()} | {
        "docs/settings.schema.json": as_json(json_schema(list(RULES))),
        "client-vscode/package.json": as_json(extension_manifest()),
        "client-vscode/package-lock.json": as_json(extension_lock()),
        "client-claude/.claude-plugin/plugin.json": as_json(with_version("client-claude/.claude-plugin/plugin.json")),
    }


if __name__ == "__main__":
    for path, text in generated().items():
        (REPOSITORY / path).write_text(text, "utf-8")
