"""Front matter, read leniently: text that is not valid YAML is ordinary there."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Literal, TypeAlias

from token_budget import bounds
from token_budget.errors import Unreadable

if TYPE_CHECKING:
    import yaml

Value: TypeAlias = "str | list[Value] | dict[str, Value]"
Fields: TypeAlias = "Mapping[str, Value]"
# How an agent treats invalid YAML: it takes what it can, gives up, or quotes some values and tries again.
Parser: TypeAlias = Literal["lenient", "strict", "special", "colon"]

_OPEN = re.compile(r"\s{0,20}?(?<![^\n])---[ \t]*\n")  # "---" on the first line that is not blank
_CLOSE = re.compile(r"\n(?:---|\.\.\.)[ \t]*(?:\n|\Z)")  # a line of "---" or "..."
_KEY = re.compile(r"^[ \t]{0,4}[\"']?([\w-]+)[\"']?[ \t]*:", re.MULTILINE)  # "name:", '  "name":'
_TOP_KEY = re.compile(r"^([\w-]+)[ \t]*:", re.MULTILINE)  # "name:", not indented
_PAIR = re.compile(r"^([\w-]+):[ \t]+(\S.*)$", re.MULTILINE)  # "name: value"
_BRACKET = re.compile(r"[\[\]{}]")  # "[", "]", "{" or "}"
# How an agent's second attempt at invalid YAML picks the values that it puts in quotes.
_REQUOTED: dict[Parser, re.Pattern[str]] = {
    "special": re.compile(r"[{}\[\]*&#!|>%@`]|: "),  # "[file] to plan", "Use when: asked"
    "colon": re.compile(r"^[^|>].*:"),  # "Use when: asked", but not "|" or ">"
}


def front_matter_end(text: str) -> int:
    """The offset at which the body starts: 0 if there is no front matter."""
    opening = _OPEN.match(text)
    closing = opening and _CLOSE.search(text, opening.end() - 1)
    if not opening or not closing:
        return 0
    inside = text[opening.end() : closing.start()]
    return closing.end() if not inside.strip() or _KEY.search(inside) else 0


def compose(text: str) -> "yaml.Node | None":
    """YAML's node tree, in which every scalar is still the text that was written."""
    import yaml

    depth = 0
    for bracket in _BRACKET.finditer(text):
        depth = depth + 1 if bracket[0] in "[{" else max(depth - 1, 0)
        if depth > bounds.FRONT_MATTER_DEPTH:
            raise _too_deep()
    try:
        node: yaml.Node | None = yaml.compose(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except RecursionError:
        raise _too_deep() from None
    return node


def _too_deep() -> Unreadable:
    return Unreadable(f"its YAML nests more than {bounds.FRONT_MATTER_DEPTH} levels deep")


def plain(root: "yaml.Node") -> Value:
    """Strings, lists and dicts from a node tree, within the bounds on depth and size."""
    budget = iter(range(bounds.FRONT_MATTER_VALUES))

    def convert(node: "yaml.Node", depth: int) -> Value:
        if depth > bounds.FRONT_MATTER_DEPTH:
            raise _too_deep()
        if next(budget, None) is None:
            raise Unreadable(f"its YAML expands to more than {bounds.FRONT_MATTER_VALUES:,} values")
        if isinstance(node.value, str):
            return "" if node.tag.endswith(":null") else node.value
        if node.tag.endswith(":map") or any(isinstance(item, tuple) for item in node.value):
            pairs = [(key.value, value) for key, value in node.value if isinstance(key.value, str)]
            return {key: convert(value, depth + 1) for key, value in pairs}
        return [convert(item, depth + 1) for item in node.value]

    return convert(root, 0)


def _parse(text: str) -> "dict[str, Value] | None":
    import yaml

    try:
        node = compose(text)
    except (yaml.YAMLError, ValueError):
        return None
    value = plain(node) if node else {}
    return value if isinstance(value, dict) else None


class FrontMatter:
    """The front matter of one file, delimiters included in `source`."""

    def __init__(self, source: str) -> None:
        self.source = source
        self._yaml = source.strip().partition("\n")[2].rpartition("\n")[0]

    @cached_property
    def _strict(self) -> "Fields | None":
        return _parse(self._yaml) if self._yaml else {}

    @cached_property
    def fields(self) -> Fields:
        """Every key, with each entry that is not valid YAML taken as plain text."""
        return dict(self._entries()) if self._strict is None else self._strict

    def _entries(self) -> Iterator[tuple[str, Value]]:
        text = self._yaml.expandtabs(2)
        keys = list(_TOP_KEY.finditer(text))[: bounds.FRONT_MATTER_VALUES]
        for key, end in zip(keys, [*(key.start() for key in keys[1:]), len(text)], strict=False):
            entry = _parse(text[key.start() : end])
            yield key[1], entry[key[1]] if entry and key[1] in entry else " ".join(text[key.end() : end].split())

    def as_parsed_by(self, parser: Parser) -> Fields:
        """The fields that an agent's parser finds."""
        if parser == "lenient":
            return self.fields
        if not self.source.startswith("---"):
            return {}
        if self._strict is not None or parser == "strict":
            return self._strict or {}

        def requote(pair: re.Match[str]) -> str:
            value = pair[2].rstrip()
            if (value[0] in "\"'" and value[-1] == value[0]) or not _REQUOTED[parser].search(value):
                return pair[0]
            return pair[1] + ": '" + value.replace("'", "''") + "'"

        return _parse(_PAIR.sub(requote, self._yaml)) or {}


def text_of(fields: Fields, key: str) -> str:
    """A field as one string; a list is joined with commas."""
    value = fields.get(key, "")
    if isinstance(value, list):
        return ", ".join(item for item in value if isinstance(item, str))
    return value.strip() if isinstance(value, str) else ""


def is_true(fields: Fields, key: str) -> bool:
    return text_of(fields, key).lower() == "true"
