"""Conditions: whether a text states one, and its words, whole and as the author wrote them. None is ever made up."""

import re

from token_budget.document.text import ITEM, indent_of
from token_budget.reading.cues import Cues, cues_for

# Before the condition in "If it fails", "Step 2: only when asked" and, in a title, "Rollback (only if it fails)"
_OPENING = re.compile(r"(?:(?:step |phase )?[\w.]{1,4}[.:)] )?(?:only )?", re.IGNORECASE)
_IN_TITLE = re.compile(r"(?:\(|[:—-] )(?:(?:run|only|optional|conditional)[,:]? )*", re.IGNORECASE)
# What ends a clause for sure: ": ", ". ", " — ", or the bracket that it stands in. Code and asides are passed over.
_UP_TO_A_STOP = re.compile(r"(?:`[^`]*`|\([^()]*\)|\be\.g\.|\bi\.e\.|[.:](?=[^\s*])|(?! -+ )[^.:;()`—→])*+")
_GOES_ON = re.compile(r"\s*(?:or|and|nor|but|(?:the|an?|its|any) .* (?:or|and))\b")  # " or b", " the b or the c"
_COMMA = re.compile(r",(?![^(]*\))")  # outside an aside
_NEXT_CASE = re.compile(r"[.;] +(?:if|when)\b", re.IGNORECASE)  # ". If", "; when"
_SENTENCE_BREAK = re.compile(r"[.!?] +[A-Z]")
_POINTS_INTO_THE_TEXT = re.compile(r"\b(?:these|following|below)\b")  # "if any of these holds"
_LONGEST = 240


def plain(line: str) -> str:
    """A line without its list marker and emphasis."""
    item = ITEM.match(line)
    return line[item.end() if item else 0 :].replace("**", "").strip(" \t#>_")[:400]


def states_one(cues: Cues, text: str, *, files_settle: bool = True) -> bool:
    """A guard is no condition. With `files_settle`, nor is "if it exists", since the project answers that."""
    if not (cues.condition.search(text) or cues.otherwise.search(text)):
        return False
    rest = cues.always_true.sub("", cues.if_it_exists.sub("", text) if files_settle else text)
    return bool(cues.otherwise.search(rest) or (cues.condition.search(rest) and not cues.guard.search(rest)))


def says_who_enters(cues: Cues, opening: str) -> bool:
    """Whether a section's first line is like "Only if it fails" or "Skip this when it passed"."""
    return any(_after(cue.match(opening)) for cue in (cues.entered_if, cues.skipped_if)) and states_one(cues, opening)


def _after(lead: re.Match[str] | None) -> str:
    """The text after a match, if it starts with "if", "when" or the like."""
    rest = lead.string[lead.end() :].lstrip(": ") if lead else ""
    return rest if cues_for("").conjunction.match(rest) else ""


def _clause(text: str, *, is_sentence: bool) -> str:
    """In a sentence, a comma ends the condition, unless it belongs to a list that ends in "or" or "and"."""
    found = _UP_TO_A_STOP.match(text)
    parts = _COMMA.split(found[0]) if found else [""]
    last = max((number for number, part in enumerate(parts) if _GOES_ON.match(part)), default=0)
    is_list = last > 0 and (last < len(parts) - 1 or not is_sentence)
    if last and not is_list:
        return ""  # there is no telling where it ends
    clause = ",".join(parts[: last + 1]).strip()
    is_sound = " " in clause and len(clause) <= _LONGEST and clause.count('"') % 2 == 0
    if not is_sound or cues_for(clause).vague_condition.fullmatch(clause) or _POINTS_INTO_THE_TEXT.search(clause):
        return ""
    word, _, rest = clause.partition(" ")
    return f"{word.capitalize()} {rest}"


def in_title(title: str) -> str:
    """Of a heading or a label."""
    cues = cues_for(title)
    if not cues.is_english and not _after(_OPENING.match(title)):
        bare, word = title.rstrip(":：、，, "), cues.condition.search(title)
        return bare if word and (word.start() == 0 or word.end() == len(bare)) and word[0] != bare else ""
    leads = (_OPENING.match(title), *_IN_TITLE.finditer(title))
    return _clause(next(filter(None, map(_after, leads)), ""), is_sentence=False)


def is_all_condition(title: str, when: str) -> bool:
    """Whether a title says nothing after its condition."""
    return title.rstrip(":.) ").lower().endswith(when.partition(" ")[2].lower().rstrip(") "))


def in_first_sentence(text: str) -> str:
    """Of a passage that is one case, as in "If it fails, ..."."""
    opening = _after(_OPENING.match(plain(text.strip().partition("\n")[0])))
    return "" if has_other_case(text) else _clause(opening, is_sentence=True)


def in_opening(content: str) -> str:
    """Of a part whose first paragraph says when all of it applies, and nothing else."""
    paragraph = content.strip().partition("\n\n")[0]
    opening = plain(" ".join(paragraph.split()))
    if ITEM.match(paragraph) or _SENTENCE_BREAK.search(opening):
        return ""
    if when := _clause(_after(cues_for("").entered_if.match(opening)), is_sentence=False):
        return when
    if when := _clause(_after(cues_for("").skipped_if.match(opening)), is_sentence=False):
        opposite = ("If " if when.startswith("Unless") else "Unless ") + when.partition(" ")[2]
        return opposite.replace("Unless no ", "If any ")
    return in_first_sentence(content) if cues_for(opening).on_request.match(opening) else ""


def has_other_case(text: str) -> bool:
    """Whether a later sentence at the text's own level starts with "If", "Otherwise" or the like."""
    first, *others = text.strip("\n").split("\n")
    margin = len(item[0]) if (item := ITEM.match(first)) else indent_of(first)
    same_level = [line for line in others if indent_of(line) <= margin and not ITEM.match(line)]
    sentences = ". ".join(map(plain, [first, *same_level]))
    return bool(cues_for(sentences).other_branch.search(sentences) or _NEXT_CASE.search(sentences))


def governs(when: str, content: str) -> bool:
    """Whether a condition holds for all of a text: that has neither the other branch, nor the step that decides."""
    cues, lines = cues_for(content), [plain(line) for line in content.split("\n") if line.strip()]
    subject = when.lower().split()[:3]
    is_counterpart = any(line.endswith(":") and line.lower().split()[:3] == subject for line in lines[1:])
    outermost = min((indent_of(line) for line in content.split("\n") if line.strip()), default=0)
    margin = (plain(line) for line in content.split("\n") if indent_of(line) == outermost and not ITEM.match(line))
    has_other_branch = is_counterpart or any(map(cues.other_branch.match, margin)) or cues.all_cases.search(content)
    return not has_other_branch and not (starts_by_deciding(when, content) and cues.skips_step.search(content))


def starts_by_deciding(when: str, content: str) -> bool:
    """Whether a text's first step is a check, which may be the one that settles its condition."""
    first, second, *_ = [*(plain(line) for line in content.split("\n") if line.strip()), "", ""]
    return bool(cues_for(content).deciding.match(second if when.partition(" ")[2] in first else first))
