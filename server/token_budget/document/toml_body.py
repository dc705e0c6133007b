"""The prompt of a TOML command or subagent, and where each of its characters stands in the file."""

import re
import tomllib
from bisect import bisect_right
from dataclasses import dataclass

from token_budget.document.frontmatter import Fields
from token_budget.errors import Refusal, Unreadable

_BODY_KEYS = ("prompt", "developer_instructions")
# `prompt = """`, with any kind of quote
_OPENING = re.compile(rf"^[ \t]*[\"']?(?:{'|'.join(_BODY_KEYS)})[\"']?[ \t]*=[ \t]*(\"\"\"|'''|\"|')", re.MULTILINE)
# `\n`, `\u00e9`, or a backslash that ends a line
_ESCAPE = re.compile(r"\\(?:([ \t]*\n\s*)|u[0-9A-Fa-f]{4}|U[0-9A-Fa-f]{8}|x[0-9A-Fa-f]{2}|.)")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]")  # a control character, other than a tab or a line end


@dataclass(frozen=True)
class TomlBody:
    text: str
    fields: Fields
    quote: str
    # Parallel lists: from each body offset on, body and file advance together.
    body_offsets: list[int]
    file_offsets: list[int]

    def to_file(self, offset: int) -> int:
        index = bisect_right(self.body_offsets, offset) - 1
        return self.file_offsets[index] + offset - self.body_offsets[index]

    def to_body(self, offset: int) -> int:
        index = max(bisect_right(self.file_offsets, offset) - 1, 0)
        return min(self.body_offsets[index] + offset - self.file_offsets[index], len(self.text))

    def escape(self, text: str) -> str:
        """`text` as it must be written between this body's quotes."""
        if self.quote[0] == "'":
            if self.quote in text or _CONTROL.search(text) or (self.quote == "'" and "\n" in text):
                raise Refusal(f"the new text cannot stand in a TOML string quoted with {self.quote}")
            return text
        text = _CONTROL.sub(lambda match: f"\\u{ord(match[0]):04x}", text.replace("\\", "\\\\"))
        if self.quote == '"':
            return text.replace('"', '\\"').replace("\n", "\\n")
        return text.replace('"""', '""\\"')


def parse_toml(text: str) -> TomlBody:
    try:
        table = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise Unreadable(f"it is not valid TOML: {error}") from None
    except RecursionError:
        raise Unreadable("its TOML is nested too deeply") from None
    fields = {key: value for key, value in table.items() if isinstance(value, str)}
    body = next((fields.pop(key) for key in _BODY_KEYS if key in fields), "")
    # The key may also appear inside another string, so take the opening whose text really is the body.
    for opening in _OPENING.finditer(text):
        quote = opening[1]
        start = opening.end() + (len(quote) == 3 and text.startswith("\n", opening.end()))
        found = TomlBody(body, fields, quote, *_offsets(text, start, len(body), escapes=quote[0] == '"'))
        if text.startswith(quote, found.to_file(len(body))):
            return found
    if body:
        raise Unreadable("its prompt could not be located; write it as `prompt = ...` on a line of its own")
    return TomlBody("", fields, '"""', [0], [len(text)])


def _offsets(text: str, start: int, length: int, *, escapes: bool) -> tuple[list[int], list[int]]:
    in_body, in_file = [0], [start]
    for escape in _ESCAPE.finditer(text, start) if escapes else ():
        reached = in_body[-1] + escape.start() - in_file[-1] + (escape[1] is None)
        if reached > length:
            break
        in_body.append(reached)
        in_file.append(escape.end())
    return in_body, in_file
