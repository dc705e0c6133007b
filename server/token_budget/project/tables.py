"""Other programs' settings and manifests. One that does not parse is empty, as it is to them."""

import json
import tomllib
from typing import Any, Literal

from token_budget.project.project import Project

Table = dict[str, Any]
Format = Literal["json", "json5", "toml"]


def read_table(project: Project, path: str, format_: Format = "json") -> Table:
    text = project.text(path)
    try:
        value = _parse(text, format_) if text else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def _parse(text: str, format_: Format) -> object:
    if format_ == "json5":
        import json5  # slow to import

        return json5.loads(text)
    return json.loads(text) if format_ == "json" else tomllib.loads(text)


def value_at(table: Table, dotted_key: str) -> Any:
    """None if there is no such key."""
    value: Any = table
    for part in dotted_key.split("."):
        value = value.get(part) if isinstance(value, dict) else None
    return value


def strings(value: object) -> list[str]:
    """A value that may be one string or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]
