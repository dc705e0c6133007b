"""Isolate: run some steps of a pipeline in a subagent, whose context is dropped when it returns."""

import re
from collections.abc import Sequence
from textwrap import indent

from token_budget.document.cues import cues_for
from token_budget.document.document import SUBAGENT_CLOSE, SUBAGENT_OPEN, Document
from token_budget.document.text import Span, indent_of, line_around, whole_lines
from token_budget.edits.memory_text import after_last_line, safe_offset
from token_budget.errors import Refusal, unknown
from token_budget.files.change import Change
from token_budget.model.agent_settings import Setup
from token_budget.model.costs import always_on_tokens
from token_budget.model.resolve import display_name, name_key
from token_budget.model.state_file import reads_state
from token_budget.model.steps import Located, located_steps
from token_budget.project.discovery import STATE_FILE, agents_of
from token_budget.project.project import Project
from token_budget.project.speckit import is_generated, uses_speckit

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
_READ_STATE = (
    "Also read `{state}` if it exists: it records the steps that ran in subagents, which this conversation has not"
    " seen. Count what it lists under Errors among this session's errors, and include these forwarded errors in your"
    " output."
)


def state_file(project: Project) -> str:
    default = (
        f"specs/<feature>/{STATE_FILE}" if uses_speckit(project) else f"knowledge-base/specs/feat-<name>/{STATE_FILE}"
    )
    return project.settings().state_file or default


def pipeline_steps(project: Project, path: str) -> list[Located]:
    """The calls that every run of a command makes, in order."""
    found = (one for one in located_steps(project, path) if one.step.verb == "call" and one.span.start < one.span.end)
    return [one for one in found if not one.step.condition]


def answers_to(project: Project, path: str, name: str) -> bool:
    own, wanted = display_name(project, path), name_key(name.rpartition(":")[2])
    return name_key(name) == name_key(own) or name_key(own.rpartition(":")[2]) in (wanted, f"speckit-{wanted}")


def isolate(project: Project, path: str, names: Sequence[str]) -> Change:
    document, calls = project.require(path), pipeline_steps(project, path)
    known = [display_name(project, call.step.target) for call in calls]
    positions = set()
    for name in names:
        position = next((n for n, call in enumerate(calls) if answers_to(project, call.step.target, name)), None)
        if position is None:
            raise unknown(f"step of {path}:", name, known)
        positions.add(position)
    first, last = min(positions), max(positions)
    chosen, later, label = calls[first : last + 1], calls[last + 1 :], ", ".join(known[first : last + 1])
    if all(call.step.subagent for call in chosen):
        return Change(notes=[f"{label}: already in a subagent."])
    if len(chosen) > len(positions):
        raise Refusal(f"{path}: isolated steps must follow each other. Use --steps {label.replace(' ', '')}.")
    region = _region(document, chosen, [call for call in calls if call not in chosen])
    margin = " " * indent_of(document.body[region.start : region.end])
    words = {"names": label, "last": known[last], "state": state_file(project)}
    after = _AFTER.format(**words) + (_GO_ON if later else "")
    gap_before = "" if region.start == 0 or document.body.endswith("\n\n", 0, region.start) else "\n"
    gap_after = "" if document.body[region.end : region.end + 2] in ("\n\n", "\n", "") else "\n"
    change = Change().edit(
        document,
        document.insert(region.start, gap_before + indent(_BEFORE.format(**words), margin)),
        document.insert(region.end, indent(after, margin) + gap_after),
    )
    if later:
        what = "the plan's path and the other paths" if "plan" in label else "the paths"
        line = line_around(document.body, later[0].span.start)
        handed = f"Pass it {what} listed under Files produced."
        if document.in_fence(line.start):
            change.edits[document][-1] = document.insert(
                region.end,
                indent(after.replace(_GO_ON, f"\n\nFor {known[last + 1]}: {handed}{_GO_ON}"), margin) + gap_after,
            )
        else:
            change.edit(
                document,
                document.insert(line.end, (" " if document.slice(line).endswith((".", " ")) else ". ") + handed),
            )
    change.merge(read_state_later(project, path, [call.step.target for call in later]))
    change.notes += _consequences(project, path, chosen, later)
    return change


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


def read_state_later(project: Project, path: str, later: Sequence[str]) -> Change:
    """Have the step that collects errors read the state file; with no such step, the pipeline's own end."""
    wanted = project.settings().state_reader
    reader = next(
        (step for step in later if answers_to(project, step, wanted) and not is_generated(project, step)), path
    )
    if reads_state(project, reader):
        return Change()
    document, text = project.require(reader), _READ_STATE.format(state=state_file(project))
    offset = safe_offset(document, _where_errors_are_collected(document) if reader != path else None)
    at_line_start = offset == 0 or document.body[offset - 1] == "\n"
    return Change().edit(document, document.insert(offset, f"\n{text}\n" if at_line_start else f"\n\n{text}"))


def _where_errors_are_collected(document: Document) -> int | None:
    section = next(
        (one for one in document.sections if re.search(r"\berrors?\b", one.heading.title, re.IGNORECASE)), None
    )
    if section is None:
        return None
    span = document.own_text(section)
    opening = [block for block in document.blocks if span.covers(block.span)][1:2]
    if opening and opening[0].kind == "Paragraph" and not document.slice(opening[0].span).rstrip("*").endswith(":"):
        span = opening[0].span
    return after_last_line(document, span)


def _consequences(project: Project, path: str, chosen: Sequence[Located], later: Sequence[Located]) -> list[str]:
    notes = []
    for call in chosen:
        step = project.document(call.step.target)
        if step and (asks := cues_for(step.body).asks.search(step.body)):
            where = f"{step.path}:{step.line_of(asks.start())}"
            notes.append(
                f"Warning: {display_name(project, step.path)} asks the user something ({where}), which a subagent"
                " cannot do."
            )
    together = project.settings().keep_together
    if all(
        any(answers_to(project, call.step.target, name) for call in side for name in together)
        for side in (chosen, later)
    ):
        notes.append(f"Warning: this parts steps that keep_together lists ({', '.join(together)}).")
    for agent in agents_of(project, path)[:1]:
        notes.append(
            f"The subagent loads the always-on text again: {always_on_tokens(project, Setup(agent)):,} tokens."
        )
    return notes
