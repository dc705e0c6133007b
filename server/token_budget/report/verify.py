"""The answer of `verify` as text, as a pull request's comment, and as GitHub's annotations."""

import re
from collections.abc import Iterator, Sequence

from token_budget.api.hover import escape
from token_budget.api.requests import Detail
from token_budget.api.verify import Counts, Item, Verified, fate_of
from token_budget.report.annotations import annotation
from token_budget.report.review import CAVEAT, LIMIT, NOTHING, Group, Part, parts, reach_change, readable, summary
from token_budget.verify.account import Fate
from token_budget.wording import cap, shorten

_WIDTH = 180  # characters of a statement
_DEAD = "Dead pointers: these lead to no file"
_MENTION = re.compile(r"(?<=[@#])(?=\w)")  # GitHub would notify "@name" and link "#12", escaped or not


def counts_line(counts: Counts) -> str:
    return f"Statements: {summary(counts)}." if summary(counts) else NOTHING


def as_text(answer: Verified, limit: int | None = None, detail: Detail = "standard") -> list[str]:
    found = parts(answer, limit, detail)
    dead = [f"  {one['path']}:{one['line']} → {one['target']}" for one in answer["dead_pointers"]]
    blocks = [[part.title, *_lines(part)] for part in found]
    blocks.insert(sum(part.is_loss for part in found), [_DEAD, *dead] if dead else [])
    caveat = [CAVEAT] if answer["counts"]["reworded"] else []
    return [*(line for block in blocks if block for line in (*block, "")), counts_line(answer["counts"]), *caveat]


def _lines(part: Part) -> Iterator[str]:
    for group in part.groups:
        yield f"  {_place(group)}{f' {shorten(group.title, 60)}' if group.title else ''}: {group.note}"
        for item in group.shown:
            yield f"  {item['line']:>6} {item['fate']:<8} {readable(item['text'], _WIDTH)}"
            if (to := item["to"]) and item["fate"] is not Fate.KEPT:
                yield f"{'':>9}{'now':<8} {readable(to['text'], _WIDTH)} ({_now_at(item)})"
            if item["missing"]:
                yield f"{'':>9}{'lacks':<8} {' · '.join(item['missing'])}"
    yield from [f"  {part.hint}"] if part.hint else []


def _place(group: Group) -> str:
    return f"{group.path}:{group.line}" if group.line else group.path


def _now_at(item: Item) -> str:
    to, change = item["to"], "" if item["unreachable"] else reach_change(item)
    where = to and (f"line {to['line']}" if to["path"] == item["path"] else f"{to['path']}:{to['line']}")
    return "; ".join(filter(None, [where, change]))


def as_markdown(answer: Verified, limit: int | None = None, detail: Detail = "standard") -> list[str]:
    """What is lost stands open, and the rest is folded away."""
    found = parts(answer, limit, detail)
    lines = ["### What became of the instructions", "", counts_line(answer["counts"])]
    for part in (one for one in found if one.is_loss):
        lines += ["", f"#### {part.title}", "", *_markdown_of(part)]
    dead = [f"- {_text(one['path'])}:{one['line']} → {_text(one['target'])}" for one in answer["dead_pointers"]]
    lines += ["", f"#### {_DEAD}", "", *dead] if dead else []
    for part in (one for one in found if not one.is_loss):
        lines += ["", f"<details><summary>{part.title}</summary>", "", *_markdown_of(part), "", "</details>"]
    return lines + (["", f"<sub>{CAVEAT}</sub>"] if answer["counts"]["reworded"] else [])


def _markdown_of(part: Part) -> Iterator[str]:
    """A table for the sections whose statements are shown, and a list of the others."""
    listed, folded = ([group for group in part.groups if bool(group.shown) is shows] for shows in (True, False))
    yield from ["| Line | Before | After |", "|--:|---|---|"] if listed else []
    for group in listed:
        yield f"| | {_heading(group)} | {_text(group.note)} |"
        yield from (f"| {item['line']} | {_statement(item['text'])} | {_after(item)} |" for item in group.shown)
    yield from [""] if listed and folded else []
    yield from (f"- {_heading(group)}: {_text(group.note)}" for group in folded)
    yield from ["", part.hint] if part.hint else []


def _heading(group: Group) -> str:
    return f"**{_text(_place(group))}{f' {_text(shorten(group.title, 60))}' if group.title else ''}**"


def _after(item: Item) -> str:
    if (to := item["to"]) is None:
        return "*Gone*"
    words = "*The same words*" if item["fate"] is Fate.KEPT else _statement(to["text"])
    lacks = f"<br>**Lacks:** {' · '.join(map(_code, item['missing']))}" if item["missing"] else ""
    return f"{words} ({_text(_now_at(item))}){lacks}"


def _statement(text: str) -> str:
    """Its code is shown as code. No other markup of the author's takes effect."""
    parts = re.split(r"`([^`]+)`", readable(text, _WIDTH))
    return "".join(_code(part) if number % 2 else _spaced(part) for number, part in enumerate(parts))


def _spaced(text: str) -> str:
    return " " * text.startswith(" ") + _text(text) + " " * (text.endswith(" ") and text != " ")


def _code(text: str) -> str:
    return f"<code>{_text(text)}</code>"


def _text(text: str) -> str:
    return _MENTION.sub("&#8203;", escape(text, _WIDTH))


def as_annotations(answer: Verified, limit: int | None, fail_on: Sequence[str]) -> list[str]:
    """One for each loss. A weakened statement is marked where it stands now."""
    lost = [item for item in answer["items"] if item["unreachable"] or item["fate"].is_lost]
    shown = cap(lost, LIMIT if limit is None else limit, noun="statements")
    dead = [
        annotation("warning", one["path"], one["line"], "dead pointer", f"{one['target']} does not exist.")
        for one in answer["dead_pointers"]
    ]
    lines = [_annotation(item, fail_on) for item in shown.items]
    return [*dead, *lines, *filter(None, [shown.hint]), counts_line(answer["counts"])]


def _annotation(item: Item, fail_on: Sequence[str]) -> str:
    fate, place = fate_of(item), item["to"] or item
    message = f"Was {item['path']}:{item['line']}: {readable(item['text'], _WIDTH)}"
    message += f"\nLacks: {' · '.join(item['missing'])}" if item["missing"] else ""
    message += f"\nReach: {reach_change(item)}" if item["unreachable"] else ""
    level = "error" if fate in fail_on or item["fate"] in fail_on else "warning"
    return annotation(level, place["path"], place["line"], fate, message)
