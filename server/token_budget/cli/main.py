"""The entry point."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from token_budget.cli.parser import build_parser
from token_budget.cli.terminal import prepare_streams, warn
from token_budget.errors import UserError
from token_budget.tokens import o200k


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    module, _, function = arguments.handler.partition(":")
    try:
        code: int = getattr(import_module(f"token_budget.cli.{module}"), function)(arguments)
    except UserError as error:
        warn(f"error: {error}")
        return 2
    return code


def run() -> NoReturn:
    gc.disable()  # a command is short-lived; the server turns collection on again
    if sys.argv[1:2] == ["check"]:
        o200k.use_worker()
    prepare_streams()
    try:
        code = main()
        sys.stdout.flush()
    except BrokenPipeError:
        code = 141
    except KeyboardInterrupt:
        code = 130
    sys.stderr.flush()
    os._exit(code)  # freeing the tokenizer's 200,000 entries one by one would take a tenth of a second
