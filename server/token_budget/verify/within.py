"""Whether a statement stands word for word within another, as a clause of it or as its command."""

import re
from functools import lru_cache
from itertools import accumulate

from token_budget.document.statements import LINK, Form
from token_budget.verify import facts
from token_budget.verify.texts import Said

_WORD = re.compile(r"[^\W_]+")
_PUNCTUATION = re.compile(r"[,;:()|—–.。、，：；]| -+ ")
_COMMENT = re.compile(r"(?:^| )(?:#|//) ")


def stands_within(old: Said, new: Said) -> bool:
    """In its own file, a sentence that has been added to is an edit. A line of code is whole or it is another."""
    if _letters(old.statement.text) not in _letters(new.statement.text):
        return False
    if old.statement.form is not Form.CODE:
        is_clause = new.path != old.path and _is_a_clause(old.statement.text, new.statement.text)
        return is_clause and not facts.changed(old, [new])
    if new.statement.form is not Form.CODE:
        return old.key in facts.facts_of(new.statement).literal and not facts.is_negative(new.statement.text)
    (code, *comment), (other, *more) = (_COMMENT.split(said.key, 1) for said in (old, new))
    is_same_code = code in ("", other) or other.endswith(f": {code}")
    has_comment = not comment or _is_a_clause(comment[0], "".join(more))
    return is_same_code and has_comment and not facts.changed(old, [new])


@lru_cache(maxsize=4096)
def _letters(text: str) -> str:
    return "".join(_WORD.findall(LINK.sub("", text).lower()))


def _is_a_clause(part: str, whole: str) -> bool:
    clauses = list(map(_letters, _PUNCTUATION.split(LINK.sub("", whole))))
    edges, letters, wanted = set(accumulate(map(len, clauses), initial=0)), "".join(clauses), _letters(part)
    return any(letters.startswith(wanted, edge) and edge + len(wanted) in edges for edge in edges)
