"""Settings from their files, the environment, the editor and flags, each over the one before."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from token_budget.document.encoding import normalise
from token_budget.document.frontmatter import compose, plain
from token_budget.errors import Unreadable
from token_budget.project.settings import FOREIGN_KEYS, KEYS, SECTIONS, Settings
from token_budget.project.walk import SETTINGS_NAME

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


class Entry(NamedTuple):
    key: str
    value: Any
    source: str
    line: int = 0


def from_file(path: str, raw: str) -> Iterator[Entry | Problem]:
    import yaml

    text = normalise(raw)

    def entries(node: "yaml.Node", prefix: str) -> Iterator[Entry | Problem]:
        if node.tag.endswith(":null"):
            return
        if not isinstance(node, yaml.MappingNode):
            yield Problem(
                path,
                line_of(node.start_mark),
                f"expected keys and values {'under ' + prefix[:-1] if prefix else 'in this file'}",
            )
            return
        for key_node, value in node.value:
            key = prefix + (key_node.value if isinstance(key_node.value, str) else "?")
            if key in SECTIONS:
                yield from entries(value, key + ".")
            elif key not in FOREIGN_KEYS and not (key in KEYS and value.tag.endswith(":null")):
                yield Entry(key, plain(value), path, line_of(key_node.start_mark))

    def line_of(mark: Any) -> int:
        return text.count("\n", 0, mark.index) + 1 if mark else 1

    try:
        if root := compose(text):
            yield from entries(root, "")
    except yaml.MarkedYAMLError as error:
        yield Problem(path, line_of(error.problem_mark), f"not valid YAML: {error.problem}")
    except (yaml.YAMLError, Unreadable) as error:
        yield Problem(path, 1, str(error).partition("\n")[0])


def from_environment(environment: Mapping[str, str]) -> Iterator[Entry]:
    for key in KEYS:
        name = _ENVIRONMENT_PREFIX + key.upper().replace(".", "_")
        if name in environment:
            yield from_text(key, environment[name], name)


def from_text(key: str, text: str, source: str) -> Entry:
    """A value typed in a shell: plain text, a comma-separated list, or YAML in brackets."""
    if key in KEYS and KEYS[key].kind.schema.get("type") != "string" and text.startswith(("[", "{")):
        parsed = next(from_file(source, f"{key}: {text}"))
        return Entry(key, parsed.value if isinstance(parsed, Entry) else None, source)
    return Entry(key, text, source)


def from_editor(values: Mapping[str, Any], prefix: str = "") -> Iterator[Entry]:
    for name, value in values.items():
        key = prefix + name
        if key in SECTIONS and isinstance(value, dict):
            yield from from_editor(value, key + ".")
        elif key not in FOREIGN_KEYS and value not in (None, [], {}):  # Lua has one empty table for both
            yield Entry(key, value, "the editor's settings")


def merge(layers: Sequence[Entry | Problem]) -> tuple[Settings, list[Problem]]:
    values: dict[str, Any] = {}
    problems = []
    for entry in layers:
        if isinstance(entry, Problem):
            problems.append(entry)
        elif entry.key not in KEYS:
            problems.append(Problem(entry.source, entry.line, _unknown_key(entry.key)))
        else:
            key = KEYS[entry.key]
            try:
                value = key.kind.parse(entry.value)
            except ValueError as error:
                problems.append(Problem(entry.source, entry.line, f"bad value for {entry.key}: {error}"))
            else:
                values[key.attribute] = {**values.get(key.attribute, {}), **value} if isinstance(value, dict) else value
    settings = Settings(**values)
    if settings.concise_marker_begin == settings.concise_marker_end:
        last = [entry for entry in layers if isinstance(entry, Entry) and entry.key.startswith("concise.marker")][-1]
        problems.append(Problem(last.source, last.line, "concise.marker_begin and concise.marker_end must differ"))
    return settings, problems


def _unknown_key(key: str) -> str:
    from difflib import get_close_matches

    close = get_close_matches(key, [*KEYS, *SECTIONS], n=1)
    return f"unknown setting '{key}'" + (f"; did you mean '{close[0]}'?" if close else "")
