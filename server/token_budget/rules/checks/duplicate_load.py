"""An unguarded read or import of a standing file, such as a memory file or a guide, that is already in context.

It is always on, or every run reads it in an earlier command. Within one command and its references, authors often name
a single read twice, so that never counts. Nor do a feature's artifacts (spec, plan, tasks), which may change between
steps, missing files, or paths with placeholders. Guard (`check --fix`) makes the read conditional.
"""

from functools import partial

from token_budget.rules.duplicates import guard_fix, repeats_of
from token_budget.rules.finding import Rule

RULE = Rule(__doc__, "info", partial(repeats_of, constitution=False), fix="Guard", automatic_fixes=guard_fix)
