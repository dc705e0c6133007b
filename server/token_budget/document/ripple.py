"""How far an edit within one line can change the meaning of the lines around it.

A list of hundreds of items may stand under one heading. Telling all its reads and calls from mentions again after each
keystroke would be too slow.
"""

from token_budget.document.changed import Changed
from token_budget.document.cues import cues_for
from token_budget.document.paths import find_paths
from token_budget.document.prose import Prose, mask_paths
from token_budget.document.text import Span

_STRUCTURE = ("```", "~~~", "<!--", "-->")


def ripple(old: str, changed: Changed, prose: Prose) -> Span | None:
    """The part of the new text in which a path or a name may now mean something else. None if that is anywhere."""
    line = prose.line_at(changed.start)
    was, now = old[slice(*changed.old)].removesuffix("\n"), prose.text[slice(*changed.new)].removesuffix("\n")
    if prose.fence_at(changed.start) or prose.in_comment(changed.start) or not (_is_plain(was) and _is_plain(now)):
        return None
    shape = prose.shape(mask_paths(was, find_paths(was)))
    if shape is None or shape != prose.shape(prose.lines[line]):
        return None
    return prose.neighbourhood(line)


def _is_plain(text: str) -> bool:
    """One line, which opens no block and brings in no other language."""
    return "\n" not in text and not any(map(text.__contains__, _STRUCTURE)) and cues_for(text).is_english
