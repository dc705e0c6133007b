"""The pieces of the report's HTML. A parameter named `text` is escaped here; any other is HTML already."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from token_budget.files.paths import is_outside
from token_budget.wording import visible

_CODE = re.compile(r"`([^`\n]+)`")  # "`token-budget check`"
_THINNEST = 0.5  # percent of a bar
_FURTHEST_LIMIT = 4  # times the largest figure. A limit beyond that would squeeze every bar, so it is only written.


def escape(text: str) -> str:
    return html.escape(visible(text))


class Scale(NamedTuple):
    """The tokens that a full bar stands for."""

    tokens: int

    def bar(self, *parts: tuple[str, int], limit: int = 0) -> str:
        """Each part is a class and its tokens. They stand end to end."""
        shapes, start = [], 0
        for kind, tokens in parts:
            if tokens:
                width = max(100 * tokens / self.tokens, _THINNEST)
                left = min(100 * start / self.tokens, 100 - _THINNEST)
                shapes.append(f'<rect class="{kind}" x="{left:.2f}%" y="20%" width="{width:.2f}%" height="60%"/>')
            start += tokens
        if 0 < limit <= self.tokens:
            at = f"{100 * limit / self.tokens:.2f}%"
            shapes.append(f'<line class="limit" x1="{at}" x2="{at}" y2="100%"/>')
        return f'<svg aria-hidden="true"><rect class="track" y="20%" width="100%" height="60%"/>{"".join(shapes)}</svg>'

    def legend(self, **keys: str) -> str:
        """Each key is a class, and its value what that stands for."""
        marks = "".join(f'<span class="key {kind}">{escape(text)}</span> ' for kind, text in keys.items())
        return f'<p class="legend">{marks}<span>A full bar is {self.tokens:,} tokens.</span></p>'


def scale_for(figures: Iterable[tuple[int, int]]) -> Scale:
    """From pairs of tokens and their limit."""
    figures = list(figures)
    largest = max((tokens for tokens, _ in figures), default=0)
    return Scale(max(1, largest, *(limit for _, limit in figures if limit <= _FURTHEST_LIMIT * largest)))


def breakable(text: str) -> str:
    """A path that wraps after its slashes, not inside a word."""
    return escape(text).replace("/", "/<wbr>")


def sentence(text: str) -> str:
    return _CODE.sub(r"<code>\1</code>", breakable(text))


def paragraphs(*texts: str | None, kind: str = "") -> str:
    start = f'<p class="{kind}">' if kind else "<p>"
    return "".join(f"{start}{sentence(text)}</p>" for text in texts if text)


def link(text: str, path: str, line: int = 1) -> str:
    if not path or is_outside(path):
        return breakable(text)
    return (
        f'<a href="./{quote(path, errors="surrogateescape")}" data-path="{escape(path)}" data-line="{line}"'
        f' title="{escape(path)}:{line}">{breakable(text)}</a>'
    )


def link_to_line(text: str, path: str, line: int) -> str:
    return link(f"{text}, line\u00a0{line}", path, line)


def tag(text: str, kind: str = "") -> str:
    return f'<span class="tag {kind}">{escape(text)}</span>'


def against(tokens: int, limit: int, unit: str = "") -> str:
    if not limit:
        return ""
    return tag(f"over the limit of {limit:,}{unit}", "over") if tokens > limit else f"limit {limit:,}{unit}"


def figure(tokens: int, *, at_least: bool = False) -> str:
    return f"{'at least ' * at_least}{tokens:,}"


def row(name: str, number: str, bar: str = "", notes: Iterable[str] = (), kind: str = "") -> str:
    note = " · ".join(filter(None, notes))
    cells = f'<span class="name">{name}</span> <span class="number">{number}</span>{bar}'
    cells += f' <span class="note">{note}</span>' if note else ""
    return f'<span class="row {kind}">{cells}</span>'


def folded(key: str, head: str, inside: str, *, is_open: bool = False) -> str:
    """By its `key`, a page that is made anew finds what the reader had opened."""
    start = f'<details data-key="{escape(key)}"{" open" * is_open}>'
    return f"{start}<summary>{head}</summary><div>{inside}</div></details>"


def section(name: str, text: str, *parts: str) -> str:
    return f'<section id="{name}" class="{name}"><h2>{escape(text)}</h2>{"".join(parts)}</section>\n'
