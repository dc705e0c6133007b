"""An unguarded read or import of the constitution, when it is already in context.

It may have come in earlier in the file, earlier in a run, or with the always-on memory. Reads made in order to edit
it, after a step that may change it, or stated to be re-reads are left alone.

Guard (`check --fix`) makes the read conditional, and the chain's first read too. It deletes no read, so each command
still works alone. For Spec Kit's generated commands, `check --fix --guard-line` adds one line to the memory file
instead.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.edits.action import Action
from token_budget.edits.guard.memory_line import GUARD_LINE_ACTION, add_guard_line, guard_line_files
from token_budget.model.steps import steps
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.rules.duplicates import guard_fix, repeats_of
from token_budget.rules.finding import Finding, Rule


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    path = finding.place.path
    in_words = not steps(project, path)[finding.step].sent_by
    if in_words and is_generated(project, path) and (files := guard_line_files(project, path)):
        title = f"Guard the constitution for all commands, with one line in {' and '.join(files)}"
        yield Action(GUARD_LINE_ACTION, title, partial(add_guard_line, project, path))


RULE = Rule(
    __doc__, "warning", partial(repeats_of, constitution=True), fix="Guard", fixes=fixes, automatic_fixes=guard_fix
)
