"""The concise block's markers are orphaned, reversed or nested, or the block is repeated.

With damaged markers there is no telling where the block ends and your own text begins, so concise mode refuses to
write: mend them by hand. `check --fix` drops a repeated block.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.document.text import line_around
from token_budget.edits.action import Action
from token_budget.edits.concise.location import blocks_in
from token_budget.edits.concise.toggle import remove_blocks
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule


def check(project: Project, path: str) -> Iterator[Finding]:
    document, (blocks, damage) = project.require(path), blocks_in(project, path)
    if damage:
        message = (
            f"The concise block is damaged: {damage.cause}. Mend the markers by hand; until then it cannot be toggled."
        )
        yield Finding(document.place(damage.span), message, subject="damaged")
        return
    for block in blocks[1:]:
        first = document.place(line_around(document.body, blocks[0].start))
        yield Finding(
            document.place(line_around(document.body, block.start)),
            f"The concise block stands at line {first.line} already. Drop this one.",
            ((first, "First here"),),
            subject="repeated",
        )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    path = finding.place.path
    if finding.subject == "repeated":
        drop = partial(remove_blocks, project.require(path), blocks_in(project, path).blocks[1:])
        yield Action("drop-block", "Drop the repeated concise block", drop)


RULE = Rule(__doc__, "error", check_file=check, fix="Drop a repeated block", automatic_fixes=fixes)
