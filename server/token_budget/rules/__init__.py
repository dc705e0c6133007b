"""The rules: one a file, with its docstring as the text of `token-budget explain`."""

from importlib import import_module

from token_budget.rules.finding import Rule
from token_budget.workspace.settings import RULE_IDS

RULES: dict[str, Rule] = {name: import_module(f"{__name__}.{name.replace('-', '_')}").RULE for name in RULE_IDS}
