"""The list, and the one change that some of its items come to."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence

from token_budget.agents.profile import INVOKED, Kind
from token_budget.document.spans import Cover
from token_budget.edits.extract.choice import Choice
from token_budget.edits.extract.places import MOVABLE
from token_budget.edits.optimize.always_on import import_items, listing_items, memory_items
from token_budget.edits.optimize.branches import branch_items
from token_budget.edits.optimize.copies import with_copies_in_step
from token_budget.edits.optimize.item import Item
from token_budget.edits.optimize.repeats import guard_items, share_items
from token_budget.errors import Refusal, UserError
from token_budget.files.change import Change
from token_budget.model.instruction_files import instruction_files
from token_budget.model.memory import always_on_files
from token_budget.model.work import scopes_of
from token_budget.project.places import is_for_people
from token_budget.project.project import Project
from token_budget.project.roles import kind_of

_MANY_COPIES = 3


def items_in(project: Project, path: str) -> Iterator[Item]:
    """Those that one file has by itself."""
    kind = kind_of(project, path)
    if kind not in MOVABLE or project.document(path) is None or is_for_people(path):
        return
    if kind in INVOKED:
        yield from (*branch_items(project, path), *share_items(project, path))
    elif path in always_on_files(project) or (kind is Kind.RULE and scopes_of(project, path)):
        yield from memory_items(project, path)


def every_item(project: Project, progress: Callable[[Sequence[str]], Iterable[str]]) -> list[Item]:
    found = [item for path in progress(instruction_files(project)) for item in items_in(project, path)]
    return with_copies_in_step(
        project, [*found, *guard_items(project), *listing_items(project), *import_items(project)]
    )


def ranked(items: Iterable[Item]) -> list[Item]:
    """The recommended ones first, and then by tokens saved. Of two that overlap, only the one in front is listed.

    A saving for certain work counts by its average. With no history to give one, it comes after the others.
    """
    kept: dict[str, Item] = {}
    taken = defaultdict[str, Cover](Cover)
    for item in sorted(items, key=lambda item: (bool(item.decision), *_rank(item))):
        saves = item.per_turn + item.per_run + max(item.scoped, 0) > 0
        is_listed = item.is_listed and saves and not any(taken[path].overlaps(span) for path, span in item.spans)
        while item.id in kept:  # the same text twice in one file
            item = item._replace(text=item.text + "\0")
        kept[item.id] = item._replace(is_listed=is_listed)
        for path, span in item.spans if is_listed else ():
            taken[path].add(span)
    return sorted(kept.values(), key=_rank)


def _rank(item: Item) -> tuple[bool, bool, int, int, str, int]:
    is_first = item.is_recommended and item.clears_error
    return not is_first, not item.is_recommended, -item.saving, -item.scoped, item.path, item.line


def one_for_all_copies(items: list[Item]) -> list[Item]:
    """The same extraction from many files is listed once. Each file's own item can still be named."""
    alike = defaultdict[tuple[str, str], list[Item]](list)
    for item in items:
        if item.is_listed and item.kind == "extract":
            alike[item.text, item.decision].append(item)
    groups = [group for group in alike.values() if len(group) >= _MANY_COPIES]
    grouped = {item.id for group in groups for item in group}
    singly = (item._replace(is_listed=False) if item.id in grouped else item for item in items)
    return sorted([*singly, *map(_as_one, groups)], key=_rank)


def _as_one(group: list[Item]) -> Item:
    def make(choice: Choice, taken: Collection[str]) -> Change:
        change = Change()
        for item in group:
            change.merge(item.make(choice, {*taken, *change.destinations}))
        return change

    first, paths = group[0], tuple(item.path for item in group)
    return first._replace(
        title=f"{first.title}, in {len(group):,} files",
        text="\0".join((first.text, *paths)),
        make=make,
        copies=paths[1:],
        spans=tuple(span for item in group for span in item.spans),
    )


def carry_out(items: Sequence[Item], choices: Mapping[str, Choice]) -> Change:
    change = Change()
    for item in sorted(items, key=lambda item: (item.path, item.line)):
        choice = choices.get(item.id, item.proposal or Choice())
        if item.proposal and not (choice.when or choice.paths):
            raise Refusal(
                f"{item.id} ({item.path}:{item.line}) saves nothing without a condition or paths. Give it one in a"
                " plan, with --plan FILE. Nothing was changed."
            )
        try:
            change.merge(item.make(choice, change.destinations))
        except UserError as error:
            raise type(error)(f"{item.id}: {error}") from None
    return _without_edits_to_moved_text(change)


def _without_edits_to_moved_text(change: Change) -> Change:
    """A guard may reach back to a read in text that another item moves."""
    for document, edits in change.edits.items():
        change.edits[document] = [
            one
            for one in edits
            if not any(o.start < one.start <= o.end and o != one and one.start == one.end for o in edits)
        ]
    return change
