"""Parts of a body that only some runs need."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from token_budget.agents.profile import Kind
from token_budget.document.document import Document
from token_budget.document.text import ITEM
from token_budget.edits.extract.choice import Choice, extract_as_chosen
from token_budget.edits.extract.occasions import is_everyday
from token_budget.edits.extract.parts import Need, Stated, Unit
from token_budget.edits.optimize.item import Item
from token_budget.edits.slim.plan import options_in, saves
from token_budget.model.resolve import resolve_read
from token_budget.project.file_lists import all_files
from token_budget.project.project import Project
from token_budget.project.roles import kind_of, role_of
from token_budget.reading.conditions import plain, starts_by_deciding
from token_budget.reading.cues import cues_for
from token_budget.wording import shorten

SMALLEST = 150  # tokens; a smaller part costs more to fetch than it saves
_WORTH_A_FILE = 200  # tokens saved, below which the author decides

_INSTALLERS = (
    ".json",
    ".sh",
    ".ps1",
    ".yml",
    ".yaml",
    "Makefile",
)  # at the root, where one may list the folders to ship
_SAMPLE_CONDITION = Choice(when="If it is needed for the task")  # only to put a figure on a pointer
_FILE_CONDITION = re.compile(r"(?:If|When) `([^`]+)` exists")
_STANDS_FOR_A_PATH = re.compile(r"[<{$*]|[A-Z]_[A-Z]")  # "FEATURE_DIR/a.md", which a run may have made itself
_FIRM_RULE = re.compile(r"\b(?:never|always|security|important|critical|do\W+not|don.t|must not)\b", re.IGNORECASE)
_AT_THE_END = re.compile(r"\b(?:all|complete\w*|done|finish\w*)\b")  # "when all tasks have passed or failed"
_DEFINED = re.compile(r"^\s*(?:export )?([A-Za-z_]\w{2,})=", re.MULTILINE)  # "BASE=" in a shell block
_NUMBERED = re.compile(r"^(\d{1,3})[.)] ", re.MULTILINE)  # "4. ", at the margin
_CASE = re.compile(r"(?:^|[.:] )\W*(?:Only )?(?:[Ii]f|[Ww]hen) ")  # a sentence that opens with a condition
_ALSO = re.compile(r"(?:Then|Also|And|After that)\b")  # in a paragraph that may still belong to the case above
_USUAL_INPUT = re.compile(
    r"\b(?:specifie[sd]|provide[sd]|given|gives|input|passed|true|enabled|[Mm]ode)\b"
)  # "if a ticket is given", as it mostly is
_JUMP = re.compile(r"\b(?:skip|go|jump|proceed|continue|return) (?:to|with) \W*(?:step|phase)", re.IGNORECASE)
_POINTS_AROUND = re.compile(r"\b(?:above|below)\b", re.IGNORECASE)
_LEANS_ON_ITS_PLACE = re.compile(
    r"\b(?:it|this|these|that|they|them|so|yes|no|any|either|both|none)$|^\w+ (?:it|they|both|either|so)\b",
    re.IGNORECASE,
)


def branch_items(project: Project, path: str) -> Iterator[Item]:
    document = project.require(path)
    for move in options_in(project, path)[0] if document.body_tokens > 2 * SMALLEST else ():
        unit = move.unit
        is_wanted = (
            saves(move) and not _always_holds(project, path, unit.when)
            if unit.when
            else _may_be_optional(document, unit)
        )
        if is_wanted and move.gain.tokens >= SMALLEST:
            yield _item(project, document, unit)


def _always_holds(project: Project, path: str, when: str) -> bool:
    """Every run has such a thing, or the project has the file that the condition asks for."""
    asked = _FILE_CONDITION.match(when)
    return bool(resolve_read(project, path, asked[1])) if asked else is_everyday(when)


def _may_be_optional(document: Document, unit: Unit) -> bool:
    """Examples or remedies, unless steps follow under their heading."""
    cues = cues_for(unit.title)
    is_named_so = cues.example_title.search(unit.title) or cues.trouble_title.search(unit.title)
    has_steps = any(cues.step_title.match(one.title) for one in document.headings_in(unit.content))
    return unit.need is Need.MATERIAL and unit.head > 0 and bool(is_named_so) and not has_steps


def _item(project: Project, document: Document, unit: Unit) -> Item:
    path, make = document.path, partial(extract_as_chosen, project, document.path, unit)
    saved = document.body_tokens - make(Choice() if unit.when else _SAMPLE_CONDITION, ()).after(document).body_tokens
    what = f"the steps for “{shorten(unit.when, 60)}”" if unit.when else f"“{shorten(unit.title, 50)}”"
    return Item(
        "extract",
        path,
        document.line_of(unit.span.start),
        f"Extract {what}",
        document.slice(unit.span),
        make,
        per_run=saved,
        decision=_decision(document, unit) or _decision_on_the_file(project, path, saved),
        proposal=Choice(when=unit.when),
        spans=((path, unit.span),),
    )


def _decision(document: Document, unit: Unit) -> str:
    if not unit.when:
        return "Say when it is needed."
    if unit.stated is Stated.GATE or unit.when.endswith("exists"):
        is_settled = _FILE_CONDITION.fullmatch(unit.when) and not _STANDS_FOR_A_PATH.search(unit.when)
        if not is_settled or unit.stated is Stated.GATE:
            return "" if is_settled else "Check that many runs go without it."
    if unit.stated is Stated.OPTION:
        return "Check that the agent can choose this option without its text."
    if unit.stated is not Stated.TITLE or not _picks_some_runs(unit.when) or _may_run_on(document, unit):
        return "Check that the condition covers all of it."
    if _FIRM_RULE.search(document.slice(unit.content)):
        return "Check that its rules hold only under the condition."
    if starts_by_deciding(unit.when, document.slice(unit.content)) or _restates_its_condition(document, unit):
        return "Check that the condition can be judged without this text."
    return "Check that the rest of the text does not need it." if _is_needed_elsewhere(document, unit) else ""


def _decision_on_the_file(project: Project, path: str, saved: int) -> str:
    if saved < _WORTH_A_FILE:
        return "Check that it is worth a file."
    if (role := role_of(project, path)) and not role.agent and role.kind is not Kind.SKILL:
        return "Check that the program which runs this command can read the new file."
    folder = "/".join(path.split("/")[:2])
    if kind_of(project, path) is Kind.SKILL or not folder.startswith("."):
        return ""
    installers = (one for one in all_files(project) if "/" not in one and one.endswith(_INSTALLERS))
    copier = next((one for one in installers if folder in (project.text(one) or "")), None)
    return f"Check that {copier} needs no entry for the new file." if copier else ""


def _picks_some_runs(when: str) -> bool:
    """As opposed to "when writing tests", which may be all that the command does, or "if so", which says too little."""
    is_a_case = when.startswith("If ") or (
        when.startswith("When ") and cues_for(when).rare_case.search(when) and not _AT_THE_END.search(when)
    )
    says_too_little = len(when.split()) <= 2 or _LEANS_ON_ITS_PLACE.search(when)
    return bool(is_a_case) and not says_too_little and not (_USUAL_INPUT.search(when) and "--" not in when)


def _restates_its_condition(document: Document, unit: Unit) -> bool:
    """A title may be shorthand for the real condition, which the text opens with or says when to skip."""
    text = document.slice(unit.content if unit.head else unit.span).strip()
    opening = (text if unit.head else text.partition("\n")[2].strip()).partition("\n\n")[0]
    return bool(
        cues_for(text).skips_step.search(text)
        or _JUMP.search(text)
        or (not ITEM.match(opening) and _CASE.search(opening))
    )


def _may_run_on(document: Document, unit: Unit) -> bool:
    """Whether later paragraphs may have left the case behind: nothing in Markdown closes a section."""
    inner = (one for block in document.blocks if block.span.overlaps(unit.content) for one in block.walk())
    opening = unit.content.end - len(document.slice(unit.content).lstrip("\n"))
    spans = (one.span for one in inner if one.kind == "Paragraph" and opening < one.span.start < unit.content.end)
    later = [plain(text) for text in map(document.slice, spans) if not ITEM.match(text) and not text.startswith(" ")]
    cues = cues_for(document.slice(unit.content))
    numbers = [0, *map(int, _NUMBERED.findall(document.slice(unit.content).partition("\n")[2]))]
    resumes_a_list = any(number > last + 1 for last, number in pairwise(numbers))
    below = document.body[unit.span.end :]
    following = plain(below.lstrip("\n").partition("\n")[0]) if not unit.head else ""
    goes_on_below = not below.lstrip().startswith("#") and _ALSO.match(following)
    return (
        resumes_a_list
        or bool(goes_on_below)
        or any(cues.goes_on.match(text) or cues.condition.match(text) for text in later)
    )


def _is_needed_elsewhere(document: Document, unit: Unit) -> bool:
    """Whether the remaining text names one of its headings or variables, or either points to what stands near it."""
    moved, after = document.slice(unit.content), document.body[unit.span.end :]
    rest = document.body[: unit.span.start] + after
    titles = [plain(one.title) for one in document.outline.headings if unit.content.holds(one.start)]
    names = [*titles, *(spelling for name in _DEFINED.findall(moved) for spelling in (f"${name}", f"${{{name}"))]
    is_pointed_to = "above" in after.lstrip("\n").partition("\n#")[0][:600]
    return is_pointed_to or any(name in rest for name in names) or bool(_POINTS_AROUND.search(moved))
