"""The entry point."""

import gc
import os
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import NoReturn

from token_budget.cli.parser import build_parser
from token_budget.cli.terminal import prepare_streams, warn
from token_budget.errors import UserError
from token_budget.tokens.tokenizer import tokenizer


def _handler(command: str) -> Callable[[Namespace], int]:
    """A command's module is imported only when it runs, since imports are most of a quick command's time."""
    match command:
        case "check":
            from token_budget.cli.check import run_check

            return run_check
        case "concise":
            from token_budget.cli.concise import run_concise

            return run_concise
        case "count" | "context" | "timeline" | "search" | "show":
            from token_budget.cli import inspect

            return inspect.COMMANDS[command]
        case "optimize" | "slim" | "extract" | "inline" | "isolate":
            from token_budget.cli import refactor

            return refactor.COMMANDS[command]
        case "usage" | "diff" | "verify":
            from token_budget.cli import history

            return history.COMMANDS[command]
        case _:
            from token_budget.cli import about

            return about.COMMANDS[command]


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    try:
        return _handler(arguments.command)(arguments)
    except UserError as error:
        for message in error.args:
            warn(f"error: {message}")
        return 2


def run() -> NoReturn:
    gc.disable()  # a command is short-lived; the server turns collection on again
    # The tokenizer's allocator would otherwise hold on to some 60 MB that it no longer needs.
    os.environ.update(MIMALLOC_PURGE_DELAY="0", MIMALLOC_ALLOW_THP="0")
    if sys.argv[1:2] in (["check"], ["serve"]):
        tokenizer()  # it loads while the rest is imported
    prepare_streams()
    try:
        code = main()
        sys.stdout.flush()
    except BrokenPipeError:
        code = 141
    except KeyboardInterrupt:
        code = 130
    sys.stderr.flush()
    os._exit(code)  # freeing a large project's objects one by one would take a tenth of a second
