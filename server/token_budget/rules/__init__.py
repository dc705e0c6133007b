"""The rules. To add one, put a file into `checks/`."""

from pkgutil import iter_modules

from token_budget.rules import checks

RULE_IDS = tuple(module.name.replace("_", "-") for module in iter_modules(checks.__path__))
