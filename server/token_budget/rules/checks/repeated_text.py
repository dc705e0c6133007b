"""The same or nearly the same passage, of 100 tokens or more, stands twice in one context.

Paragraphs are nearly the same when they share 70% of their three-word sequences, and differ in no name, path or code.
A shell block that sets its own variables does not count, since each block needs them. There is one finding for a
passage, at its first repeat, with the total of all repeats. Copies that are identical can be extracted to one
reference, which is then read once. Copies that differ have to be merged by hand. In a generated file, a passage that
wastes under 200 tokens is not reported.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.edits.action import Action
from token_budget.model.repeated_text import passage_place, repeated_text_in
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import cap, counted, shorten

_LINKED = 20
_WORTH_A_FORK = 200  # tokens; an edit to a generated file has to be made again after each upgrade


def check(project: Project, path: str) -> Iterator[Finding]:
    for copies in repeated_text_in(project, path):
        first, wasted = copies[0], sum(copy.tokens for copy in copies)
        if wasted < _WORTH_A_FORK and is_generated(project, path):
            continue
        original, place = passage_place(project, first.original), passage_place(project, first.passage)
        others = cap(
            copies[1:], _LINKED, noun="further repeats as links", rest="`token-budget search` finds the others."
        )
        total = f"and its {len(copies)} repeats waste" if copies[1:] else "and wastes"
        start = first.passage.span.start
        yield Finding(
            place._replace(end_line=place.line + 1, end_column=0) if place.end_line > place.line else place,
            f"This passage (to line {place.end_line}) repeats"
            f" {f'line {original.line}' if original.path == path else original} in the same context, {total}"
            f" {counted(wasted, 'token')}." + (f" {others.hint}" if others.hint else ""),
            (
                (original, "First here"),
                *((passage_place(project, copy.passage), "Again here") for copy in others.items),
            ),
            subject=shorten(project.require(path).body[start : start + 200], 60),
            size=wasted,
            advice="Keep it in one place.",
        )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    # Imported here, since a check needs no edit.
    from token_budget.edits.share.copies import identical_copies, share

    for first, *others in repeated_text_in(project, finding.place.path):
        passages = (first.passage, first.original, *(copy.passage for copy in others))
        is_meant = passage_place(project, first.passage).line == finding.place.line
        if is_meant and (copies := identical_copies(project, passages)):
            title = f"Extract the {len(copies)} identical copies to one reference"
            yield Action(f"share:{first.passage.span.start}", title, partial(share, project, copies))


RULE = Rule(__doc__, "info", check_file=check, fix="Share identical copies", fixes=fixes)
