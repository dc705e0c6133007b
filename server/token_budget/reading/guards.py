"""Whether a read has a guard: words such as "unless it is already in context"."""

import re

from token_budget.document.text import ITEM, indent_of
from token_budget.reading.clause import Clause
from token_budget.reading.prose import PARENTHESES, PATH, WINDOW, without_parentheses

# What follows the path in "`a.md#rules` (skip it if loaded)". The group is the text in the parentheses.
_OWN_PARENTHESIS = re.compile(r"(?:#[\w-]+)?[`*\"')\]}]*\s*[(（]([^()（）]*)")
_SEPARATOR = re.compile(r"[/\\ ]")  # before the last word of "docs/rules.md" or "the constitution"
_LINES_ABOVE, _LINES_BELOW = 12, 2


def is_guarded(it: Clause) -> bool:
    top = max(min([it.first_line, *it.prose.leads(it.first_line)[:-1]]) - _LINES_ABOVE, 0)
    near = range(top, min(it.last_line + 1 + _LINES_BELOW, len(it.prose.lines)))
    lines = [line for line in near if not it.first_line <= line <= it.last_line and it.prose.has_guard(line)]
    return any(map(it.cues.guard.search, _own_words(it))) or any(_guards_from(it, line) for line in lines)


def _own_words(it: Clause) -> list[str]:
    """The parts of its paragraph and its lead-ins that are not about another path."""
    return [
        *_OWN_PARENTHESIS.findall(it.after, 0, WINDOW)[: bool(_OWN_PARENTHESIS.match(it.after))],
        without_parentheses(it.before),
        PARENTHESES.sub(lambda aside: "" if it.cues.this_file.search(aside[0]) else aside[0], it.after),
        *(text for text in (it.earlier, it.before, it.after, it.later) if PATH not in text),
        *(lead for lead in it.leads if not it.cues.this_file.search(lead)),
    ]


def _guards_from(it: Clause, line: int) -> bool:
    """A guard on a line nearby counts if it names the file, points forward to it, or is nested under it."""
    cues, guard = it.cues, it.prose.lines[line][:WINDOW]
    name = _SEPARATOR.split(it.written)[-1].rpartition(".")[0].lower() or "constitution"
    names_it = name in it.prose.text[it.prose.starts[line] :][: len(guard)].lower()
    if line > it.last_line:
        return PATH not in guard and (indent_of(guard) > indent_of(it.line) or (names_it and not ITEM.match(guard)))
    if PATH in guard and cues.this_file.search(guard):
        return False
    if any(map(cues.otherwise.search, (it.before, *it.leads))):
        return True
    return (names_it and not cues.read.search(guard)) if PATH in guard else bool(names_it or cues.forward.search(guard))
