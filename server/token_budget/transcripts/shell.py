"""The documents that a shell command prints."""

import os
import re
import shlex
from collections.abc import Iterator

from token_budget.transcripts.events import WHOLE, Read

_NEXT_COMMAND = re.compile(r"&&|\|\||[;\n]")
_PRINTERS = ("cat", "head", "tail", "sed", "nl", "bat", "less", "type", "Get-Content")
_SED_RANGE = re.compile(r"-n [\"']?(\d+),(\d+)p")  # "sed -n '20,29p'"
_HEAD = re.compile(r"head (?:-n ?|-)(\d+)")  # "head -n 5"
# Output that goes into a file, or through a program that does more than cut it.
_CAPTURED = re.compile(r"(?<!2)>|<<|\|(?! *(?:head|tail|sed -n|cat|nl)\b)")


def may_read(command: object) -> bool:
    return isinstance(command, str) and ".md" in command


def reads_in(command: str, cwd: str, output: str) -> list[Read]:
    """Only where the command is one read is its output that file's text."""
    parts = _NEXT_COMMAND.split(command) if may_read(command) else []
    found = list(_printed(parts, cwd))
    is_alone = len(found) == 1 and sum(not part.strip().startswith("cd ") for part in parts) == 1
    return [Read(path, output if is_alone else None, lines) for path, lines in found]


def _printed(parts: list[str], cwd: str) -> Iterator[tuple[str, tuple[int, int]]]:
    for part in parts:
        program, *arguments = _words(part.partition("|")[0]) or [""]
        if program == "cd" and arguments:
            cwd = os.path.join(cwd, arguments[0])
        elif program in _PRINTERS and not _CAPTURED.search(part) and (program != "sed" or "-n" in arguments):
            paths = (word for word in arguments if word.endswith((".md", ".mdc")))
            yield from ((os.path.join(cwd, path), lines_of(part)) for path in paths)


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:  # a quotation that goes on in the next part
        return []


def lines_of(command: str) -> tuple[int, int]:
    if found := _SED_RANGE.search(command):
        return int(found[1]), int(found[2])
    return (1, int(found[1])) if (found := _HEAD.search(command)) else WHOLE
