"""What became of each statement between two states of a project."""

from collections.abc import Generator, Iterable, Iterator
from enum import StrEnum
from typing import NamedTuple

from token_budget.document.statements import Form
from token_budget.model.instruction_files import instruction_files
from token_budget.model.reach import Reach, named_files, prepare
from token_budget.project.project import Project
from token_budget.verify import facts
from token_budget.verify.comparison import Comparison, markdown_of
from token_budget.verify.counterparts import Counterpart
from token_budget.verify.dead_pointers import DeadPointer, dead_names, dead_pointers
from token_budget.verify.search import Search, is_telling
from token_budget.verify.sight import ByAgent, best_of, distance, left_out
from token_budget.verify.texts import Said, Text, text_at

_SURELY_EDITED = 0.75
_MOSTLY = 0.65


class Fate(StrEnum):
    KEPT = "kept"
    REWORDED = "reworded"
    WEAKENED = "weakened"
    GONE = "gone"

    @property
    def is_lost(self) -> bool:
        return self in (Fate.WEAKENED, Fate.GONE)


class Entry(NamedTuple):
    old: Said
    fate: Fate
    before: ByAgent
    after: ByAgent
    to: tuple[Said, ...] = ()
    missing: tuple[str, ...] = ()
    is_edit: bool = False  # the counterpart is this statement alone, with some words changed
    share: float = 1  # of its words that the counterpart has
    leaves_git: bool = False  # the counterpart is in a file that git ignores

    @property
    def is_unreachable(self) -> bool:
        return self.fate is not Fate.GONE and bool(left_out(self.before, self.after))

    @property
    def is_news(self) -> bool:
        return self.fate is not Fate.KEPT or self.to[0].path != self.old.path or self.before != self.after


class Account(NamedTuple):
    entries: list[Entry]  # those that are news, in the order of their files
    whole_files: list[str]  # of which every statement is news
    dead_pointers: list[DeadPointer]


def account(before: Project, after: Project, only: str | None = None) -> Account:
    return finished(accounting(before, after, only))


def finished(work: Generator[None, None, Account]) -> Account:
    while True:
        try:
            next(work)
        except StopIteration as done:
            result: Account = done.value
            return result


def accounting(before: Project, after: Project, only: str | None = None) -> Generator[None, None, Account]:
    """For all instruction files, or `only` one. It yields between small steps, so that a server can pause it."""
    yield from prepare(after)
    yield from prepare(before)
    comparison = Comparison(before, after)
    yield from comparison.find_changed_files()
    entries: dict[Said, Entry | None] = {}
    for path in instruction_files(before):
        if only in (None, path) and comparison.may_differ(path):
            for old in _accounted(text_at(before, path)):
                entries[old] = _in_its_place(comparison, old)
                yield
    search, wanted = Search(comparison), [old for old, entry in entries.items() if entry is None]
    yield from search.gather(wanted) if wanted else ()
    for old in wanted:
        entries[old] = _elsewhere(comparison, search, old)
        yield
    news = [_with_its_cause(comparison, entry) for entry in entries.values() if entry and entry.is_news]
    partly = {old.path for old, entry in entries.items() if entry and not entry.is_news}
    whole = [path for path in dict.fromkeys(entry.old.path for entry in news) if path not in partly]
    return Account(news, whole, _dead_pointers(comparison, only))


def _with_its_cause(comparison: Comparison, entry: Entry) -> Entry:
    return entry._replace(leaves_git=comparison.leaves_git(entry.old, entry.to[0])) if entry.to else entry


def _accounted(text: Text | None) -> Iterator[Said]:
    """A heading only names what follows, unless it forbids something."""
    for said in text or ():
        if said.statement.form is not Form.HEADING or facts.is_negative(said.statement.text):
            yield said


def _in_its_place(comparison: Comparison, old: Said) -> Entry | None:
    """For a statement that stands under its heading as often as it did, and is no harder to get to. Most do."""
    text = comparison.text_now(old.path)
    new = text and text.by_spot.get(old.text.spots[old.number])
    entry = _kept(comparison, old, [new] if new else [])
    return entry if entry and entry.fate is Fate.KEPT and not distance(entry.before, entry.after) else None


def _kept(comparison: Comparison, old: Said, copies: Iterable[Said]) -> Entry | None:
    before, reaches = comparison.reach_before(old), {new: comparison.reach_of(new, old) for new in copies}
    if not reaches:
        return None

    def demerit(new: Said) -> tuple[object, ...]:
        stays = new.path == old.path and not left_out(before, reaches[new])
        return bool(links[new]), distance(before, reaches[new]), not stays, not comparison.is_new(new)

    links = {new: _changed_links(comparison, old, new) for new in reaches}
    best = min(reaches, key=demerit)
    is_as_it_was = best.path == old.path and not distance(before, reaches[best])
    after = reaches[best] if is_as_it_was else best_of(reaches.values(), before)
    fate = Fate.WEAKENED if links[best] else Fate.KEPT
    return Entry(old, fate, before, after, (best,), links[best], is_edit=fate is Fate.WEAKENED)


def _changed_links(comparison: Comparison, old: Said, new: Said) -> tuple[str, ...]:
    """A link that follows its file to a new name is adjusted, and not changed."""
    if new.statement.text == old.statement.text or new.key != old.key:
        return ()
    named = (target for span, target in named_files(comparison.before, old.path) if old.statement.span.covers(span))
    renamed = [f"/{target}" for target in named if not comparison.after.real(target)]
    links = facts.changed_links(old, [new])
    return tuple(link for link in links if not any(target.endswith(f"/{link}") for target in renamed))


def _elsewhere(comparison: Comparison, search: Search, old: Said) -> Entry:
    """The same words win where they were put for the agents. An old copy yields to a rewording in better reach."""
    kept, before = _kept(comparison, old, search.copies(old)), comparison.reach_before(old)
    was_moved = kept is not None and comparison.is_new(kept.to[0])
    if kept and kept.is_unreachable and not was_moved and kept.to[0].path != old.path and not is_telling(old):
        kept = None
    if kept and (was_moved or old.path not in comparison.changed) and not kept.is_unreachable:
        return kept
    other = _reworded(comparison, search, old) if old.path in comparison.changed else None
    if kept is None or other is None:
        return kept or other or Entry(old, Fate.GONE, before, best_of((), before))
    is_closer = distance(before, other.after) < distance(before, kept.after)
    if was_moved or not other.is_edit:
        says_the_same = other.fate is Fate.REWORDED and other.share >= _MOSTLY
        says_the_same &= not was_moved or comparison.is_new(other.to[0])
        return other if kept.is_unreachable and is_closer and says_the_same else kept
    return other if is_closer or (other.missing and other.to[0].path == old.path) else kept


def _reworded(comparison: Comparison, search: Search, old: Said) -> Entry | None:
    before, found = comparison.reach_before(old), []
    for one in search.pool.counterparts(old):
        fate, reach = Fate.WEAKENED if one.missing else Fate.REWORDED, comparison.reach_of(one.parts[0], old)
        entry = Entry(old, fate, before, reach, one.parts, tuple(one.missing), one.is_edit, one.share)
        if one.parts[0].key != old.key and (_serves_someone(entry) or one.likeness >= _SURELY_EDITED):
            found.append((_merit(entry, one), entry))
    if not found:
        return None
    best = max(found, key=lambda pair: pair[0])[1]
    return best._replace(after=best_of((one.after for _, one in found if one.to[0].key == best.to[0].key), before))


def _serves_someone(entry: Entry) -> bool:
    had = [agent for agent, reach in entry.before.items() if reach is not Reach.NONE]
    return len(left_out(entry.before, entry.after)) < len(had) if had else entry.to[0].path == entry.old.path


def _merit(entry: Entry, found: Counterpart) -> float:
    """An edit of the statement itself comes first, then much of its wording, its facts, and a short way to it."""
    agents = sum(reach is not Reach.NONE for reach in entry.before.values()) or 1
    way = distance(entry.before, entry.after) / agents / len(Reach)
    is_in_place = found.is_edit and found.parts[0].path == entry.old.path
    return found.share + found.likeness * (1 + is_in_place) / 2 + (not found.missing) / 4 - way / 3


def _dead_pointers(comparison: Comparison, only: str | None) -> list[DeadPointer]:
    """In the files that changed, and in those that named a file which is gone."""
    before, after, changed = comparison.before, comparison.after, comparison.changed
    gone = {path for path in markdown_of(before) if not after.real(path)}

    def names_what_is_gone(path: str) -> bool:
        return bool(gone) and any(target in gone for _, target in named_files(before, path))

    own = (path for path in instruction_files(after) if only in (None, path))
    paths = [path for path in own if path in changed or names_what_is_gone(path)]
    known = dead_names(before, [*paths, *(path for path in instruction_files(before) if path in changed)])
    return list(dead_pointers(after, paths, known))
