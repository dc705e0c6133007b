"""Text that is sent on every turn, and that only some work needs."""

import re
from collections.abc import Iterator
from functools import partial

from token_budget.agents import profile
from token_budget.document.document import Document, Section
from token_budget.edits.extract.choice import Choice, extract_as_chosen
from token_budget.edits.extract.evidence import FOR_A_MAP, folder_of, is_for_all_work, maps_in, with_its_occasion
from token_budget.edits.extract.links import lost_names
from token_budget.edits.extract.move import why_not
from token_budget.edits.extract.obstacles import STANDING_RULE, pins, standing_rules
from token_budget.edits.extract.occasions import is_rare, occasion_in
from token_budget.edits.extract.parts import Unit, section_unit
from token_budget.edits.extract.places import reference_pattern
from token_budget.edits.import_once import can_send_once, send_once
from token_budget.edits.make_loaded import add_front_matter
from token_budget.edits.optimize.item import WORTH_A_FILE, Item
from token_budget.errors import UserError
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session, configured
from token_budget.model.instruction_files import instruction_files
from token_budget.model.listing import listing
from token_budget.model.memory import always_on_files
from token_budget.model.reach import named_files
from token_budget.model.scoped import Scope
from token_budget.model.sent_twice import SecondCopy, second_copies
from token_budget.model.steps import named_commands, steps
from token_budget.model.work import scopes_of
from token_budget.project.detection import agents_in_use
from token_budget.project.project import Project
from token_budget.reading.step import Verb
from token_budget.tokens import o200k
from token_budget.wording import shorten

_SMALLEST_SECTION, _SMALLEST_ENTRY = 150, 40  # tokens
_SAMPLE_CONDITION = Choice(when="If it is needed for the task", force=True)  # only to put a figure on a pointer
_WHOLE = 0.8  # of a scoped file. It comes only with its work already, so moving that much of it gains nothing.
_PUBLISHED = re.compile(r"(?:^|/)_?(?:static|public|assets)/")  # a site's files, which people download whole
_HIDING_KEY = "disable-model-invocation"


def memory_items(project: Project, path: str) -> Iterator[Item]:
    """For each section, subsection and map. The figures come from the file alone, and `measure` makes them exact."""
    document = project.require(path)
    sections = (one for one in document.sections if document.tokens_in(one.span) >= _SMALLEST_SECTION)
    units = [
        with_its_occasion(document, section_unit(document, one)) for one in sections if not _is_most_of(document, one)
    ]
    for unit in (*units, *(one for one in maps_in(document) if document.tokens_in(one.span) >= WORTH_A_FILE)):
        if not why_not(project, path, unit, force=True):
            try:
                yield _move(project, document, unit)
            except UserError:
                continue


def _is_most_of(document: Document, section: Section) -> bool:
    """Such a section gives way to its subsections."""
    return document.own_text(section) != section.span and 2 * (section.span.end - section.span.start) > len(
        document.body
    )


def _move(project: Project, document: Document, unit: Unit) -> Item:
    path, scopes = document.path, scopes_of(project, document.path)
    folder = "" if scopes or unit.when else folder_of(project, document, unit)
    proposal = Choice(to="rule", paths=(f"{folder}/**",)) if folder else Choice(when=unit.when)
    make, reason = partial(extract_as_chosen, project, path, unit), why_not(project, path, unit)
    change = make(proposal._replace(force=True) if folder or unit.when else _SAMPLE_CONDITION, ())
    saved, size = document.tokens_saved_by(change.edits[document]), document.tokens_in(unit.span)
    question = f"Check that only work on {folder}/ needs it" if folder else "Say which work needs it"
    question = "Check that its condition covers all of it" if unit.when else question
    is_whole = bool(scopes) and size >= _WHOLE * document.body_tokens
    is_misled = lost_names(project, path, unit.span, reference_pattern(project, path))
    return Item(
        "move",
        path,
        document.line_of(unit.span.start),
        f"Load “{shorten(unit.title, 50)}” only when it is needed",
        document.slice(unit.span),
        make,
        per_turn=0 if scopes else saved,
        decision=f"{question}; {reason}." if reason else f"{question}.",
        evidence=_evidence(project, document, unit, folder),
        proposal=proposal,
        needs_force=bool(reason),
        rules=tuple(standing_rules(project, path, unit.span)),
        spans=((path, unit.span),),
        trial=change if folder or unit.when else Change().edit(document, *change.edits[document]),
        scoped=saved if scopes else -size * bool(folder),
        scopes=(Scope(globs=proposal.paths),) if folder else scopes,
        is_listed=not (is_whole or is_misled or is_for_all_work(document, unit) or _PUBLISHED.search(path)),
    )


def _evidence(project: Project, document: Document, unit: Unit, folder: str) -> str:
    """Standing rules may go along with their occasion. Anything else that ought to stay speaks against the move."""
    if any(pin.what != STANDING_RULE for pin in pins(project, document.path).overlapping(unit.span)):
        return ""
    if folder:
        return f"It says that it is about {folder}/."
    if unit.when == FOR_A_MAP:
        return "It is a list of files, and holds no rule."
    is_named = occasion_in(unit.title) or is_rare(unit.when)
    return f"It names its own occasion: “{shorten(unit.when, 80)}”." if is_named else ""


def import_items(project: Project) -> Iterator[Item]:
    """An import that brings one agent a file which it has already."""
    for copy in second_copies(project):
        if not copy.folder and not project.is_excluded(copy.importer) and can_send_once(project, copy):
            document, name = project.require(copy.importer), profile(copy.agent).name
            yield Item(
                "import",
                copy.importer,
                document.line_of(copy.span.start),
                f"Put this import in bold, so that {name} is sent {copy.first.path} once",
                document.slice(copy.span),
                partial(_send_once, project, copy),
                per_turn=copy.tokens,
                decision=f"Check that you use {name}.",
                evidence=f"{name} gets that file twice now. The other agents get the same text as before.",
                spans=((copy.importer, copy.span),),
            )


def _send_once(project: Project, copy: SecondCopy, *_: object) -> Change:
    return send_once(project, [copy])


def listing_items(project: Project, smallest: int = _SMALLEST_ENTRY) -> Iterator[Item]:
    """A skill that only people start need not be in the listing. One that a command calls, or memory names, must."""
    needed = {
        step.target for path in instruction_files(project) for step in steps(project, path) if step.verb is Verb.CALL
    }
    for path in filter(project.document, always_on_files(project)):
        needed.update(target for _, target in named_files(project, path))
        needed.update(step.target for _, step in named_commands(project, path))
    for agent in agents_in_use(project):
        for entry in listing(project, Session(agent)).budgeted:
            path, key = entry.role.path, configured(project, agent).listed(entry.role.kind).hidden_by
            document, tokens = project.require(path), o200k.count(entry.text)
            is_free = path not in needed and key not in document.fields and "user-invocable" not in document.fields
            if key == _HIDING_KEY and is_free and tokens >= smallest and not project.is_excluded(path):
                needed.add(path)
                yield Item(
                    "hide",
                    path,
                    1,
                    f"Take {entry.name} out of the listing",
                    entry.text,
                    partial(_hide, project, path),
                    per_turn=tokens,
                    decision=f"Check that only people start it, as /{entry.name}.",
                )


def _hide(project: Project, path: str, *_: object) -> Change:
    return add_front_matter(project, path, f"{_HIDING_KEY}: true")
