"""Whether a path or a name that has no verb of its own gets one from its list or its table."""

import re

from token_budget.document.text import ITEM
from token_budget.reading.clause import Clause
from token_budget.reading.cues import Cues
from token_budget.reading.grammar import is_negated, is_order, opens_sentence, words_in
from token_budget.reading.prose import PATH, ends_in_colon, without_parentheses

_LABEL = re.compile(r"\W*(?:[^:：|]{1,50}[:：|]\W*|(?:[\w-]+\W+){0,2})")  # "**Rules:** ", "the main "
_SHORT = 50  # characters in a line that can be a label
MARKERS = "-*#0123456789. "


def _header_of(it: Clause) -> str:
    """The first row of its table."""
    top = it.first_line
    while top > 0 and it.prose.is_row(top - 1):
        top -= 1
    return it.prose.lines[top]


def _orders_reading(cues: Cues, lead: str) -> bool:
    """Whether a lead-in ends with an order to read that still waits for its object."""
    lead = lead.rstrip(" *_")
    last = without_parentheses(lead).rpartition(". ")[2]
    if cues.reading_list.search(lead):
        return True
    if not (ends_in_colon(lead) or lead.startswith("#") or len(lead) < _SHORT or cues.forward.search(last)):
        return False
    orders = [one for one in cues.verb.finditer(last) if one.lastgroup in ("read", "write") and is_order(cues, one)]
    is_last = orders and orders[-1].lastgroup == "read" and PATH not in last[orders[-1].end() :]
    return bool(is_last) and not is_negated(cues, orders[-1]) and not cues.reported.search(last, 0, orders[-1].start())


def is_listed_for_reading(it: Clause) -> bool:
    """Short labels may stand between the order and the list."""
    label = it.head.partition(PATH)[0]
    if not _LABEL.fullmatch(label) or (words_in(label) and not ITEM.match(it.line)):
        return False
    for lead in it.leads[:3]:
        if _orders_reading(it.cues, lead):
            return True
        if it.cues.verb.search(lead) or PATH in lead or len(lead) > _SHORT:
            break
    return False


def is_in_reading_table(it: Clause) -> bool:
    """The header of its column, or the table's lead-in, says to read."""
    column = "".join(_header_of(it).split("|")[it.before.count("|") :][:1])
    return _orders_reading(it.cues, column + ":") or _orders_reading(it.cues, it.leads[0])


def is_one_case_of_a_table(it: Clause) -> bool:
    """Every row is read only if the table's lead-in says so, and no column tells the rows apart by their case."""
    is_all = it.is_row and _orders_reading(it.cues, it.leads[0]) and not it.leads[0].startswith("#")
    return it.is_row and not (is_all and not it.cues.case_header.search(_header_of(it)))


def is_listed_for_running(it: Clause) -> bool:
    """It stands alone in a fence that an order introduces, in a list of steps, or as a numbered step."""
    cues, label = it.cues, it.head.rpartition(":")[0].rpartition("|")[2]
    if not ITEM.match(it.line):
        verb = cues.invoke.search(it.leads[0].lstrip(MARKERS)) if it.fence and not words_in(label) else None
        return verb is not None and not cues.suggestion.search(it.leads[0]) and opens_sentence(cues, verb)
    if cues.sequence.search(it.leads[0]) or cues.handoff.search(it.leads[0]):
        return not cues.negation.search(it.leads[0])
    rest = it.after.partition("`")[2] if it.before.count("`") % 2 else it.after  # without its arguments
    return it.is_numbered and not words_in(rest + label)
