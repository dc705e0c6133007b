"""The rules: one a file, with its docstring as the text of `token-budget explain`."""

from importlib import import_module

from token_budget.project.settings import RULE_IDS
from token_budget.rules.finding import Rule

RULES: dict[str, Rule] = {name: import_module(f"{__name__}.checks.{name.replace('-', '_')}").RULE for name in RULE_IDS}
