"""What can be told about a verb from the words before it."""

import re

from token_budget.reading.cues import Cues
from token_budget.reading.prose import without_parentheses

_WORD = re.compile(r"[A-Za-zÀ-ÿА-я][\w'-]*|[^\W\0-\u052f]{1,3}")  # a word, or up to three CJK characters
_LAST_WORDS = re.compile(r"(?:([A-Za-zÀ-ÿ'’]+) )?([A-Za-zÀ-ÿ'’]+-?)[ *_]*$")  # "and" and "then" in "and then **"
_CLAUSE_END = re.compile(r"[,:;，：、]|\.\s| -+ |[—→]")  # ", ", ": ", ". ", " - "
_LABEL_END = re.compile(r":[*_]*\s|[—–→|]|\s-+\s|[.!?]\*\*")  # ": ", " — ", ".**"
_NEAR = 24  # characters before a verb in which a word can govern it


def words_in(text: str) -> int:
    return len(_WORD.findall(text))


def is_order(cues: Cues, verb: re.Match[str]) -> bool:
    """Whether a verb gives an order, as opposed to describing something or being a noun."""
    head = verb.string[: verb.start()]
    last = _LAST_WORDS.search(head, max(len(head) - _NEAR, 0))
    if not last or not verb[0].isascii() or verb[0][0].isupper():
        return True
    if last[2].lower() == "to":
        return bool(cues.before_infinitive.search(head) or cues.subagent.search(head)) or not words_in(head[:-3])
    return bool(cues.before_order.fullmatch(last[2]))


def last_order(cues: Cues, verbs: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next((verb for verb in reversed(list(verbs.finditer(text))) if is_order(cues, verb)), None)


def is_negated(cues: Cues, verb: re.Match[str]) -> bool:
    """A negation inside a condition or a guard is about something else."""
    clause = _CLAUSE_END.split(verb.string[: verb.start()])[-1]
    is_elsewhere = cues.condition.search(clause) or cues.guard.search(clause)
    return bool(cues.negation.search(clause[-_NEAR:])) and not is_elsewhere


def opens_sentence(cues: Cues, verb: re.Match[str]) -> bool:
    """Whether a verb is the plain order of its sentence, after any label. Only English is held to this."""
    clause = _LABEL_END.split(without_parentheses(verb.string[: verb.start()]))[-1].replace("*", "").lstrip()
    if not cues.is_english or not words_in(cues.opener.sub("", clause)):
        return True
    joint = last[2] if (last := _LAST_WORDS.search(clause)) else ""
    if cues.in_turn.fullmatch(joint):  # "..., then"
        return not cues.subject.match(clause)
    first = clause[opener.end() :].lstrip(", ") if (opener := cues.opener.match(clause)) else clause
    is_joined = clause.rstrip().endswith(",") or cues.then.fullmatch(joint)
    return bool(cues.subagent.match(first) or (is_joined and (cues.verb.match(first) or cues.invoke.match(first))))
