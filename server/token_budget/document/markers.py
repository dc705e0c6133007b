"""Marked blocks: the concise block, and those that other tools maintain."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from token_budget.document.document import Document
from token_budget.document.text import Span, indent_of, line_around

CONSTITUTION_GUARD = "<!-- token-budget: constitution-guard -->"

# "<!-- toggled: 2025-01-31T09:00Z -->"
_TOGGLED = re.compile(r"^[ \t]*<!--[ \t]*toggled:[ \t]*(\S+?)[ \t]*-->", re.MULTILINE)
_EDGE = re.compile(r"(?<![a-z])(?:(?P<open>begin|start)|end)(?![a-z])", re.IGNORECASE)  # "BEGIN", "start", "End"
_NOT_NAME = re.compile(r"[\W_]+")  # "<!-- ", ":", " -->"


class Markers(NamedTuple):
    begin: str
    end: str


class Damage(NamedTuple):
    span: Span
    cause: str


class ConciseBlocks(NamedTuple):
    blocks: list[Span]  # from the begin marker's line to the end of the end marker's
    damage: Damage | None


def marker_lines(document: Document, marker: str) -> Iterator[Span]:
    """The lines outside code that hold `marker` and nothing else."""
    body, at = document.body, 0
    while (at := body.find(marker, at)) >= 0:
        line = line_around(body, at)
        text = document.slice(line)
        if text.strip() == marker and indent_of(text) < 4 and not document.in_fence(at):
            yield line
        at = line.end + 1


def find_concise_blocks(document: Document, markers: Markers) -> ConciseBlocks:
    begins = set(marker_lines(document, markers.begin))
    lines = sorted(begins.union(marker_lines(document, markers.end)))
    blocks: list[Span] = []
    opened: Span | None = None
    for index, line in enumerate(lines):
        if line in begins:
            if opened:
                cause = f"a begin marker inside the block that opens at line {document.line_of(opened.start)}"
                return ConciseBlocks(blocks, Damage(line, cause))
            opened = line
        elif opened:
            blocks.append(Span(opened.start, line.end))
            opened = None
        else:
            reversed_ = not blocks and index + 1 < len(lines) and lines[index + 1] in begins
            cause = (
                "the end marker stands before the begin marker" if reversed_ else "an end marker with no begin marker"
            )
            return ConciseBlocks(blocks, Damage(line, cause))
    return ConciseBlocks(blocks, Damage(opened, "a begin marker with no end marker") if opened else None)


def toggled_at(block: str) -> str | None:
    found = _TOGGLED.search(block)
    return found[1] if found else None


def marked_blocks(document: Document) -> list[Span]:
    """What lies between comments such as `BEGIN x` and `END x`, or `x:start` and `x:end`."""
    found: list[Span] = []
    opened: list[tuple[str, int]] = []
    for comment in document.outline.comments:
        text = document.slice(comment)
        edge = _EDGE.search(text) if len(text) < 200 else None
        if not edge:
            continue
        name = _NOT_NAME.sub(" ", _EDGE.sub("", text)).strip().lower()
        if edge["open"]:
            opened.append((name, comment.start))
            continue
        for index in range(len(opened) - 1, max(len(opened) - 20, -1), -1):
            if opened[index][0].startswith(name) or name.startswith(opened[index][0]):
                found.append(Span(opened[index][1], comment.end))
                del opened[index:]
                break
    return found
