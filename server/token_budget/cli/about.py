"""The commands that need no project."""

from argparse import Namespace

from token_budget.cli.terminal import print_json, say
from token_budget.errors import unknown


def serve(_: Namespace) -> int:
    from token_budget.lsp.server import serve

    return serve()


def explain(arguments: Namespace) -> int:
    from token_budget.rules import RULES

    if arguments.rule and arguments.rule not in RULES:
        raise unknown("rule", arguments.rule, RULES)
    rules = [
        {"rule": rule.id, "severity": rule.severity, "explanation": rule.explanation.strip()} for rule in RULES.values()
    ]
    chosen = next((rule for rule in rules if rule["rule"] == arguments.rule), None)
    if arguments.format == "json":
        return print_json(chosen or {"rules": rules})
    if chosen:
        say(f"{chosen['rule']} ({chosen['severity']})", "", chosen["explanation"])
    else:
        say(*(f"{rule['rule']:<28} {rule['severity']:<8} {rule['explanation'].splitlines()[0]}" for rule in rules))
    return 0


def schema(_: Namespace) -> int:
    from token_budget.project.settings import json_schema

    return print_json(json_schema(), for_people=True)


def completion(arguments: Namespace) -> int:
    import shtab

    from token_budget.cli.parser import build_parser

    print(shtab.complete(build_parser(), shell=arguments.shell))
    return 0
