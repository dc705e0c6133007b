"""A step writes `session-state.md`, and no later step reads it.

Errors met in a subagent reach the rest of the run only through this file. The fix adds the read to the step that
collects errors (`state_reader`), or else to the end of the command that writes it.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.agents.profile import MEMORY_OR_RULE
from token_budget.edits.action import Action
from token_budget.model.state_file import around_writes, reads_state, state_readers, state_steps
from token_budget.model.steps import place_of
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.step import Verb
from token_budget.rules.finding import Finding, Rule


def check(project: Project, path: str) -> Iterator[Finding]:
    write = next((site for site, does in state_steps(project, path).items() if does is not Verb.READ), None)
    around = around_writes(project).get(write) if write and kind_of(project, path) not in MEMORY_OR_RULE else None
    if write is None or around is None or around.is_read_later:
        return
    # A reader that no run puts before the write may well come after it.
    readers = state_readers(project)
    in_memory = any(kind_of(project, reader.path) in MEMORY_OR_RULE for reader in readers)
    if not readers or (around.later_commands and readers <= around.readers_before and not in_memory):
        message = "No later step reads this state file, so the errors in it are lost. Have a later step read it."
        yield Finding(place_of(project, write), message, step=write.step)


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    # Imported here, since a check needs no edit.
    from token_budget.edits.isolate.state import read_state_later

    if not reads_state(project, path := finding.place.path):
        later = list(around_writes(project)[finding.site].later_commands)
        yield Action("read-state", "Add the read of the state file", partial(read_state_later, project, path, later))


RULE = Rule(__doc__, "warning", check_file=check, fix="Add the read", fixes=fixes)
