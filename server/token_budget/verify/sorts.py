"""What sort of thing a statement is, by its form. A reviewer reads the rules first."""

import re
from enum import StrEnum

from token_budget.document.outline import SHELLS
from token_budget.document.statements import Form
from token_budget.reading.cues import cues_for
from token_budget.verify.facts import facts_of
from token_budget.verify.texts import Said

_NAME_FIRST = re.compile(r"[*_]*[`\[]")  # "`src/api/` - the routes", "[Docker](https://…)"
_LONGEST_LABEL = 8  # words
_MUST = re.compile(r"\b(?:must|mandatory|required?|critical)\b", re.IGNORECASE)


class Sort(StrEnum):
    RULE = "rule"  # any sentence: many rules have no "must" or "never"
    COMMAND = "command"
    INVENTORY = "inventory"
    EXAMPLE = "example"
    LABEL = "label"  # "To run the linter:"

    @property
    def is_minor(self) -> bool:
        return self not in (Sort.RULE, Sort.COMMAND)


def sort_of(said: Said) -> Sort:
    statement = said.statement
    if fence := statement.paragraph.fence:
        is_command = fence.language in SHELLS and not statement.text.startswith("#")
        return Sort.COMMAND if is_command else Sort.EXAMPLE
    if statement.form is Form.COMMENT:
        return Sort.EXAMPLE
    if statement.text.rstrip("*_").endswith(":") and statement.key.count(" ") < _LONGEST_LABEL and not is_firm(said):
        return Sort.LABEL
    is_entry = statement.form is Form.ITEM and _NAME_FIRST.match(said.text.document.body, statement.paragraph.start)
    return Sort.INVENTORY if (is_entry or statement.form is Form.ROW) and not is_firm(said) else Sort.RULE


def is_firm(said: Said) -> bool:
    """Whether it, or the lead-in of its list, says "never", "always", "must" or the like."""
    leads = (one for one in said.frame if one.statement.form is not Form.HEADING)
    text = " ".join(facts_of(one.statement).prose for one in (said, *leads))
    return bool(cues_for(text).standing.search(text) or _MUST.search(text))
