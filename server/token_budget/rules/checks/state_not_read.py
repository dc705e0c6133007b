"""A step writes `session-state.md`, and no later step reads it.

Errors met in a subagent reach the rest of the run only through this file. The fix adds the read to the step that
collects errors (`state_reader`), or else to the end of the command that writes it.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.edits import Action
from token_budget.edits.isolate.wrap import read_state_later
from token_budget.model.instruction_files import instruction_files
from token_budget.model.state_file import Neighbours, reads_state, state_steps
from token_budget.model.steps import step_place
from token_budget.project.discovery import INVOKED, kind_of
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule


@query
def _unread_write(project: Project, path: str) -> tuple[int, list[str]] | None:
    writes = [index for index, verb in state_steps(project, path) if verb != "read"]
    if not writes or kind_of(project, path) not in (*INVOKED, "reference"):
        return None
    around = Neighbours(project, path, writes[0])
    # With no known run, whoever reads the file may well come later.
    candidates = around.later or instruction_files(project)
    memory = [file for file in instruction_files(project) if kind_of(project, file) in ("memory", "rule")]
    if around.reads_after or any(reads_state(project, file) for file in (*candidates, *memory)):
        return None
    return writes[0], around.later


def check(project: Project, path: str) -> Iterator[Finding]:
    if found := _unread_write(project, path):
        message = (
            "No later step reads this state file, so the errors in it are lost. Have the step that collects errors"
            " read it."
        )
        yield Finding(step_place(project, path, found[0]), message, data=found[1])


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    if not reads_state(project, finding.place.path):
        yield Action(
            "Add the read of the state file", partial(read_state_later, project, finding.place.path, finding.data)
        )


RULE = Rule("state-not-read", "warning", __doc__, check_file=check, fixes=fixes)
