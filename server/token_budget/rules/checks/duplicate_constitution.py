"""An unguarded read or import of the constitution, when it is already in context.

It may have come in earlier in the file, earlier in a run, or with the always-on memory. Reads made in order to edit
it, after a step that may change it, or stated to be re-reads are left alone.

Guard (`check --fix`) makes the read conditional, and the chain's first read too. It deletes no read, so each command
still works alone. For Spec Kit's generated commands, `check --fix --guard-line` adds one line to the memory file
instead.
"""

from functools import partial

from token_budget.rules.duplicates import guard_fixes, reloads_of
from token_budget.rules.finding import Rule

RULE = Rule("duplicate-constitution", "warning", __doc__, partial(reloads_of, constitution=True), fixes=guard_fixes)
