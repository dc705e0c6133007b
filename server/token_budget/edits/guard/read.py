"""Guarding one read. No word of the user's is removed."""

import re
from itertools import pairwise

from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.cues import cues_for
from token_budget.document.document import Document
from token_budget.document.prose import PARENTHESES
from token_budget.document.reads import Form
from token_budget.document.text import Edit, Span, line_around
from token_budget.files.change import Change
from token_budget.model.repeated_reads import repeated_reads_in
from token_budget.model.steps import Located, Site, located_steps, steps
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import kind_of

_INSTEAD_OF_ATTACHING = "`{}` (read this file unless it is already in context and unchanged)"
_IN_SHELL = "  # skip {} if it is already in context and unchanged"
_CLOSERS = re.compile(r"(?:#[\w-]+)?(?:[`*\"\]}]|'(?!s\b))*")  # what follows the path in **`a.md#part`**
_LINK_END = re.compile(r"(?:#[\w-]+)?\)\**")  # and in [text](a.md#part)
_REST_OF_PHRASE = re.compile(  # "'s principles", " file in full"
    r"(?:['’]s| (?:file|document|doc|guide|template)s?| \w+ly| in full| first)\b(?:[^,.;:()—]|\.(?=\w))*?"
    r"(?=\s*(?:[,;:(—]|\.(?!\w)|$| (?:and|to|for|then|before) ))"
)
_SHORT_ASIDE = re.compile(r" \([^()`]{1,80}\)")  # " (if it exists)", which the guard joins
_JOINT = re.compile(r"[`*]*,? (?:and )?[`*@]*")  # "`, `" or " and @", between two paths
_END_OF_SENTENCE = re.compile(r"[.;:](?=\W*(?:\s|$))|\s*$")
_ONLY_CAT = re.compile(r"!(?:`cat +\"?[^\s`\"]+\"?`|\{cat +[^\s{}]+\})")  # !`cat a.md` or !{cat a.md}


def guard_edit(project: Project, site: Site) -> Edit | None:
    """None for a read that words cannot guard, such as one inside a longer shell injection."""
    document, located = project.require(site.path), located_steps(project, site.path)
    span, step = located[site.step]
    line = line_around(document.body, span.start)
    if step.sent_by:
        return _instead_of_attaching(document, located[site.step], line)
    if step.form is Form.SHELL and document.in_fence(span.start):
        shares_line = any(line.covers(other) and other != span for other, _ in located)
        comment = _IN_SHELL.format(step.written if shares_line else "this file")
        return None if document.slice(line).rstrip().endswith("\\") else document.insert(line.end, comment)
    cues = cues_for("" if document.encoding.is_legacy else document.slice(line))
    together = _repeated_together(project, site, line) if cues.is_english else []
    span, words = (
        (together[-1], cues.phrase("guard_text_for_several")) if together else (span, cues.phrase("guard_text"))
    )
    at = _end_of_later_order(document, span, line) or _end_of_phrase(
        document, _after_markup(document, span, line), line
    )
    aside = _aside_around(document, span, line) or _SHORT_ASIDE.match(document.body, at, line.end)
    if aside and cues.is_english and not together:
        return document.insert(aside.end() - 1, f"; {words.strip(' ()')}")
    return document.insert(at, words)


def _repeated_together(project: Project, site: Site, line: Span) -> list[Span]:
    """The paths of "read A and B", if they are all that the line names and all are repeats. One guard serves them."""
    document, located = project.require(site.path), located_steps(project, site.path)
    repeats = [located[one.site.step] for one in repeated_reads_in(project, site.path)]
    spans = [span for span, step in repeats if line.covers(span) and not step.sent_by]
    is_all = len(spans) == sum(line.covers(path) for path in document.paths) and located[site.step].span in spans
    is_list = all(_JOINT.fullmatch(document.body, one.end, other.start) for one, other in pairwise(spans))
    return spans if len(spans) > 1 and is_all and is_list else []


def _end_of_later_order(document: Document, path: Span, line: Span) -> int | None:
    """In "The rules are in X. Read that file first.", the order comes after the path, and is what to guard."""
    body, cues = document.body, cues_for(document.slice(line))
    order = cues.read_after.search(body, path.end, line.end) if cues.is_english else None
    if not order or cues.read.search(body, line.start, path.start):
        return None
    end = _END_OF_SENTENCE.search(body, order.end(), line.end)
    return end.start() if end and not _names_a_file(document, path.end, end.start()) else None


def _aside_around(document: Document, path: Span, line: Span) -> re.Match[str] | None:
    """The brackets in "the rules (X or the like)", which a guard joins."""
    asides = PARENTHESES.finditer(document.body, line.start, line.end)
    aside = next((one for one in asides if one.start() < path.start < one.end()), None)
    if aside is None or document.body.endswith("]", 0, aside.start()):
        return None
    is_alone = not _names_a_file(document, aside.start(), path.start) and not _names_a_file(
        document, path.end, aside.end()
    )
    return aside if is_alone else None


def _names_a_file(document: Document, start: int, end: int) -> bool:
    return any(start <= path.start < end for path in document.paths)


def _end_of_phrase(document: Document, at: int, line: Span) -> int:
    """After "X's principles" or "the X file in full", unless another file is named before the clause ends."""
    rest = _REST_OF_PHRASE.match(document.body, at, line.end)
    return rest.end() if rest and not _names_a_file(document, at, rest.end()) else at


def _instead_of_attaching(document: Document, located: Located, line: Span) -> Edit | None:
    """A program cannot skip a file, so the model is told to read it."""
    span, step = located
    words = _INSTEAD_OF_ATTACHING.format(step.written)
    if step.form is Form.SHELL:
        injections = (Span(*found.span()) for found in _ONLY_CAT.finditer(document.body, line.start, line.end))
        return next((document.replace(whole, words) for whole in injections if whole.covers(span)), None)
    in_code = document.in_fence(span.start) or document.body.count("`", line.start, span.start) % 2
    return None if in_code else document.replace(span, words)


def _after_markup(document: Document, span: Span, line: Span) -> int:
    body = document.body
    if body.count("`", line.start, span.start) % 2 and (close := body.find("`", span.end, line.end)) >= 0:
        span = Span(span.start, close)
    closers = (body.endswith("](", 0, span.start) and _LINK_END.match(body, span.end)) or _CLOSERS.match(body, span.end)
    return closers.end() if closers else span.end


def guard(project: Project, site: Site) -> Change:
    """Guard a read wherever it is ordered, and the earlier reads of its chain in commands, since those are re-run."""
    change = Change()
    again = (at for one in repeated_reads_in(project, site.path) if one.site == site for at in one.restated_at)
    for one in dict.fromkeys([*chain_of(project, site), *again]):
        if (one == site or _wants_guard(project, one, site.path)) and (edit := guard_edit(project, one)):
            change.edit(project.require(one.path), edit)
    return change


def chain_of(project: Project, site: Site) -> list[Site]:
    """A repeated read, and the reads before it, latest first."""
    chain = [site]
    while (earlier := _earlier_read(project, chain[-1])) and earlier not in chain:
        chain.append(earlier)
    return chain


def _earlier_read(project: Project, site: Site) -> Site | None:
    repeats = (one for one in repeated_reads_in(project, site.path) if one.site == site and not one.always_on_for)
    return next((one.earlier for one in repeats if one.earlier.step >= 0), None)


def _wants_guard(project: Project, site: Site, named: str) -> bool:
    step = steps(project, site.path)[site.step]
    if step.sent_by or step.guarded or step.deliberate or kind_of(project, site.path) not in (*INVOKED, Kind.REFERENCE):
        return False
    return site.path == named or not is_generated(project, site.path)
