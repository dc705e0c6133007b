"""Commands that follow each other, step by step."""

import posixpath
from collections.abc import Iterator
from itertools import groupby

from token_budget.api.timeline import Timeline, TimelineItem
from token_budget.report.markup import (
    Scale,
    against,
    breakable,
    figure,
    folded,
    link,
    link_to_line,
    paragraphs,
    row,
    section,
    tag,
)
from token_budget.report.text import status_of
from token_budget.wording import counted

_STEPS_SHOWN_AT_ONCE = 15
_STATUS = {
    "repeat": "loaded again",
    "re-read": "read again on purpose",
    "skipped": "skipped, since it is loaded already",
    "conditional": "only sometimes",
    "conditional repeat": "sometimes loaded again",
}
_ABOUT = (
    "A run is a chain of commands that follow each other. Its figure is the most that they load into one conversation."
    " A single command is among them if it loads more than any chain. Open a row for its steps."
)
_OWN_SCALE = " These runs are far larger than any file, so their bars have a scale of their own."
_KEYS = {
    "before": "loaded so far",
    "memory": "on every turn",
    "body": "command or skill",
    "read": "file read",
    "repeat": "loaded again",
    "uncounted": "not in the total",
    "limit": "limit",
}


def extent(run: Timeline) -> int:
    """How far its bars go."""
    return max((item["running_total"] - item["tokens"] + item["size"] for item in run["items"]), default=0)


def runs_section(
    runs: list[tuple[Timeline, int]], hint: str | None, scale: Scale, *, is_asked_for: bool, has_own_scale: bool
) -> str:
    """Each run comes with its limit."""
    if not runs:
        return ""
    is_open = is_asked_for or len(runs[0][0]["items"]) <= _STEPS_SHOWN_AT_ONCE
    rows = (_run(run, limit, scale, is_open=is_open and not number) for number, (run, limit) in enumerate(runs))
    about = paragraphs(_ABOUT + _OWN_SCALE * has_own_scale, kind="quiet")
    return section("runs", "Along each run", about, scale.legend(**_KEYS), *rows, paragraphs(hint, kind="quiet"))


def _run(answer: Timeline, limit: int, scale: Scale, *, is_open: bool) -> str:
    run = answer["run"]
    notes = [against(run["peak"], limit), counted(run["commands"], "command")]
    notes += [f"in {run['contexts']} conversations"] if run["contexts"] > 1 else []
    notes += [tag(f"{run['repeated']:,} loaded again", "repeat")] if run["repeated"] else []
    bar = scale.bar(*_fullest(answer), limit=limit)
    head = row(breakable(run["name"]), figure(run["peak"], at_least=run["at_least"]), bar, notes, "run")
    inside = "".join(_steps(answer, limit, scale)) + paragraphs(answer["note"], kind="quiet")
    return folded(f"{run['name']} {run['path']}", head, inside, is_open=is_open)


def _fullest(answer: Timeline) -> list[tuple[str, int]]:
    """What the fullest conversation holds, by kind."""
    context = max(answer["items"], key=lambda item: item["running_total"])["context"]
    items = [item for item in answer["items"] if item["context"] == context]
    return [(kind, sum(item["tokens"] for item in items if _kind(item) == kind)) for kind in _KEYS]


def _kind(item: TimelineItem) -> str:
    if item["tokens"] != item["size"]:
        return "uncounted"
    return "repeat" if item["repeat"] else "memory" if item["kind"] == "always-on" else item["kind"]


def _steps(answer: Timeline, limit: int, scale: Scale) -> Iterator[str]:
    seen: set[int] = set()
    for number, items in groupby(answer["items"], key=lambda item: item["context"]):
        if number in seen:
            yield f"<h3>Back in conversation {number}</h3>"
        elif answer["run"]["contexts"] > 1 or seen:
            yield f"<h3>Conversation {number}{': a subagent, or a new start after /clear' if seen else ''}</h3>"
        seen.add(number)
        yield from (_step(item, limit, scale) for item in items if item["size"] or item["kind"] != "always-on")


def _step(item: TimelineItem, limit: int, scale: Scale) -> str:
    kind, notes = _kind(item), []
    if item["status"]:
        notes.append(tag(_STATUS[status_of(item)], "repeat" if item["repeat"] else ""))
    if source := item["from"]:
        where = link_to_line(_short(source["path"]), **source)
        notes.append(f"{'read' if item['kind'] == 'read' else 'started'} by {where}")
    notes.append("not in the total" if kind == "uncounted" else f"total {item['running_total']:,}")
    bar = scale.bar(("before", item["running_total"] - item["tokens"]), (kind, item["size"]), limit=limit)
    number = f"({item['size']:,})" if kind == "uncounted" else f"+{item['size']:,}"
    return row(_name(item), number, bar, notes, f"step {item['kind']}-step")


def _name(item: TimelineItem) -> str:
    if item["kind"] != "always-on":
        return link(item["name"], item["path"])
    return "Taken over from the conversation that started it" if item["name"] == "inherited" else "Sent on every turn"


def _short(path: str) -> str:
    """Every skill's file has the same name, so it goes by its folder too."""
    name = posixpath.basename(path)
    return "/".join(path.split("/")[-2:]) if name == "SKILL.md" else name
