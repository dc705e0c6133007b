"""An unguarded read or import of a standing file, such as a memory file or a guide, that is already in context.

A feature's artifacts (spec, plan, tasks) may change between steps, so they never count; nor do missing files or paths
with placeholders. Guard (`check --fix`) makes the read conditional.
"""

from functools import partial

from token_budget.rules.duplicates import guard_fixes, reloads_of
from token_budget.rules.finding import Rule

RULE = Rule("duplicate-load", "info", __doc__, partial(reloads_of, constitution=False), fixes=guard_fixes)
