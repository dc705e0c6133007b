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

    limits_body_words: int = _setting(
        NUMBER, 1500, "Warn when a command, skill or subagent has more words than this, not counting its front matter."
    )
    limits_body_tokens: int = _setting(
        NUMBER, 3000, "Warn when a command, skill or subagent has more tokens than this, not counting its front matter."
    )
    limits_memory_tokens: int = _setting(
        NUMBER,
        5000,
        "Warn when a memory file, such as `AGENTS.md` or `CLAUDE.md`, has more tokens than this with the"
        " files that it imports.",
    )
    limits_always_on_tokens: int = _setting(
        NUMBER, 10000, "Warn when the project adds more tokens than this to every request of an agent."
    )
    limits_run_tokens: int = _setting(
        NUMBER,
        20000,
        "Suggest a subagent when commands that follow each other load more tokens than this into one conversation.",
    )
    agents: tuple[str, ...] = _setting(
        _list_of(_one_of(*profiles())),
        (),
        "The coding agents that work on the project. With none listed, they are detected from its files.",
    )
    agent_limits: Mapping[str, Mapping[str, int]] = _setting(
        _map_of(_map_of(NUMBER, Limits._fields), tuple(profiles())),
        {},
        "The sizes at which an agent cuts text, if yours differ from its defaults, as in `codex:"
        " {memory_bytes: 65536}`. 0 means no limit.",
    )
    include: tuple[str, ...] = _setting(
        TEXTS, (), "Globs of files to check besides those that agents find by themselves. They are checked as commands."
    )
    exclude: tuple[str, ...] = _setting(
        TEXTS, (), "Globs of files to leave unchecked. They get no warning, and cause none in other files."
    )
    constitution: str = _setting(
        TEXT,
        "",
        "The path of the constitution, the file of project principles that commands read, if it is not named"
        " `constitution.md`.",
    )
    always_on_extra: tuple[str, ...] = _setting(
        TEXTS,
        (),
        "Files that an agent's start-up hook adds to every session. They are counted as sent with every request.",
    )
    pipelines: Mapping[str, tuple[str, ...]] = _setting(
        _PIPELINES,
        {},
        "Named lists of commands that you run in order in one conversation, as in `release: [plan, work, ship]`.",
    )
    rules: Mapping[str, Level] = _setting(
        LEVELS,
        {},
        "The level of each check by its id, as in `repeated-text: error`. The levels are `off`, `info`,"
        " `warning` and `error`.",
    )
    overrides: tuple[Override, ...] = _setting(
        _list_of(_OVERRIDE),
        (),
        "Other limits or levels for some files. Each entry has `paths` (globs), and the `limits` or `rules`"
        " that hold there.",
    )
    keep_inline: tuple[str, ...] = _setting(
        TEXTS,
        ("HARD RULE", "CRITICAL RULE", "MANDATORY", "GATE", "NON-NEGOTIABLE", "NEVER", "CRITICAL:"),
        "Words that mark text which Extract, Slim and Optimize must not move to another file. Letter case is"
        " ignored in a heading, and for a phrase of several words.",
    )
    keep_together: tuple[str, ...] = _setting(
        TEXTS,
        ("work", "compound"),
        "Commands that must share one conversation. No subagent is suggested for any step from the first of"
        " them to the last.",
    )
    state_file: str = _setting(
        TEXT,
        "",
        "The file that collects the summaries of steps which Isolate has moved into a subagent. By default"
        " it is `session-state.md`, beside the feature's specs or in the agent's folder.",
    )
    state_reader: str = _setting(
        TEXT,
        "compound",
        "The command that reads the subagents' errors from `session-state.md`, once Isolate has moved steps"
        " into a subagent.",
    )
    concise_directive: str = _setting(
        TEXT, "", "Your own wording for the instruction that concise mode adds to the memory file."
    )
    concise_scope: str = _setting(
        _one_of("auto", "speckit", "commands"),
        "auto",
        "When concise mode applies: during Spec Kit's commands (`speckit`) or the project's own"
        " (`commands`). `auto` picks Spec Kit's if the project uses it.",
    )
    concise_prefer_agent: str = _setting(
        _one_of("", *profiles(), "aider"),
        "",
        "Concise mode writes to this agent's own memory file instead of `AGENTS.md`, if that file exists and"
        " no other agent is detected.",
    )
    concise_memory_files: tuple[str, ...] = _setting(
        TEXTS,
        _MEMORY_FILES,
        "The files to which concise mode may write its instruction. Without an `AGENTS.md`, it takes the"
        " first that exists.",
    )
    concise_marker_begin: str = _setting(
        MARKER,
        "<!-- BEGIN token-budget concise-mode -->",
        "The line that marks the start of concise mode's instruction in the memory file.",
    )
    concise_marker_end: str = _setting(
        MARKER,
        "<!-- END token-budget concise-mode -->",
        "The line that marks the end of concise mode's instruction in the memory file.",
    )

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
