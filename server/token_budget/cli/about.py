"""The servers, and the commands that need no project."""

from argparse import Namespace
from importlib.util import find_spec

from token_budget.cli.parser import build_parser
from token_budget.cli.terminal import print_json, say
from token_budget.errors import UserError
from token_budget.rules import RULE_IDS


def run_serve(_: Namespace) -> int:
    from token_budget.lsp.server import serve

    return serve()


def run_mcp(arguments: Namespace) -> int:
    if find_spec("mcp") is None:
        raise UserError('This needs the extra `mcp`. In this tool\'s source folder, run: pip install ".[mcp]"')
    from token_budget.cli.locate import project_around
    from token_budget.mcp.server import serve

    return serve(project_around(arguments))


def run_explain(arguments: Namespace) -> int:
    from token_budget.api.explain import explain

    rules = [explain(rule_id) for rule_id in ([arguments.rule] if arguments.rule else RULE_IDS)]
    if arguments.format == "json":
        return print_json(rules[0] if arguments.rule else {"rules": rules})
    if arguments.rule:
        say(f"{arguments.rule} ({rules[0]['severity']})", "", *rules[0]["explanation"].splitlines())
    else:
        say(*(f"{rule['rule']:<28} {rule['severity']:<8} {rule['explanation'].splitlines()[0]}" for rule in rules))
    return 0


def run_schema(_: Namespace) -> int:
    from token_budget.project.settings import json_schema

    return print_json(json_schema(RULE_IDS), for_people=True)


def run_completion(arguments: Namespace) -> int:
    import shtab

    print(shtab.complete(build_parser(), shell=arguments.shell))
    return 0
