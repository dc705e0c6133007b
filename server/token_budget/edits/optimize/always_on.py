"""Text that is sent on every turn, and that only some work needs. Which work that is, a person decides."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from token_budget.document.document import Document, Section
from token_budget.edits.extract.choice import Choice, extract_as_chosen
from token_budget.edits.extract.move import why_not
from token_budget.edits.extract.parts import section_unit
from token_budget.edits.make_loaded import add_front_matter
from token_budget.edits.optimize.item import Item
from token_budget.errors import UserError
from token_budget.files.change import Change
from token_budget.model.agent_settings import Session, configured
from token_budget.model.instruction_files import instruction_files
from token_budget.model.listing import listing
from token_budget.model.scoped import Scope
from token_budget.model.steps import steps
from token_budget.model.work import scopes_of
from token_budget.project.detection import agents_in_use
from token_budget.project.project import Project
from token_budget.project.walk import tree
from token_budget.reading.step import Verb
from token_budget.tokens import o200k
from token_budget.wording import shorten

_SMALLEST_SECTION, _SMALLEST_ENTRY = 150, 40  # tokens
_SAMPLE_CONDITION = Choice(when="If it is needed for the task", force=True)  # only to put a figure on a pointer
_TOP_FOLDER = re.compile(r"(?<![\w./-])([\w-]+)/")  # "src" in "src/a.py"
_MENTIONS, _WORDS_PER_MENTION = 3, 60
_WHOLE = 0.8  # of a scoped file. It comes only with its work already, so moving that much of it gains nothing.
_HIDING_KEY = "disable-model-invocation"


def memory_items(project: Project, path: str) -> Iterator[Item]:
    """The figures come from the file alone. `measure` makes them exact."""
    document, scopes = project.require(path), scopes_of(project, path)
    for section in _outermost(document):
        unit = section_unit(document, section)
        if document.tokens_in(unit.span) >= _SMALLEST_SECTION and not why_not(project, path, unit, force=True):
            folder = "" if scopes else _folder_of(project, unit.title, document.slice(unit.span))
            proposal = Choice(to="rule", paths=(f"{folder}/**",)) if folder else Choice(when=unit.when)
            make, reason = partial(extract_as_chosen, project, path, unit), why_not(project, path, unit)
            try:
                change = make(proposal._replace(force=True) if folder or unit.when else _SAMPLE_CONDITION, ())
            except UserError:
                continue
            saved = document.tokens_saved_by(change.edits[document])
            question = f"Check that only work on {folder}/ needs it" if folder else "Say which work needs it"
            yield Item(
                "move",
                path,
                document.line_of(unit.span.start),
                f"Load “{shorten(unit.title, 50)}” only when it is needed",
                document.slice(unit.span),
                make,
                per_turn=0 if scopes else saved,
                decision=f"{question}; {reason}." if reason else f"{question}.",
                proposal=proposal,
                needs_force=bool(reason),
                spans=((path, unit.span),),
                trial=change if folder else Change().edit(document, *change.edits[document]),
                scoped=saved if scopes else -document.tokens_in(unit.span) * bool(folder),
                scopes=(Scope(globs=proposal.paths),) if folder else scopes,
                is_listed=not scopes or document.tokens_in(unit.span) < _WHOLE * document.body_tokens,
            )


def _outermost(document: Document) -> Iterator[Section]:
    """Sections that do not overlap. One that is most of the text gives way to its subsections."""
    covered = 0
    for section, following in zip(document.sections, [*document.sections[1:], None], strict=False):
        has_parts = following is not None and section.span.covers(following.span)
        is_most = has_parts and 2 * (section.span.end - section.span.start) > len(document.body)
        if section.span.start >= covered and not is_most:
            covered = section.span.end
            yield section


def _folder_of(project: Project, title: str, text: str) -> str:
    """The top folder that a section seems to be about: its title names it, or most of its paths lie there."""
    folders = {folder for folder in tree(project).folders if folder and "/" not in folder and folder[0] != "."}
    words = re.findall(r"[\w-]+", title.lower())
    mentions = Counter(folder for folder in _TOP_FOLDER.findall(text) if folder in folders)
    named = [
        folder for word in words for folder in folders if word in (folder.lower(), folder.lower().removesuffix("s"))
    ]
    if named:
        return named[-1]
    folder, count = next(iter(mentions.most_common(1)), ("", 0))
    is_throughout = (
        count >= max(_MENTIONS, len(text.split()) / _WORDS_PER_MENTION) and 4 * count >= 3 * mentions.total()
    )
    return str(folder) if is_throughout else ""


def listing_items(project: Project, smallest: int = _SMALLEST_ENTRY) -> Iterator[Item]:
    """A skill that only people start need not be in the listing. One that a command calls must."""
    called = {
        step.target for path in instruction_files(project) for step in steps(project, path) if step.verb is Verb.CALL
    }
    seen = set[str]()
    for agent in agents_in_use(project):
        for entry in listing(project, Session(agent)).budgeted:
            path, key = entry.role.path, configured(project, agent).listed(entry.role.kind).hidden_by
            document, tokens = project.require(path), o200k.count(entry.text)
            is_free = (
                path not in called | seen and key not in document.fields and "user-invocable" not in document.fields
            )
            if key == _HIDING_KEY and is_free and tokens >= smallest and not project.is_excluded(path):
                seen.add(path)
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
