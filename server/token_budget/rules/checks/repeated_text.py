"""The same or nearly the same passage, of 100 tokens or more, stands twice in one context.

Paragraphs are nearly the same when they share 70% of their three-word sequences. There is one finding for a passage, at
its first repeat, with the total of all repeats. Copies that are identical can be extracted to one reference, which is
then read once. Copies that differ have to be merged by hand.
"""

from collections.abc import Iterator
from functools import partial

from token_budget.edits import Action
from token_budget.model.repeated_text import place_of, repeats_in
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import cap, counted, shorten

_LINKED = 20


def check(project: Project, path: str) -> Iterator[Finding]:
    for copies in repeats_in(project, path):
        first, wasted = copies[0], sum(copy.tokens for copy in copies)
        original, place = place_of(project, first.original), place_of(project, first.passage)
        others = cap(
            copies[1:], _LINKED, noun="further repeats as links", rest="`token-budget search` finds the others."
        )
        total = f"Its {len(copies)} repeats waste" if copies[1:] else "The repeat wastes"
        start = first.passage.span.start
        yield Finding(
            place._replace(end_line=place.line + 1, end_column=0) if place.end_line > place.line else place,
            f"This passage (to line {place.end_line}) repeats"
            f" {f'line {original.line}' if original.path == path else original}, which is in the same context. {total}"
            f" {counted(wasted, 'token')}. Keep it in one place." + (f" {others.hint}" if others.hint else ""),
            ((original, "First here"), *((place_of(project, copy.passage), "Again here") for copy in others.items)),
            subject=shorten(project.require(path).body[start : start + 200], 60),
            size=wasted,
            data=(first.passage, first.original, *(copy.passage for copy in copies[1:])),
        )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    from token_budget.edits.share.copies import (  # slow to import, and a plain check needs none of it
        identical_copies,
        share,
    )

    if copies := identical_copies(project, finding.data):
        yield Action(f"Extract the {len(copies)} identical copies to one reference", partial(share, project, copies))


RULE = Rule("repeated-text", "info", __doc__, check_file=check, fixes=fixes)
