"""Wrapping steps of a pipeline in the instructions for a subagent."""

import re
from collections.abc import Iterator, Sequence
from textwrap import indent

from token_budget.document.document import SUBAGENT_CLOSE, SUBAGENT_OPEN, Document
from token_budget.document.text import ITEM, Edit, Span, indent_of, line_around, whole_lines
from token_budget.edits.isolate.effect import effect
from token_budget.edits.isolate.state import read_state_later, state_file
from token_budget.errors import Refusal, unknown
from token_budget.files.change import Change
from token_budget.model.commands import answers_to, display_name
from token_budget.model.steps import located_steps
from token_budget.project.project import Project
from token_budget.reading.cues import cues_for
from token_budget.reading.step import Located, Verb

_BEFORE = f"""\
**Isolated phase ({{names}}).** Start one general-purpose subagent. Tell it the working directory, the branch and the \
user's request, and give it everything between these tags:

{SUBAGENT_OPEN}

"""
_AFTER = f"""

Stop after {{last}}; do not begin any later step. Reply with this summary and nothing else:

- Files produced: the path of each file created or changed
- Errors: every error met, even one that was worked around, or "None"
- Decisions: the main choices made, and why
- Components invoked: the commands, skills and agents used

{SUBAGENT_CLOSE}

Append the summary to `{{state}}` under a new header `## Step: {{names}}`, with a `###` heading for each of its four \
parts. Create the file if it is missing, and keep every earlier entry.

Fallback: if the subagent cannot start, fails or returns no summary, do those steps inline yourself, then append the \
same summary with that failure under Errors."""
_GO_ON = "\n\nThen do the remaining steps in order, in this context:"
_START_WITH = re.compile(r"\b(?:start|begin) (?:with|at) step (\d+)(?: now)?", re.IGNORECASE)
_HAND_ON = "Pass it the paths listed under Files produced."


def pipeline_steps(project: Project, path: str) -> list[Located]:
    """The calls that every run of a command makes, in order."""
    in_body = (one for one in located_steps(project, path) if one.span.start < one.span.end)
    return [one for one in in_body if one.step.verb is Verb.CALL and not one.step.is_possible]


def steps_named(project: Project, path: str, names: Sequence[str]) -> list[Located]:
    """The steps that a user means by their numbers, or by their commands' names: the first that follow each other."""
    calls = pipeline_steps(project, project.require(path).path)
    known = [display_name(project, call.step.target) for call in calls]
    matches = [
        {n for n, call in enumerate(calls) if name == str(n + 1) or answers_to(project, call.step.target, name)}
        for name in names
    ]
    for name, positions in zip(names, matches, strict=True):
        if not positions:
            raise unknown(f"step of {path}:", name, known)
    for first in range(len(calls)):
        stretch = set(range(first, first + len(names)))
        if all(positions & stretch for positions in matches) and stretch <= set().union(*matches):
            return calls[first : first + len(names)]
    between = known[min(map(min, matches)) : max(map(min, matches)) + 1]
    raise Refusal(f"{path}: isolated steps must follow each other. Use --steps {','.join(between)}.")


def isolate(project: Project, path: str, chosen: Sequence[Located]) -> Change:
    document, calls = project.require(path), pipeline_steps(project, path)
    names, later = [display_name(project, call.step.target) for call in chosen], calls[calls.index(chosen[-1]) + 1 :]
    if all(call.step.subagent for call in chosen):
        return Change(notes=[f"{', '.join(names)}: already in a subagent."])
    words = {"names": ", ".join(names), "last": names[-1], "state": state_file(project)}
    change, closing = Change(), _AFTER.format(**words)
    if later and document.in_fence(later[0].span.start):
        closing += f"\n\nFor {display_name(project, later[0].step.target)}: {_HAND_ON}"
    elif later:
        line = line_around(document.body, later[0].span.start)
        change.edit(document, document.insert(line.end, _sentence_gap(document.slice(line)) + _HAND_ON))
    region = _region(document, chosen, [call for call in calls if call not in chosen])
    change.edit(document, *_around(document, region, _BEFORE.format(**words), closing + (_GO_ON if later else "")))
    change.edit(document, *_stale_start(document, region))
    change.merge(read_state_later(project, path, [call.step.target for call in later]))
    change.warnings += _questions(project, document, region, chosen)
    change.notes += [*_parts_what_belongs_together(project, chosen, later), *effect(project, path, change)]
    return change


def _sentence_gap(line: str) -> str:
    return " " if line.rstrip().rstrip("*_").endswith((".", ":", "!", " ")) else ". "


def _around(document: Document, region: Span, opening: str, closing: str) -> tuple[Edit, Edit]:
    """Paragraphs before and after whole lines, with the same indentation."""
    body, margin = document.body, " " * indent_of(document.slice(region))
    gap_before = "" if region.start == 0 or body.endswith("\n\n", 0, region.start) else "\n"
    gap_after = "" if body[region.end : region.end + 2] in ("\n\n", "\n", "") else "\n"
    return (
        document.insert(region.start, gap_before + indent(opening, margin)),
        document.insert(region.end, indent(closing, margin) + gap_after),
    )


def _region(document: Document, chosen: Sequence[Located], others: Sequence[Located]) -> Span:
    """The largest whole list items, paragraphs or sections that hold the chosen steps and no other."""

    def extent(call: Located) -> Span:
        section = document.section_at(call.span.start)
        blocks = [inner for block in document.blocks if block.span.covers(call.span) for inner in block.walk()]
        spans = [block.span for block in blocks if block.kind != "List" and block.span.covers(call.span)]
        if section and section.heading.level > 1 and not any(block.kind == "Item" for block in blocks):
            spans.insert(0, whole_lines(document.body, section.span))
        for span in spans:
            if not any(span.covers(other.span) for other in others):
                return span
        raise Refusal(
            f"{document.place(call.span)}: this step shares its paragraph with another. Give each step a list item."
        )

    if any(call.step.subagent for call in chosen):
        raise Refusal(f"{document.path}: some of these steps are in a subagent already.")
    spans = [extent(call) for call in chosen]
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def asks_the_user(project: Project, path: str, chosen: Sequence[Located]) -> bool:
    between = Span(chosen[0].span.start, chosen[-1].span.end)
    return any(_questions(project, project.require(path), between, chosen))


def _questions(project: Project, document: Document, region: Span, chosen: Sequence[Located]) -> Iterator[str]:
    """Where the wrapped lines, or the commands that they call, ask the user something."""
    called = filter(None, (project.document(call.step.target) for call in chosen))
    for one, span in ((document, region), *((one, Span(0, len(one.body))) for one in called)):
        if asks := cues_for(one.body).asks.search(one.body, *span):
            where = f"{one.path}:{one.line_of(asks.start())}"
            yield f"{display_name(project, one.path)} asks the user something ({where}), which a subagent cannot do."


def _stale_start(document: Document, region: Span) -> Iterator[Edit]:
    """ "Start with step 1 now" would send the parent into a step that is now the subagent's."""
    first = ITEM.match(document.slice(region))
    for order in _START_WITH.finditer(document.body, region.end):
        if first and (first["number"] or "").rstrip(".)") == order[1] and not document.in_fence(order.start()):
            yield document.insert(order.end(), ", in the subagent described above")


def _parts_what_belongs_together(
    project: Project, chosen: Sequence[Located], later: Sequence[Located]
) -> Iterator[str]:
    together = project.settings().keep_together
    if all(
        any(answers_to(project, call.step.target, name) for call in side for name in together)
        for side in (chosen, later)
    ):
        yield f"Warning: this parts steps that keep_together lists ({', '.join(together)})."
