"""Settings from their files, the environment, the editor and flags, each over the one before."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from token_budget.document.frontmatter import compose, plain
from token_budget.errors import Unreadable
from token_budget.files.root import SETTINGS_NAME
from token_budget.project.settings import FOREIGN_KEYS, KEYS, SECTIONS, Settings

if TYPE_CHECKING:
    import yaml

_EXTENSION = ".specify/extensions/token-budget"
EXTENSION_FILE, LOCAL_FILE, ROOT_FILE = f"{_EXTENSION}/{SETTINGS_NAME}", f"{_EXTENSION}/local-config.yml", SETTINGS_NAME
FILES = (EXTENSION_FILE, LOCAL_FILE, ROOT_FILE)
_ENVIRONMENT_PREFIX = "SPECKIT_TOKEN_BUDGET_"


class Problem(NamedTuple):
    source: str  # a file's path, a variable's name, or the like
    line: int  # 0 if the source has no lines
    message: str

    def __str__(self) -> str:
        return f"{self.source}{f':{self.line}' if self.line else ''}: {self.message}"


class Setting(NamedTuple):
    key: str
    value: Any
    source: str
    line: int = 0


class Layered(NamedTuple):
    settings: Settings  # from the keys that are valid
    problems: list[Problem]
    is_last_good: bool = False  # or else from before the problems arose


def from_file(path: str, text: str) -> Iterator[Setting | Problem]:
    import yaml  # slow to import

    try:
        if root := compose(text):
            yield from _under(root, "", path, text)
    except yaml.MarkedYAMLError as error:
        yield Problem(path, _line_of(text, error.problem_mark), f"not valid YAML: {error.problem}")
    except (yaml.YAMLError, Unreadable) as error:
        yield Problem(path, 1, str(error).partition("\n")[0])


def _under(node: "yaml.Node", prefix: str, path: str, text: str) -> Iterator[Setting | Problem]:
    import yaml

    if node.tag.endswith(":null"):
        return
    if not isinstance(node, yaml.MappingNode):
        where = f"under {prefix[:-1]}" if prefix else "in this file"
        yield Problem(path, _line_of(text, node.start_mark), f"expected keys and values {where}")
        return
    for key_node, value in node.value:
        key = prefix + (key_node.value if isinstance(key_node.value, str) else "?")
        if key in SECTIONS:
            yield from _under(value, key + ".", path, text)
        elif key not in FOREIGN_KEYS and not (key in KEYS and value.tag.endswith(":null")):
            yield Setting(key, plain(value), path, _line_of(text, key_node.start_mark))


def _line_of(text: str, mark: Any) -> int:
    """YAML's own line numbers also count U+2028."""
    return text.count("\n", 0, mark.index) + 1 if mark else 1


def from_environment(environment: Mapping[str, str]) -> Iterator[Setting]:
    for key in KEYS:
        name = _ENVIRONMENT_PREFIX + key.upper().replace(".", "_")
        if name in environment:
            yield from_text(key, environment[name], name)


def from_text(key: str, text: str, source: str) -> Setting:
    """A value typed in a shell: plain text, a comma-separated list, or YAML in brackets."""
    if key in KEYS and KEYS[key].type.schema.get("type") != "string" and text.startswith(("[", "{")):
        parsed = next(from_file(source, f"{key}: {text}"))
        return Setting(key, parsed.value if isinstance(parsed, Setting) else None, source)
    return Setting(key, text, source)


def from_editor(values: Mapping[str, Any], prefix: str = "") -> Iterator[Setting]:
    for name, value in values.items():
        key = prefix + name
        if key in SECTIONS and isinstance(value, dict):
            yield from from_editor(value, key + ".")
        elif key not in FOREIGN_KEYS and value not in (None, [], {}):  # Lua has one empty table for both
            yield Setting(key, value, "the editor's settings")


def merge(layers: Sequence[Setting | Problem], rule_ids: Sequence[str]) -> Layered:
    values: dict[str, Any] = {}
    problems = [layer for layer in layers if isinstance(layer, Problem)]
    settings = [layer for layer in layers if isinstance(layer, Setting)]
    for setting in settings:
        try:
            value, name = _parse(setting, rule_ids), KEYS[setting.key].attribute
        except ValueError as error:
            problems.append(Problem(setting.source, setting.line, str(error)))
        else:
            values[name] = {**values.get(name, {}), **value} if isinstance(value, dict) else value
    merged = Settings(**values)
    if merged.concise_marker_begin == merged.concise_marker_end:
        last = [setting for setting in settings if setting.key.startswith("concise.marker")][-1]
        problems.append(Problem(last.source, last.line, "concise.marker_begin and concise.marker_end must differ"))
        merged = Settings(**{name: value for name, value in values.items() if not name.startswith("concise_marker")})
    return Layered(merged, problems)


def _parse(setting: Setting, rule_ids: Sequence[str]) -> Any:
    if setting.key not in KEYS:
        raise ValueError(_unknown_key(setting.key))
    try:
        value = KEYS[setting.key].type.parse(setting.value)
    except ValueError as error:
        raise ValueError(f"bad value for {setting.key}: {error}") from None
    for rule in _rules_named(setting.key, value):
        if rule not in rule_ids:
            raise ValueError(
                f"bad value for {setting.key}: unknown key '{rule}'; expected one of {', '.join(rule_ids)}"
            )
    return value


def _rules_named(key: str, value: Any) -> list[str]:
    if key == "overrides":
        return [rule for override in value for rule in override.rules]
    return list(value) if key == "rules" else []


def _unknown_key(key: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(key, [*KEYS, *SECTIONS], n=1)
    return f"unknown setting '{key}'" + (f"; did you mean '{close[0]}'?" if close else "")
