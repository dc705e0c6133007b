"""The answer of `verify`, folded so that a reviewer can read it: by the old section, and the worst first."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple

from token_budget.agents import profiles
from token_budget.api.requests import Detail
from token_budget.api.verify import Counts, Item, Verified
from token_budget.model.reach import Reach
from token_budget.verify.account import Fate
from token_budget.verify.sorts import Sort
from token_budget.wording import cap, counted

LIMIT = 25
NOTHING = "Every statement stands where it did, and reaches the same agents."
CAVEAT = "A rewording has the old code, paths, flags, numbers and negations. It may still mean something else."
_MINOR = (Sort.INVENTORY, Sort.EXAMPLE)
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


def summary(counts: Counts) -> str:
    """As in "2 unreachable, 3 gone, 40 moved"; empty if nothing is listed."""
    figures = [(counts["unreachable"], "unreachable"), (counts["gone"], "gone"), (counts["weakened"], "weakened")]
    figures += [(counts["reworded"], "reworded"), (counts["kept"], "kept in another place or reach")]
    dead = [counted(counts["dead_pointers"], "dead pointer")] if counts["dead_pointers"] else []
    return ", ".join([*(f"{number:,} {what}" for number, what in figures if number), *dead])


def parts(answer: Verified, limit: int | None, detail: Detail) -> list[Part]:
    """A summary has only what is lost. In full, inventories and examples are shown one by one too."""
    full = detail == "full"
    limit, whole = LIMIT if limit is None else limit, set(answer["whole_files"])
    unreachable = [item for item in answer["items"] if item["unreachable"]]
    others = [item for item in answer["items"] if not item["unreachable"]]
    lost = [item for item in others if item["fate"] in (Fate.WEAKENED, Fate.GONE)]
    reworded = [item for item in others if item["fate"] is Fate.REWORDED]
    moved = [item for item in others if item["fate"] is Fate.KEPT]
    deleted = whole - {item["path"] for item in answer["items"] if (to := item["to"]) and to["path"] == item["path"]}
    found = [
        _by_section("Unreachable: the words exist, but an agent has no way to them", unreachable, whole, limit),
        _one_by_one("Weakened or gone", lost, deleted, limit, full=full),
        _one_by_one("Reworded, the least alike first", reworded, deleted, limit if full else limit // 2, full=full),
        _by_section("Kept word for word, in another place or with another reach", moved, whole, limit),
    ]
    found = [part._replace(is_loss=True) for part in found[:2]] + found[2:] * (detail != "summary")
    return [part for part in found if part.groups or part.hint]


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
    """A line for each section. A file that has moved, or changed its reach, as a whole has one."""
    by_file = _grouped(items, lambda item: item["path"])
    as_one = {own[0]["path"] for own in by_file if own[0]["path"] in whole and len(set(map(_destination, own))) == 1}
    groups = _grouped(items, lambda item: (item["path"], item["path"] in as_one or item["section_line"]))
    shown = cap(groups, limit, noun="sections")
    return Part(
        title,
        [_group(own, _where_to(own), own if own[0]["unreachable"] and len(own) < 3 else []) for own in shown.items],
        shown.hint,
    )


def _destination(item: Item) -> str:
    return item["to"]["path"] if item["to"] else ""


def _where_to(items: list[Item]) -> str:
    (path, _), *others = Counter(map(_destination, items)).most_common()
    where = "" if path == items[0]["path"] and not others else f" in {path}"
    where += f" and {counted(len(others), 'other file')}" if others else ""
    change = reach_change(next(item for item in items if _destination(item) == path))
    return f"{counted(len(items), 'statement')}{where}" + (f"; {change}" if change else "")


def reach_change(item: Item) -> str:
    """As in "always → pointer", with the agents' names unless it holds for all who had or have it."""
    agents: dict[tuple[Reach, Reach], list[str]] = {}
    for agent, reach in item["reach"].items():
        if (pair := (reach["before"], reach["after"])) != (Reach.NONE, Reach.NONE):
            agents.setdefault(pair, []).append(profiles()[agent].name if agent in profiles() else "its agent")
    needs_names = len(agents) > 1 or item["unreachable"]
    changes = sorted((pair for pair in agents if pair[0] is not pair[1]), key=lambda pair: -pair[1].rank)
    return "; ".join(f"{was} → {now}" + f" for {', '.join(agents[was, now])}" * needs_names for was, now in changes)


def _one_by_one(title: str, items: list[Item], deleted: set[str], limit: int, *, full: bool) -> Part:
    """The first rules and commands under their sections, and then a line for each section that has none of them."""
    groups = _grouped(items, lambda item: (item["path"], item["path"] in deleted or item["section_line"]))
    is_short = full or len(items) <= limit
    wanted = {
        id(item)
        for own in groups
        for item in own[: _OF_A_DELETED_FILE if own[0]["path"] in deleted and not is_short else None]
        if is_short or item["sort"] not in _MINOR
    }
    chosen = set([id(item) for item in items if id(item) in wanted][:limit])
    found = [_group(own, _tally(own), [item for item in own if id(item) in chosen]) for own in groups]
    listed = [group for group in found if group.shown]
    folded = [group for group in found if not group.shown][
        : limit if items and items[0]["fate"] is not Fate.REWORDED else 0
    ]
    hint = f"Showing {len(chosen):,} of {len(items):,} statements. Use --detail full --limit {len(items)} for all."
    return Part(title, listed + folded, hint if len(chosen) < len(items) else None)


def _tally(items: list[Item]) -> str:
    fates = ", ".join(f"{number:,} {fate}" for fate, number in Counter(item["fate"] for item in items).items())
    sorts = {item["sort"] for item in items}
    return fates + (f" ({' and '.join(sorted(sorts))})" if sorts <= set(_MINOR) else "")
