"""The answers of `usage` and `diff`, as lines of text or markdown."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from token_budget.agents import profile
from token_budget.api.hover import escape
from token_budget.wording import counted, sentence_list

if TYPE_CHECKING:
    from token_budget.api.diff import Changed, Diff, Work
    from token_budget.api.usage import Usage

_NAMED, _SCOPES = 8, 3
_REST = "Use --format json for all."
KINDS = {
    "always_on": "every turn",
    "scoped": "scoped",
    "invocation": "invocation",
    "every_run": "with reads",
    "run": "whole run",
}
_UNCHANGED = "No cost has changed."


def usage(answer: "Usage") -> list[str]:
    if not answer["requests"]:
        places = ", ".join(answer["looked_in"])
        return [f"No session of this project was found {answer['period']}. Looked in: {places}.", *_skipped(answer)]
    head = f"{'carried':>12} {'invoked':>8} {'read':>6} {'again':>6}  file"
    rows = [
        f"{item['carried']:>12,} {item['invocations']:>8,} {item['reads']:>6,} {item['repeated_reads']:>6,}"
        f"  {item['path']}"
        for item in answer["items"]
    ]
    note = "Carried: a file's o200k tokens, times the requests that held it."
    return [*usage_totals(answer), "", head, *rows, *filter(None, [answer["hint"]]), note, *usage_remarks(answer)]


def usage_totals(answer: "Usage") -> list[str]:
    paid = answer["usage"]
    return [
        f"{counted(answer['sessions'], 'session')} {answer['period']}: {counted(answer['requests'], 'request')},"
        f" {counted(answer['subagents'], 'subagent')}, {counted(answer['compactions'], 'compaction')}.",
        f"Tokens as the agents recorded them: {paid['input']:,} input, {paid['cache_read']:,} read from the cache,"
        f" {paid['cache_write']:,} written to it, {paid['output']:,} output.",
    ]


def usage_remarks(answer: "Usage") -> Iterator[str]:
    lists = {
        "Never invoked": answer["never_invoked"],
        "Never read": answer["never_read"],
        "Read every time, despite its condition": [
            f"{one['path']} by {one['command']}" for one in answer["always_read"]
        ],
        "Read again, despite a guard": [
            f"{one['path']} in {one['command']} ({counted(one['times'], 'time')})"
            for one in answer["repeated_despite_guard"]
        ],
    }
    yield from (f"{title}: {sentence_list(names, _NAMED, _REST)}" for title, names in lists.items() if names)
    yield from _skipped(answer)


def _skipped(answer: "Usage") -> Iterator[str]:
    if records := answer["skipped"]["records"]:
        yield f"Skipped {counted(records, 'record')}: cut short, too long, or of an unknown shape."
    if files := [f"{path} ({cause})" for path, cause in answer["skipped"]["files"].items()]:
        yield f"Skipped {counted(len(files), 'file')}: {sentence_list(files, 2, _REST)}"


def remark(item: "Changed") -> str:
    """The files that cause a change, or the work that gets a scoped file."""
    if "work" in item:
        return _work(item["work"]) + _net(item)
    first, *others = [cause["path"] for cause in item["causes"]] or [""]
    return first + (f" and {len(others)} more" if others else "")


def _work(works: list["Work"]) -> str:
    by_agent: dict[tuple[str, bool], list[str]] = {}
    for work in works:
        by_agent.setdefault((profile(work["agent"]).name, work["started_there"]), []).append(work["scope"])
    agents: dict[str, list[str]] = {}
    for (name, started_there), scopes in by_agent.items():
        more = f" and {len(scopes) - _SCOPES} more" if len(scopes) > _SCOPES else ""
        how = "started in" if started_there else "at work on"
        agents.setdefault(f"{how} {', '.join(scopes[:_SCOPES])}{more}", []).append(name)
    return "; ".join(f"{', '.join(names)} {where}" for where, names in agents.items())


def _net(item: "Changed") -> str:
    net = item.get("net", item["change"])
    if item["change"] < 0 or net == item["change"]:
        return ""
    return f"; in all, that work pays {f'up to {net:,} more' if net > 0 else 'no more'}"


def _verdict(answer: "Diff") -> list[str]:
    over = [f"Over the threshold: {counted(answer['over'], 'figure')}."] if answer["over"] else []
    return [*filter(None, [answer["hint"]]), *over]


def _statements(answer: "Diff") -> list[str]:
    from token_budget.report.review import NOTHING, summary

    if counts := summary(answer["statements"]):
        return [f"Statements: {counts}. `token-budget verify` lists them."]
    return [NOTHING] if answer["total"] else []


def diff(answer: "Diff") -> list[str]:
    rows = [
        f"{item['change']:>+8,} {item['before']:>8,} {item['after']:>8,}  {KINDS[item['kind']]:<10}  {item['name']}"
        f" ({remark(item)})"
        for item in answer["items"]
    ]
    head = f"{'change':>8} {'before':>8} {'after':>8}  o200k tokens"
    return ([head, *rows, *_verdict(answer)] if answer["total"] else [_UNCHANGED]) + _statements(answer)


def diff_as_markdown(answer: "Diff") -> list[str]:
    rows = [
        f"| {KINDS[item['kind']].capitalize()} | {escape(item['name'])} | {item['before']:,} | {item['after']:,}"
        f" | **{item['change']:+,}** | {escape(remark(item))} |"
        for item in answer["items"]
    ]
    table = ["| Cost | Of | Before | After | Change | Caused by, or for |", "|---|---|--:|--:|--:|---|", *rows, ""]
    body = [*table, "Counted in o200k tokens.", *_verdict(answer)] if answer["total"] else [_UNCHANGED]
    return ["### Token Budget", "", *body, *(line for last in _statements(answer) for line in ("", last))]
