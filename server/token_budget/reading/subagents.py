"""Which subagent is told to take a step. It is known by the offset at which the text starts it."""

import re
from itertools import takewhile

from token_budget.document.outline import PROSE_FENCES
from token_budget.document.text import Span
from token_budget.reading.prose import WINDOW, Prose, ends_in_colon

_TOOL_CALL = re.compile(r"\b(?:Task|Agent)\(")
# "**Agent:** `scout`", up to the name
AGENT_LABEL = re.compile(r"^[-* ]*(?:Sub-?a|A)gent(?: type)?\**:\** *[`*]*(?=[a-z]|\Z)", re.MULTILINE)


def subagent_at(prose: Prose, span: Span, line: int, before: str, after: str) -> int | None:
    if prose.cues.is_english and not any(map(prose.text.__contains__, ("gent", "ask", "GENT"))):
        return None
    cues, fence, leads = prose.cues, prose.fence_on(line), prose.leads(line)
    if fence and (calls := list(_TOOL_CALL.finditer(prose.masked, fence.start, span.start))):
        return calls[-1].start()
    if AGENT_LABEL.match(prose.lines[line]):
        return prose.starts[line]
    launches = [at for at in leads if ends_in_colon(prose.lines[at]) and cues.launch.search(prose.lines[at][-WINDOW:])]
    if launches and (labels := list(AGENT_LABEL.finditer(prose.masked, 0, prose.starts[launches[-1]]))):
        return labels[-1].start()
    if cues.subagent.search(before) or cues.subagent.match(after):
        return prose.starts[line]
    top = prose.masked[fence.start : span.start][:WINDOW] if fence and fence.language in PROSE_FENCES else ""
    if fence and cues.subagent.search(top):
        return fence.start
    return next((prose.starts[at] for at in leads if cues.subagent.search(prose.lines[at][-WINDOW:])), None)


def length_of_brief(prose: Prose, name: Span) -> int:
    """From a name to the end of the lines that its own line introduces with a colon."""
    line = prose.line_at(name.start)
    below = range(line + 1, len(prose.lines) if ends_in_colon(prose.lines[line]) else 0)
    own = takewhile(lambda at: not prose.lines[at].strip() or line in prose.leads(at), below)
    return max((prose.starts[at + 1] - name.start for at in own), default=0)
