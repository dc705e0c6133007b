"""Writing to a terminal of any encoding. Users' text cannot carry control sequences into it."""

import codecs
import io
import os
import sys
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

from token_budget.document.encoding import without_undecoded
from token_budget.wording import visible, visible_line

T = TypeVar("T")

_IN_ASCII = {
    "✓": "OK",
    "→": "->",
    "≈": "~",
    "≥": ">=",
    "“": '"',
    "”": '"',
    "…": "...",
    "·": "-",
    "—": "-",
    "─": "-",
    "█": "#",
    "▒": "!",
    "░": ".",
}
_COLOURS = {"error": "1;31", "warning": "1;33", "info": "36", "bold": "1", "dim": "2"}
_PATIENCE = 0.5  # seconds before a progress bar shows


def _nearest(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_IN_ASCII.get(character, "?") for character in error.object[error.start : error.end]), error.end


def prepare_streams() -> None:
    codecs.register_error("nearest", _nearest)
    # In a pipe, Windows would use its old code page, which lacks most letters. Agents and CI read UTF-8 there.
    encoding = "utf-8" if os.name == "nt" and "PYTHONIOENCODING" not in os.environ else None
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=encoding, errors="nearest")


def paint(text: str, colour: str) -> str:
    wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM", "dumb") != "dumb"
    return f"\x1b[{_COLOURS[colour]}m{visible_line(text)}\x1b[0m" if wanted else visible_line(text)


def say(*lines: str | None) -> None:
    sys.stdout.writelines(visible_line(line) + "\n" for line in lines if line is not None)


def warn(text: str) -> None:
    print(visible_line(text), file=sys.stderr)


def print_json(value: object, *, for_people: bool = False) -> int:
    """Indented only for people: that takes many times as long, and costs an agent tokens."""
    import json

    print(json.dumps(value, indent=2 if for_people or sys.stdout.isatty() else None))
    return 0


def print_answer(form: str, answer: object, lines: Sequence[str]) -> int:
    if form == "json":
        return print_json(answer)
    say(*lines)
    return 0


def print_document(text: str) -> None:
    """Text that may go to a file or a program: exact, and in UTF-8 whatever the console's encoding."""
    if sys.stdout.isatty():
        sys.stdout.write(visible(text))
    else:
        sys.stdout.flush()
        sys.stdout.buffer.write(without_undecoded(text).encode())


def with_progress(items: Sequence[T], label: str) -> Iterator[T]:
    """Yields the items, with a bar on standard error if that is a terminal and the work takes long."""
    due, shown = time.monotonic() + _PATIENCE, False
    for done, item in enumerate(items):
        if time.monotonic() > due and sys.stderr.isatty():
            filled = 24 * done // len(items)
            print(
                f"\r{label} {'█' * filled}{'░' * (24 - filled)} {done}/{len(items)}",
                end="",
                file=sys.stderr,
                flush=True,
            )
            due, shown = time.monotonic() + 0.1, True
        yield item
    if shown:
        print("\r" + " " * (len(label) + 40) + "\r", end="", file=sys.stderr, flush=True)
