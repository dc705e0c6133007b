"""`@path` as each agent's program finds it. The syntaxes differ in every detail, so each has its own scanner."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Literal, NamedTuple, TypeAlias

from token_budget.document.blocks import Event, events
from token_budget.document.text import Span, line_around

# The empty one is for files in which an agent expands nothing.
Syntax: TypeAlias = Literal[
    "", "claude-memory", "gemini-memory", "copilot-memory", "claude-command", "opencode-command", "gemini-command"
]

# Starting at the "@" and looking back from there saves trying a pattern at every position.
_MAY_IMPORT = re.compile(r"@(?<![A-Za-z0-9]@)[\w./~-]")  # "@d" in "@docs", but not in "me@docs"
_CLAUDE = re.compile(r"(?<!\S)@((?:[^\s\\]|\\ )+)")  # "@docs/my\ file.md"
_CLAUDE_PATH = re.compile(r"[A-Za-z0-9._-]|~/|/.")  # the start of "docs", "./docs", "~/docs" or "/docs"
_GEMINI = re.compile(r"@(?<![^ \t\n]@)([./A-Za-z][^ \t\n]*)")  # "@./docs/a.md," with its comma
# "@docs/a.md" in "(@docs/a.md)". With a "*", "#" or "(" in it, the agent looks for a file that nobody has.
_COPILOT = re.compile(r"@(?<![A-Za-z0-9_.+-]@)([^\s\"'`<>@*#(]++)(?![*#(])")
_FENCE_MARK = re.compile(r"\n[ \t]*+(?:```|~~~)")  # "```sh", at any indent
_BACKTICKS = re.compile(r"`+")  # "`", "```"
_CODE_IN_LINE = re.compile(r"(`++).*?(?:(?<!`)\1(?!`)|$)", re.MULTILINE)  # "`a`", or "` a" to the end of its line
_COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)  # "<!-- a note -->"
_CLAUDE_ATTACHMENT = re.compile(r"@(?<!\S@)(\S+)\b")  # "@a.md" in "see @a.md."
_OPENCODE_ATTACHMENT = re.compile(r"@(?<![\w`]@)(\.?[^\s`,.]+(?:\.[^\s`,.]+)*)")  # "@a.md", but not in "`@a.md`"
_GEMINI_INJECTION = re.compile(r"@\{[ \t]*([^{}\n]*[^{}\s])[ \t]*\}")  # "@{docs/a.md}"


class Import(NamedTuple):
    span: Span  # with the @
    target: str


def _claude_memory(text: str) -> Iterator[Import]:
    """Imports stand in text, not in code or HTML. A list item is also scanned as source, code spans and all."""
    if not _MAY_IMPORT.search(text):
        return
    found: dict[int, Import] = {}
    for start, source in _claude_scanned(text):
        for match in _CLAUDE.finditer(source):
            written = match[1].partition("#")[0].rstrip(".,:;?!)")
            if _CLAUDE_PATH.match(written):
                at = start + match.start()
                if at not in found or len(written) + 1 < found[at].span.end - at:
                    found[at] = Import(Span(at, at + len(written) + 1), written.replace("\\ ", " "))
    yield from sorted(found.values())


def _claude_scanned(text: str) -> Iterator[tuple[int, str]]:
    """Each piece of text that is searched for imports, with its offset."""
    parsed = events(text)
    for event in parsed:
        if html := _comment_block(text, event):
            yield event.span.start, _COMMENT.sub(lambda comment: " " * len(comment[0]), html)
    for span in _text_runs(parsed) + _code_in_items(parsed):
        yield span.start, text[span.start : span.end]


def _comment_block(text: str, event: Event) -> str:
    """The block that `event` opens, if that starts with a whole comment; otherwise empty."""
    html = text[event.span.start : event.span.end] if (event.kind, event.tag) == ("Start", "HtmlBlock") else ""
    return html if html.lstrip().startswith("<!--") and "-->" in html else ""


def _text_runs(parsed: list[Event]) -> list[Span]:
    """Text outside code blocks, with the pieces that touch joined."""
    runs: list[Span] = []
    in_code = False
    for event in parsed:
        if event.tag == "CodeBlock":
            in_code = event.kind == "Start"
        elif event.kind == "Text" and not in_code:
            joins = runs and runs[-1].end == event.span.start
            runs.append(Span(runs.pop().start, event.span.end) if joins else event.span)
    return runs


def _code_in_items(parsed: list[Event]) -> list[Span]:
    spans, depth = [], 0
    for event in parsed:
        if event.tag == "Item":
            depth += 1 if event.kind == "Start" else -1
        elif event.kind == "Code" and depth:
            spans.append(event.span)
    return spans


def _gemini_memory(text: str) -> Iterator[Import]:
    """An import runs to the next white space. Only text between equal runs of backticks is code."""
    matches = list(_GEMINI.finditer(text))
    edges = _backtick_edges(text) if matches else []
    for match in matches:
        if bisect_right(edges, match.start()) % 2 == 0:
            yield Import(Span(*match.span()), match[1])


def _backtick_edges(text: str) -> list[int]:
    edges, at = [], 0
    while run := _BACKTICKS.search(text, at):
        at = run.end()
        for length in range(min(len(run[0]), 16), 0, -1):
            close = text.find("`" * length, run.start() + length)
            if close >= 0:
                at = close + length
                edges += [run.start(), at]
                break
    return edges


def _copilot_memory(text: str) -> Iterator[Import]:
    """A path has a dot or a slash. Any fence mark closes any other, and a code span ends with its line."""
    named = ((match.start(), match[1].rstrip(".,:;?!)]}")) for match in _COPILOT.finditer(text))
    paths = [(at, one) for at, one in named if ("." in one or "/" in one) and not one.startswith(("/", "~"))]
    marks = [mark.start() for mark in _FENCE_MARK.finditer("\n" + text)] if paths else []
    line, code = Span(0, 0), list[int]()
    for at, written in paths:
        if not line.holds(at):
            line = line_around(text, at)
            code = [edge for span in _CODE_IN_LINE.finditer(text, *line) for edge in span.span()]
        if bisect_right(marks, at) % 2 == 0 and bisect_right(code, at) % 2 == 0:
            yield Import(Span(at, at + len(written) + 1), written)


def _by_pattern(pattern: re.Pattern[str]) -> Callable[[str], Iterator[Import]]:
    return lambda text: (Import(Span(*match.span()), match[1].partition("#")[0]) for match in pattern.finditer(text))


SYNTAXES: dict[Syntax, Callable[[str], Iterator[Import]]] = {
    "claude-memory": _claude_memory,
    "gemini-memory": _gemini_memory,
    "copilot-memory": _copilot_memory,
    "claude-command": _by_pattern(_CLAUDE_ATTACHMENT),
    "opencode-command": _by_pattern(_OPENCODE_ATTACHMENT),
    "gemini-command": _by_pattern(_GEMINI_INJECTION),
}


def block_comments(text: str) -> Iterator[Span]:
    """The HTML blocks that start with a comment. One in a line, a list or a fence is none."""
    depth = 0
    for event in events(text) if "<!--" in text else ():
        if depth == 0 and _comment_block(text, event):
            yield event.span
        depth += (event.kind == "Start") - (event.kind == "End")


def comments_in(text: str, blocks: Iterable[Span]) -> Iterator[Span]:
    return (Span(*comment.span()) for block in blocks for comment in _COMMENT.finditer(text, *block))


@lru_cache(maxsize=8)  # each move that is tried asks again, for the same memory files
def without_block_comments(text: str) -> str:
    parts, done = [], 0
    for start, end in block_comments(text):
        rest = _COMMENT.sub("", text[start:end])
        parts += [text[done:start], rest if rest.strip() else ""]
        done = end
    return "".join([*parts, text[done:]])
