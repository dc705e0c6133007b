"""The line that Extract leaves: when to read the reference, and what only that file holds."""

import re
from functools import cache

from token_budget.document.document import Document
from token_budget.document.outline import PROSE_FENCES
from token_budget.document.text import ITEM, line_around
from token_budget.edits.extract.parts import Unit, is_inventory
from token_budget.reading.conditions import plain
from token_budget.reading.cues import language_of, phrases
from token_budget.wording import shorten

_LEAD = r"[ \t>]*(?:(?:[-*+•]|[\d.]+[a-z]?[.)])[ \t]+(?:\[.\] )?)?"  # "  - ", "2. "
# As version 0.1 wrote it: "Read `references/a.md` now and follow it.", "If it fails, read `references/a.md`."
_FIRST_FORM = r"(?:(?P<when>.+), read|Read) `(?P<path>[^`\n]+)`(?: now)?(?: and follow it)?\."
_FIELDS = {"{when}": "(?P<when>.+)", "{path}": "(?P<path>[^`\n]+)", "{what}": "[^\n]{1,200}"}
# "If", "Before", "For": a condition that starts otherwise gets such a word.
_CONJUNCTION = re.compile(r"(?:if|when(?:ever)?|unless|before|after|while|for|on|once|in|to|during)\b", re.IGNORECASE)
_USE_THIS = re.compile(
    r"^(?:(?:use|read|load|needed)(?: this| it)? )?(?:only )?(?=(?:if|when|for|before)\b)", re.IGNORECASE
)
_DOING = re.compile(r"\w{3,}ing\b(?! (?:is|are|fails)\b)")  # "Cutting a release"
# "the build fails", "tests are red": a subject and a verb, as opposed to "releases" or "database work"
_A_CLAUSE = re.compile(
    r"^(?:the|an?|you|it|there|we|i|no|some\w*|any\w*)\b|\b(?:is|are|has|fails?|asks?|\w+ed)\b", re.IGNORECASE
)
_FOLLOW = " and follow it"
_NAMED_PARTS = 3


def pointer(document: Document, unit: Unit, written: str) -> str:
    in_english = document.encoding.is_legacy or (unit.when.isascii() and _CONJUNCTION.match(unit.when))
    cues = language_of("" if in_english else document.slice(unit.span)[:2000])
    form = cues.phrase("pointer_when" if unit.when else "pointer_now")
    if is_inventory(document, unit.content):  # there is nothing to follow in it
        return form.replace(_FOLLOW, "").format(when=unit.when, path=written, what="the list of files")
    return form.format(when=unit.when, path=written, what=_what_it_holds(document, unit))


def as_condition(words: str) -> str:
    """A user's words for when to read a part, ready to open a sentence."""
    words = " ".join(words.split()).rstrip(".,:;")
    if words and language_of(words).is_english and not _CONJUNCTION.match(words := _USE_THIS.sub("", words)):
        first = words if words[1:2].isupper() else words[0].lower() + words[1:]
        words = f"{'When' if _DOING.match(words) else 'If' if _A_CLAUSE.search(words) else 'For'} {first}"
    return words[:1].upper() + words[1:]


def _what_it_holds(document: Document, unit: Unit) -> str:
    """Its parts by title, or else by kind. A pointer that retells the text is not followed."""
    inner = document.headings_in(unit.content)
    titles = [plain(one.title).rstrip(":.") for one in inner if one.level == min(other.level for other in inner)]
    if 0 < len(titles) <= _NAMED_PARTS and all(title.isascii() and len(title) <= 40 for title in titles):
        return _joined([f'"{shorten(title, 40)}"' for title in titles])
    blocks = (one for block in document.blocks_at(unit.content) for one in block.walk())
    kinds = {_kind(document, block.kind, block.span.start) for block in blocks if unit.content.covers(block.span)}
    named: list[str] = [kind for kind in ("steps", "commands", "code", "table", "exact text") if kind in kinds]
    return _joined([f"the {kind}" for kind in named[:2] or ["instructions"]])


def _kind(document: Document, block: str, start: int) -> str:
    line = document.slice(line_around(document.body, start)).strip()
    if block == "CodeBlock":
        language = line.strip("`~ ")
        return "commands" if language.endswith("sh") else "exact text" if language in PROSE_FENCES else "code"
    return {"Item": "steps", "Table": "table"}.get(block, "")


def _joined(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def lead_of(document: Document, unit: Unit) -> str:
    """What goes before the pointer on its line, so that it stays in the list item that it replaces or belongs to."""
    line = document.slice(line_around(document.body, unit.span.start))
    item = ITEM.match(line)
    if item and not line.lstrip().startswith("#"):
        return re.sub(r"[^\t>]", " ", re.sub(r"\[.\] $", "", item[0])) if unit.head else item[0]
    return "" if line.lstrip().startswith("#") else line[: len(line) - len(line.lstrip(" \t>"))]


def parse_pointer(line: str) -> tuple[str, str] | None:
    """The condition and the path of a line that is a pointer and nothing more."""
    found = next(filter(None, (pattern.fullmatch(line) for pattern in _patterns())), None)
    return (found.groupdict().get("when") or "", found["path"]) if found else None


@cache
def _patterns() -> list[re.Pattern[str]]:
    forms = [*phrases("pointer_when"), *phrases("pointer_now")]
    forms += [form.replace(_FOLLOW, "") for form in forms if _FOLLOW in form]
    sources = ("".join(_FIELDS.get(part) or re.escape(part) for part in re.split(r"(\{\w+\})", form)) for form in forms)
    return [re.compile(rf"{_LEAD}{source}[ \t]*") for source in (*sources, _FIRST_FORM)]
