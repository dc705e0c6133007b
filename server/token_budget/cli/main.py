"""The entry point."""

import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from token_budget.api.command import PLAIN, load
from token_budget.api.registry import COMMANDS
from token_budget.cli.parser import build_parser
from token_budget.cli.terminal import prepare_streams, warn
from token_budget.errors import UserError
from token_budget.tokens.tokenizer import tokenizer


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    function = COMMANDS[arguments.command].cli
    try:
        return int(load("cli", "plain:run_plain" if function == PLAIN else function, arguments.command)(arguments))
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
