"""The settings: each with its default, its description and the check of its value."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal, NamedTuple, get_args

from token_budget.agents import profiles
from token_budget.agents.profile import Limits
from token_budget.project.globs import selects

Level = Literal["off", "info", "warning", "error"]


class ValueType(NamedTuple):
    """A type of value. `parse` takes what YAML, JSON or the environment gave, and raises ValueError on a bad one."""

    parse: Callable[[Any], Any]
    schema: dict[str, Any]


def _number(value: Any) -> int:
    digits = str(value).replace("_", "").replace(",", "").strip()
    if isinstance(value, bool) or not (digits.isascii() and digits.isdigit() and len(digits) < 16):
        raise ValueError("expected a whole number")
    return int(digits)


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise ValueError("expected text")
    return value


def _marker(value: Any) -> str:
    if not _text(value).strip() or "\n" in value.strip():
        raise ValueError("expected one line of text")
    return str(value.strip())


def _one_of(*choices: str) -> ValueType:
    def parse(value: Any) -> str:
        if value not in choices:
            raise ValueError(f"expected one of {', '.join(filter(None, choices))}")
        return str(value)

    return ValueType(parse, {"enum": list(choices)})


def _list_of(item: ValueType) -> ValueType:
    def parse(value: Any) -> tuple[Any, ...]:
        if isinstance(value, str):
            value = [part.strip() for part in value.split(",") if part.strip()] if "{" not in value else [value]
        if not isinstance(value, list):
            raise ValueError("expected a list")
        return tuple(map(item.parse, value))

    return ValueType(parse, {"type": "array", "items": item.schema})


def _map_of(item: ValueType, keys: Sequence[str] = ()) -> ValueType:
    def parse(value: Any) -> dict[str, Any]:
        if not isinstance(value, dict):
            raise ValueError("expected keys and values")
        if strangers := [key for key in value if keys and key not in keys]:
            raise ValueError(f"unknown key '{strangers[0]}'; expected one of {', '.join(keys)}")
        return {key: item.parse(entry) for key, entry in value.items()}

    names = {"propertyNames": {"enum": list(keys)}} if keys else {}
    return ValueType(parse, {"type": "object", "additionalProperties": item.schema, **names})


NUMBER = ValueType(_number, {"type": "integer", "minimum": 0})
TEXT = ValueType(_text, {"type": "string"})
MARKER = ValueType(_marker, {"type": "string", "minLength": 1})
TEXTS = _list_of(TEXT)
LEVELS = _map_of(_one_of(*get_args(Level)))  # by rule id, which `settings_layers` checks
_FILE_LIMITS = _map_of(NUMBER, ("body_words", "body_tokens", "memory_tokens", "run_tokens"))
_NAMED_PIPELINES = _map_of(TEXTS)


def _pipelines(value: Any) -> dict[str, tuple[str, ...]]:
    if isinstance(value, list):
        value = {f"pipeline-{number}": steps for number, steps in enumerate(value, 1)}
    return dict(_NAMED_PIPELINES.parse(value))


class Override(NamedTuple):
    paths: tuple[str, ...]
    limits: Mapping[str, int]
    rules: Mapping[str, Level]


def _override(value: Any) -> Override:
    if not isinstance(value, dict) or "paths" not in value or value.keys() - set(Override._fields):
        raise ValueError("expected entries with `paths`, and `limits` or `rules`")
    limits, rules = _FILE_LIMITS.parse(value.get("limits", {})), LEVELS.parse(value.get("rules", {}))
    return Override(TEXTS.parse(value["paths"]), limits, rules)


_PIPELINES = ValueType(_pipelines, {"anyOf": [_NAMED_PIPELINES.schema, _list_of(TEXTS).schema]})
_OVERRIDE = ValueType(
    _override,
    {
        "type": "object",
        "required": ["paths"],
        "additionalProperties": False,
        "properties": {"paths": TEXTS.schema, "limits": _FILE_LIMITS.schema, "rules": LEVELS.schema},
    },
)
_MEMORY_FILES = (
    *("AGENTS.md", "CLAUDE.md", ".clinerules", ".github/copilot-instructions.md", ".cursorrules"),
    *(".cursor/rules/token-budget.mdc", "GEMINI.md", ".kilocode/rules.md", ".pi/AGENTS.md"),
    *(".roo/rules/token-budget.md", "CONVENTIONS.md", ".tabnine/AGENTS.md", ".windsurfrules"),
    ".windsurf/rules/token-budget.md",
)


def _setting(type_: ValueType, default: Any, description: str) -> Any:
    return field(default_factory=lambda: default, metadata={"type": type_, "description": description})


@dataclass(frozen=True)
class Settings:
    """`limits_body_words` is the key `limits.body_words`, and likewise for `concise`."""

    limits_body_words: int = _setting(NUMBER, 1500, "Most words in the body of a command, skill or subagent.")
    limits_body_tokens: int = _setting(NUMBER, 3000, "Most tokens in the body of a command, skill or subagent.")
    limits_memory_tokens: int = _setting(NUMBER, 5000, "Most tokens in a memory file with its imports.")
    limits_always_on_tokens: int = _setting(NUMBER, 10000, "Most tokens that an agent sends on every turn.")
    limits_run_tokens: int = _setting(NUMBER, 20000, "Most tokens of instructions in one context of a pipeline.")
    agents: tuple[str, ...] = _setting(
        _list_of(_one_of(*profiles())), (), "The agents in use. Empty: detect them from the project's files."
    )
    agent_limits: Mapping[str, Mapping[str, int]] = _setting(
        _map_of(_map_of(NUMBER, Limits._fields), tuple(profiles())),
        {},
        "An agent's own limits, as in `codex: {memory_bytes: 65536}`. 0 lifts one.",
    )
    include: tuple[str, ...] = _setting(TEXTS, (), "Globs of further files to check. They count as commands.")
    exclude: tuple[str, ...] = _setting(TEXTS, (), "Globs of files that get no finding and cause none elsewhere.")
    constitution: str = _setting(TEXT, "", "The constitution's path, if it is not named `constitution.md`.")
    always_on_extra: tuple[str, ...] = _setting(TEXTS, (), "Files that a start-up hook adds to every session.")
    pipelines: Mapping[str, tuple[str, ...]] = _setting(
        _PIPELINES, {}, "Commands that people run in order in one context, as in `release: [plan, work, ship]`."
    )
    rules: Mapping[str, Level] = _setting(LEVELS, {}, "A rule's level: `off`, `info`, `warning` or `error`.")
    overrides: tuple[Override, ...] = _setting(
        _list_of(_OVERRIDE), (), "Entries with `paths` (globs) and the `limits` or `rules` that hold for those files."
    )
    keep_inline: tuple[str, ...] = _setting(
        TEXTS,
        ("HARD RULE", "CRITICAL RULE", "MANDATORY", "GATE", "NON-NEGOTIABLE", "NEVER", "CRITICAL:"),
        "Text with one of these never moves to a reference. Any letter case counts in a heading, and for a phrase.",
    )
    keep_together: tuple[str, ...] = _setting(
        TEXTS, ("work", "compound"), "No subagent boundary is suggested from the first of these steps to the last."
    )
    state_file: str = _setting(TEXT, "", "Where Isolate has summaries appended. Empty: the project's usual place.")
    state_reader: str = _setting(TEXT, "compound", "The step that collects the errors in the state file.")
    concise_directive: str = _setting(TEXT, "", "Your own text for the concise block.")
    concise_scope: str = _setting(
        _one_of("auto", "speckit", "commands"), "auto", "What the directive covers: Spec Kit or the project's commands."
    )
    concise_prefer_agent: str = _setting(
        _one_of("", *profiles(), "aider"), "", "Use this agent's own file for the block, if it alone is detected."
    )
    concise_memory_files: tuple[str, ...] = _setting(TEXTS, _MEMORY_FILES, "Candidates for the block, in order.")
    concise_marker_begin: str = _setting(MARKER, "<!-- BEGIN token-budget concise-mode -->", "The block's first line.")
    concise_marker_end: str = _setting(MARKER, "<!-- END token-budget concise-mode -->", "The block's last line.")

    def for_path(self, path: str) -> "Settings":
        settings = self
        for override in self.overrides:
            if selects(override.paths, path):
                limits: dict[str, Any] = {f"limits_{name}": value for name, value in override.limits.items()}
                settings = replace(settings, rules={**settings.rules, **override.rules}, **limits)
        return settings


SECTIONS = ("limits", "concise")
# Keys of the Spec Kit extension, which shares the file.
FOREIGN_KEYS = ("compact", "scope", "slim", "concise.enabled_by_default")


class Key(NamedTuple):
    attribute: str
    type: ValueType
    description: str


KEYS = {
    (entry.name.replace("_", ".", 1) if entry.name.startswith(SECTIONS) else entry.name): Key(
        entry.name, entry.metadata["type"], entry.metadata["description"]
    )
    for entry in fields(Settings)
}


def json_schema(rule_ids: Sequence[str]) -> dict[str, Any]:
    def section() -> dict[str, Any]:
        return {"type": "object", "additionalProperties": False, "properties": {}}

    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": "Token Budget settings", **section()}
    defaults = Settings()
    entries: dict[str, dict[str, Any]] = {
        name: {"description": key.description, **key.type.schema, "default": getattr(defaults, key.attribute)}
        for name, key in KEYS.items()
    }
    entries |= {name: {"description": "Read by the Spec Kit extension."} for name in FOREIGN_KEYS}
    levels = {**LEVELS.schema, "propertyNames": {"enum": list(rule_ids)}}
    entries["rules"] |= levels
    entries["overrides"]["items"] = {
        **_OVERRIDE.schema,
        "properties": {**_OVERRIDE.schema["properties"], "rules": levels},
    }
    for name, entry in entries.items():
        parent, _, last = name.rpartition(".")
        (schema["properties"].setdefault(parent, section()) if parent else schema)["properties"][last] = entry
    return schema
