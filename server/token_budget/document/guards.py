"""Whether a read has a guard: words such as "unless it is already in context"."""

import re

from token_budget.document.cues import Cues
from token_budget.document.prose import ITEM, PARENTHESES, PATH, Prose, Sentence, without_parentheses
from token_budget.document.text import indent_of

# What follows the path in "`a.md#rules` (skip it if loaded)". The group is the text in the parentheses.
_OWN_PARENTHESIS = re.compile(r"(?:#[\w-]+)?[`*\"')\]}]*\s*[(（]([^()（）]*)")
_SEPARATOR = re.compile(r"[/\\ ]")  # before the last word of "docs/rules.md" or "the constitution"
_LINES_ABOVE, _LINES_BELOW = 12, 2
_LONGEST_LINE = 1000


def is_guarded(prose: Prose, sentence: Sentence, target: str) -> bool:
    return _in_paragraph(prose.cues, sentence) or _in_leads(prose, sentence) or _in_nearby_line(prose, sentence, target)


def _in_paragraph(cues: Cues, sentence: Sentence) -> bool:
    """A guard that belongs to another path does not count."""
    if not cues.guard.may_be_in(sentence.earlier + sentence.before + sentence.after + sentence.later):
        return False
    own = _OWN_PARENTHESIS.match(sentence.after)
    texts = [
        own[1] if own else "",
        sentence.after if PATH not in sentence.after else "",
        without_parentheses(sentence.before),
        PARENTHESES.sub(lambda aside: "" if cues.this_file.search(aside[0]) else aside[0], sentence.after),
        sentence.before if PATH not in sentence.before and not sentence.earlier else "",
        *(text for text in (sentence.earlier, sentence.later) if PATH not in text),
    ]
    return any(map(cues.guard.search, texts))


def _in_leads(prose: Prose, sentence: Sentence) -> bool:
    cues = prose.cues
    return any(
        cues.guard.search(lead) and not cues.this_file.search(lead) for lead in prose.lead_texts(sentence.first_line)
    )


def _in_nearby_line(prose: Prose, sentence: Sentence, target: str) -> bool:
    name = _SEPARATOR.split(target)[-1].rpartition(".")[0].lower() or "constitution"
    top = min([sentence.first_line, *prose.leads(sentence.first_line)[:-1]]) - _LINES_ABOVE
    below = range(sentence.last_line + 1, min(sentence.last_line + _LINES_BELOW + 1, len(prose.lines)))
    for line in filter(prose.has_guard, (*range(max(top, 0), sentence.first_line), *below)):
        text, names_it = prose.lines[line][:_LONGEST_LINE], name in prose.unmasked(line)[:_LONGEST_LINE].lower()
        if line < sentence.first_line and _guards_from_above(prose, sentence, text, names_it=names_it):
            return True
        if line > sentence.last_line and _guards_from_below(prose, sentence, text, names_it=names_it):
            return True
    return False


def _guards_from_above(prose: Prose, sentence: Sentence, guard: str, *, names_it: bool) -> bool:
    cues = prose.cues
    if PATH in guard and cues.this_file.search(guard):
        return False
    if any(map(cues.otherwise.search, (sentence.before, *prose.lead_texts(sentence.first_line)))):
        return True
    if PATH not in guard:
        return names_it or bool(cues.forward.search(guard))
    is_a_read_itself = any(verb.lastgroup == "read" for verb in cues.verb.finditer(guard))
    return names_it and not is_a_read_itself


def _guards_from_below(prose: Prose, sentence: Sentence, guard: str, *, names_it: bool) -> bool:
    is_nested = indent_of(guard) > indent_of(prose.lines[sentence.first_line])
    return PATH not in guard and (is_nested or (names_it and not ITEM.match(guard)))
