"""The answer of `verify`, folded so that a reviewer can read it: by the old section, and the worst first."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from token_budget.agents import profiles
from token_budget.api.requests import Detail
from token_budget.api.verify import Counts, Item, Verified
from token_budget.model.reach import Reach
from token_budget.verify.account import Fate
from token_budget.wording import cap, counted, shorten

LIMIT = 25
NOTHING = "Every statement stands where it did, and reaches the same agents."
CAVEAT = "A rewording has the old code, paths, flags, numbers and negations. It may still mean something else."
_IN_THE_WAY = re.compile(
    r"(?P<code>`[^`]*`)|\[(?P<text>[^\[\]]+)\]\([^()\s]*\)|(?<![\w/*])\*\*(?![/*])|(?<=[^\s/*])\*\*"
)
_OF_A_DELETED_FILE = 3  # statements that are shown


class Group(NamedTuple):
    """The statements of one section, or of a file that has one fate as a whole."""

    path: str
    line: int
    title: str
    note: str
    shown: list[Item]


class Part(NamedTuple):
    title: str
    groups: list[Group]
    hint: str | None
    is_loss: bool = False


def readable(text: str, width: int) -> str:
    """A statement without the bold marks and the targets of its links, which a reader would have to look past."""
    return shorten(_IN_THE_WAY.sub(lambda found: found["code"] or found["text"] or "", text), width)


def summary(counts: Counts) -> str:
    """As in "2 unreachable, 3 gone, 40 reworded"; empty if nothing is listed."""
    figures = [(counts["unreachable"], "unreachable"), (counts["gone"], "gone"), (counts["weakened"], "weakened")]
    figures += [(counts["reworded"], "reworded"), (counts["kept"], "kept in another place or reach")]
    dead = [counted(counts["dead_pointers"], "dead pointer")] if counts["dead_pointers"] else []
    return ", ".join([*(f"{number:,} {what}" for number, what in figures if number), *dead])


def parts(answer: Verified, limit: int | None, detail: Detail) -> list[Part]:
    """A summary has only what is lost. In full, inventories and examples are shown one by one too."""
    full = detail == "full"
    limit, whole = LIMIT if limit is None else limit, set(answer["whole_files"])
    fewer = limit if full else (limit + 1) // 2
    unreachable = [item for item in answer["items"] if item["unreachable"]]
    others = [item for item in answer["items"] if not item["unreachable"]]
    lost = [item for item in others if item["fate"].is_lost]
    reworded = [item for item in others if item["fate"] is Fate.REWORDED]
    kept = [item for item in others if item["fate"] is Fate.KEPT]
    moved = [item for item in kept if full or not _only_gains(item)]
    gained = (
        f"{counted(len(kept) - len(moved), 'statement')} that some agent did not get before. --detail full lists them."
    )
    deleted = whole - {item["path"] for item in answer["items"] if (to := item["to"]) and to["path"] == item["path"]}
    found = [
        _by_section("Unreachable: the words exist, but an agent has no way to them", unreachable, whole, fewer),
        _one_by_one("Weakened or gone", lost, deleted, limit, full=full),
        _one_by_one("Reworded, the least alike first", reworded, deleted, fewer, full=full),
        _by_section("Kept word for word, in another place or with another reach", moved, whole, limit),
        Part("Newly within reach", [], gained if moved != kept else None),
    ]
    found = [part._replace(is_loss=True) for part in found[:2]] + found[2:] * (detail != "summary")
    return [part for part in found if part.groups or part.hint]


def _only_gains(item: Item) -> bool:
    """It stands where it did, and has come within some agent's reach."""
    changes = (one for one in item["reach"].values() if one["before"] is not one["after"])
    return _destination(item) == item["path"] and all(one["before"] is Reach.NONE for one in changes)


def _was_sent(item: Item) -> bool:
    """Whether an agent that has lost it had it from its program, and not by a pointer."""
    return any(one["after"] is Reach.NONE and one["before"].rank < Reach.POINTER.rank for one in item["reach"].values())


def _grouped(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[list[Item]]:
    groups: dict[Hashable, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return list(groups.values())


def _group(items: list[Item], note: str, shown: list[Item]) -> Group:
    first = items[0]
    is_one_section = all(item["section_line"] == first["section_line"] for item in items)
    line, title = (first["section_line"], first["section"]) if is_one_section else (0, "")
    return Group(first["path"], line, title, note, sorted(shown, key=lambda item: item["line"]))


def _by_section(title: str, items: list[Item], whole: set[str], limit: int) -> Part:
    """A line for each section that has moved, and for each file that has moved or changed its reach as a whole.

    Too many sections are folded further, to a line for each file that they went to.
    """
    by_file = _grouped(items, lambda item: item["path"])
    as_one = {own[0]["path"] for own in by_file if own[0]["path"] in whole and len(set(map(_destination, own))) == 1}

    def place(item: Item) -> Hashable:
        is_of_the_file = item["path"] in as_one or _destination(item) == item["path"]
        was_behind_a_pointer = item["unreachable"] and not _was_sent(item)
        return item["path"], 0 if is_of_the_file or was_behind_a_pointer else item["section_line"]

    groups = _grouped(items, place)
    if len(groups) > limit and not items[0]["unreachable"]:
        groups = _grouped(items, lambda item: (item["path"], _destination(item)))
    shown = cap(groups, limit, noun="places", rest=f"Use --detail full --limit {len(items)} for all.")
    return Part(title, [_group(own, _where_to(own), _worth_quoting(own)) for own in shown.items], shown.hint)


def _worth_quoting(items: list[Item]) -> list[Item]:
    """A statement or two that an agent was sent, and has lost."""
    return items if len(items) <= 2 and _was_sent(items[0]) else []


def _destination(item: Item) -> str:
    return item["to"]["path"] if item["to"] else ""


def _where_to(items: list[Item]) -> str:
    (path, _), *others = Counter(map(_destination, items)).most_common()
    where = "" if path == items[0]["path"] else f" now {'only ' * items[0]['unreachable']}in {path}"
    where += f" and {counted(len(others), 'other file')}" if others and where else ""
    change = reach_change(next(item for item in items if _destination(item) == path))
    sections = len({item["section_line"] for item in items})
    where = f" of {sections} sections{where}" if sections > 1 and where else where
    return f"{counted(len(items), 'statement')}{where}" + (f"; {change}" if change else "")


def reach_change(item: Item) -> str:
    """As in "always → pointer", with the agents' names unless it holds for all who had or have it."""
    agents: dict[tuple[Reach, Reach], list[str]] = {}
    for agent, reach in item["reach"].items():
        if (pair := (reach["before"], reach["after"])) != (Reach.NONE, Reach.NONE):
            agents.setdefault(pair, []).append(profiles()[agent].name if agent in profiles() else "its agent")
    needs_names = len(agents) > 1 or item["unreachable"]
    changes = sorted((pair for pair in agents if pair[0] is not pair[1]), key=lambda pair: -pair[1].rank)
    words = "; ".join(f"{was} → {now}" + f" for {', '.join(agents[was, now])}" * needs_names for was, now in changes)
    return words + ", because git ignores that file" * (item["unreachable"] and item["leaves_git"])


def _one_by_one(title: str, items: list[Item], deleted: set[str], limit: int, *, full: bool) -> Part:
    """The first rules and commands under their sections. Then a line for some sections that lost others."""
    groups = _grouped(items, lambda item: (item["path"], 0 if item["path"] in deleted else item["section_line"]))
    major = (own[: _OF_A_DELETED_FILE if own[0]["path"] in deleted else None] for own in groups)
    worth_a_line = {id(item) for own in major for item in own if not item["sort"].is_minor}
    candidates = [id(item) for item in items if full or len(items) <= limit or id(item) in worth_a_line]
    chosen = set(candidates[:limit])
    found = [_group(own, _tally(own), [item for item in own if id(item) in chosen]) for own in groups]
    folded = [group for group in found if not group.shown and items[0]["fate"] is not Fate.REWORDED]
    hint = f"Showing {len(chosen):,} of {len(items):,} statements. Use --detail full --limit {len(items)} for all."
    listed = [group for group in found if group.shown] + folded[: limit // 2]
    return Part(title, listed, hint if len(chosen) < len(items) else None)


def _tally(items: list[Item]) -> str:
    fates = ", ".join(f"{number:,} {fate}" for fate, number in Counter(item["fate"] for item in items).items())
    sorts = {item["sort"] for item in items}
    return fates + (f" ({', '.join(sorted(sorts))})" if all(sort.is_minor for sort in sorts) else "")
