"""Any command that only prints its handler's answer."""

from argparse import Namespace

from token_budget.api.registry import COMMANDS
from token_budget.cli.locate import project_and_request
from token_budget.cli.terminal import print_answer


def run_plain(arguments: Namespace) -> int:
    command = COMMANDS[arguments.command]
    return print_answer(arguments.format, *command.answer(*project_and_request(arguments, command.request)))
