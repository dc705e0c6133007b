"""What a section itself says about the work that needs it: an occasion, a folder, or all work. Nothing is guessed."""

import re
from collections import Counter
from collections.abc import Iterator

from token_budget.agents import agent_folders
from token_budget.document.document import Document
from token_budget.document.text import ITEM, whole_lines
from token_budget.edits.extract.occasions import occasion_in
from token_budget.edits.extract.parts import Need, Stated, Unit, is_inventory
from token_budget.project.project import Project
from token_budget.project.walk import tree
from token_budget.reading.conditions import governs, in_first_sentence, plain
from token_budget.reading.cues import cues_for

_TITLE_FOR_ALL = re.compile(
    r"\b(?:every|all|any|each|always|mandatory|required|requirements|critical|important|must|never|non-negotiable)\b",
    re.IGNORECASE,
)
_OPENING_FOR_ALL = re.compile(r"\b(?:every|all|any|each) (?:\w+ )?(?:change|task|PR|commit|contribution|session)s?\b")
_PATH = re.compile(r"(?<![\w./@~-])(?:\./)?((?:[\w.@-]+/)+[\w.@-]*)(\*\*)?")  # "src/api/", "src/api/a.py", "src/**"
_FIRST_SENTENCE = re.compile(r".*?(?:[.:](?=\s|$)|$)")
# Before the folder in "The API lives in `api/`" or "For code under `api/`"
_PLACES_IT = re.compile(
    r"\b(?:(?:lives?|located|is|are|work(?:ing)?|code|files) (?:in|under|at)|appl\w+ to) (?:the )?`?$"
)
_MAP_TITLE = re.compile(r"structure|layout|\bmap\b|director|\bfiles\b|\btree\b|architecture|organi[sz]", re.IGNORECASE)
_ORDER = re.compile(r"\b(?:must|never|always|do not|don't|avoid|should|prefer)\b", re.IGNORECASE)
FOR_A_MAP = "When you need to find where something is"


def with_its_occasion(document: Document, unit: Unit) -> Unit:
    """A section whose title or first sentence names an occasion gets that as its condition."""
    if unit.when or not unit.head:
        return unit
    content = document.slice(unit.content)
    if when := occasion_in(unit.title):
        return unit._replace(when=when, need=Need.CONDITIONAL, stated=Stated.TITLE)
    when = "" if ITEM.match(content.lstrip("\n")) else in_first_sentence(content)
    return (
        unit._replace(when=when, need=Need.CONDITIONAL, stated=Stated.TEXT) if when and governs(when, content) else unit
    )


def maps_in(document: Document) -> Iterator[Unit]:
    """Each tree, table or list of the project's files that orders nothing and is no index of further instructions.

    The sentences around it stay, since they often hold rules.
    """
    for block in document.blocks:
        section, text = document.section_at(block.span.start), document.slice(block.span)
        if section and _MAP_TITLE.search(section.heading.title) and is_inventory(document, block.span, 0.85):
            is_plain = not _ORDER.search(text) and 4 * text.count(".md") < text.count("\n")
            span = whole_lines(document.body, block.span)
            yield from [Unit(span, 0, plain(section.heading.title), FOR_A_MAP)] if is_plain else []


def is_for_all_work(document: Document, unit: Unit) -> bool:
    """By its title, a title above it, or its first sentence."""
    above = (one for one in document.sections if one.span.holds(unit.span.start) and one.heading.level > 1)
    titles = [unit.title, *(one.heading.title for one in above)]
    return any(map(_TITLE_FOR_ALL.search, titles)) or bool(_OPENING_FOR_ALL.search(_first_sentence(document, unit)))


def folder_of(project: Project, document: Document, unit: Unit) -> str:
    """The one folder whose path the title gives, or in which the first sentence places the subject."""
    sentence = _first_sentence(document, unit)
    placed = (path for path in _PATH.finditer(sentence) if _PLACES_IT.search(sentence, 0, path.start()))
    for text, paths in ((unit.title, _PATH.finditer(unit.title)), (sentence, placed)):
        named = {path[1].rstrip("/.") for path in paths} & tree(project).real.keys()
        named = {one for one in named if one.partition("/")[0] not in agent_folders() - {".github"}}
        if len(named) == 1 and len(_PATH.findall(text)) == 1 and not cues_for(text).for_example.search(text):
            return named.pop()
    return ""


def most_named_folder(project: Project, text: str) -> str:
    """The deepest folder that holds most of the paths in a text, documents aside. This is a fact, and no scope."""
    paths = [found[1] for found in _PATH.finditer(text) if not found[1].rstrip(".").endswith(".md")]
    counts = Counter(folder for path in paths for folder in _folders_above(project, path))
    total = sum(count for folder, count in counts.items() if "/" not in folder)
    return max((one for one, count in counts.items() if count > max(total / 2, 1)), key=len, default="")


def _folders_above(project: Project, path: str) -> Iterator[str]:
    parts = path.rstrip("/.").split("/")
    return filter(tree(project).real.__contains__, ("/".join(parts[:count]) for count in range(1, len(parts) + 1)))


def _first_sentence(document: Document, unit: Unit) -> str:
    """Of the paragraph with which it opens."""
    line = document.slice(unit.content).lstrip("\n").partition("\n")[0]
    is_prose = not ITEM.match(line) and not line.startswith(("#", "|", "```", "~~~"))
    return "".join(_FIRST_SENTENCE.findall(plain(line))[:1]) if is_prose else ""
