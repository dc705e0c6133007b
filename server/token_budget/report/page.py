"""The report: one self-contained page that shows where the tokens go."""

from base64 import b64encode
from collections.abc import Iterator
from hashlib import sha256
from html import escape
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from token_budget.api.context import NOT_COUNTED, agent_total, always_on_items, sessions_for
from token_budget.api.costliest import costliest_files
from token_budget.api.optimize import by_usage, options, savings
from token_budget.api.requests import OptimizeRequest, ReportRequest
from token_budget.api.timeline import Line, Timeline, TimelineItem, runs_by_size, timeline_of
from token_budget.api.usage_of_file import phrases
from token_budget.document.encoding import without_undecoded
from token_budget.files.paths import is_outside
from token_budget.model.agent_settings import Session
from token_budget.model.runs import find_run
from token_budget.project.project import Project
from token_budget.report import history
from token_budget.report.text import peak_of, status_of
from token_budget.tokens.native import NativeCount
from token_budget.wording import cap, counted

if TYPE_CHECKING:
    from token_budget.api.usage import Usage

_RUNS, _FIRST = 20, 10
_STATUS = {
    "repeat": "repeat",
    "re-read": "re-read on purpose",
    "skipped": "skipped by its guard",
    "conditional": "conditional",
    "conditional repeat": "conditional repeat",
}


def report_page(project: Project, request: ReportRequest, usage: "Usage | None" = None) -> str:
    run, agent = request.name, request.agent
    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "page.js"))
    style_hash, script_hash = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    policy = f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'"
    found = [find_run(project, run, agent)] if run else [one for one, _ in runs_by_size(project, agent)]
    shown = cap(found, _RUNS, noun="runs", rest="Use `token-budget timeline NAME --format html` for another.")
    agents = [_agent(project, session) for session in sessions_for(project, request)] or [
        "<p>No agent was detected in this project.</p>"
    ]
    runs = [_run(timeline_of(project, one, agent, None)) for one in shown.items] or [
        "<p>No command here leads to another.</p>"
    ]
    name = escape(project.location.root.name)
    return without_undecoded(f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<title>Token Budget: {name}</title>
<style>{style}</style>
</head>
<body>
<h1>Where the tokens go in {name}</h1>
<p class="quiet">Counted in o200k. Not counted: {escape(NOT_COUNTED)}.</p>
<h2>What to do first</h2>
{_savings(project, usage)}
{_usage(usage) if usage else ""}
<h2>The costliest files</h2>
{_costliest(project)}
<h2>On every turn</h2>
{"".join(agents)}
<h2>Along each run</h2>
<p class="legend"><span class="always-on">always on</span> <span class="body">command body</span>
<span class="read">file read</span> <span class="repeat">repeat</span>
<span class="uncounted">not in the total</span></p>
{"".join(runs)}
{f"<p>{escape(shown.hint)}</p>" if shown.hint else ""}
<script>{script}</script>
</body>
</html>
""")


def _link(text: str, path: str, line: int = 1) -> str:
    if not path or is_outside(path):
        return escape(text)
    return (
        f'<a href="./{quote(path, errors="surrogateescape")}" data-path="{escape(path)}" data-line="{line}"'
        f' title="{escape(path)}:{line}">{escape(text)}</a>'
    )


def _bar(kind: str, start: int, length: int, scale: int, limit: int = 0) -> str:
    mark = f'<rect class="limit" x="{99 * limit / scale:.2f}%" width="2" height="100%"/>' if limit else ""
    left, width = 100 * start / scale, max(100 * length / scale, 0.3)
    return (
        f'<td class="bar"><svg aria-hidden="true"><rect class="{kind}" x="{left:.2f}%" width="{width:.2f}%"'
        f' height="100%" rx="2"/>{mark}</svg></td>'
    )


def _savings(project: Project, usage: "Usage | None") -> str:
    request = OptimizeRequest(generated=True, limit=_FIRST)
    found = options(project, request)
    answer = savings(by_usage(project, found, usage) if usage else found, request)
    if not answer["total"]:
        return "<p>No edit that is known here would lower the cost.</p>"
    rows = [
        f"<tr><th>{_link(item['title'], item['path'], item['line'])}<br>"
        f'<span class="quiet">{escape(item["path"])} · {escape(item["decision"] or "Automatic.")}</span></th>'
        f"<td>{item['per_turn']:,}</td><td>{item['per_run']:,}</td></tr>"
        for item in answer["items"]
    ]
    head = '<tr class="quiet"><th>Tokens saved</th><td>a turn</td><td>a run</td></tr>'
    rest = f"Showing {answer['shown']} of {answer['total']}. " if answer["hint"] else ""
    next_step = f"<p>{rest}Run Optimize, or <code>token-budget optimize</code>, to pick and apply them.</p>"
    return f'<section class="savings"><table>{head}{"".join(rows)}</table>{next_step}</section>'


def _usage(usage: "Usage") -> str:
    title = "<h2>What really happened</h2>"
    if not usage["requests"]:
        return title + _paragraphs(history.usage(usage))
    shown = cap(usage["items"], _FIRST, noun="files", rest="`token-budget usage` lists the others.")
    scale = max((item["carried"] for item in shown.items), default=1) or 1
    rows = [
        f'<tr><th>{_link(item["path"], item["path"])}<br><span class="quiet">'
        f"{escape(' · '.join(phrases(usage, item['path'])[:-1]))}</span></th>"
        f"{_bar('repeat' if item['repeated_reads'] else 'body', 0, item['carried'], scale)}"
        f"<td>{item['carried']:,}</td></tr>"
        for item in shown.items
    ]
    head = '<tr class="quiet"><th>File</th><td></td><td title="Tokens times requests">Carried</td></tr>'
    below = _paragraphs([*filter(None, [shown.hint]), *history.usage_remarks(usage)])
    table = f'<section class="usage"><table>{head}{"".join(rows)}</table>{below}</section>'
    return title + _paragraphs(history.usage_totals(usage)) + table


def _paragraphs(lines: list[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>" for line in lines)


def _costliest(project: Project) -> str:
    shown = cap(costliest_files(project), _FIRST, noun="files", rest="`token-budget check` names all over a limit.")
    scale = max((max(one.tokens, one.limit) for one in shown.items), default=1) or 1
    rows = [
        f'<tr><th>{_link(one.path, one.path)} <span class="quiet">{one.kind}</span></th>'
        f"{_bar('repeat' if one.tokens > one.limit else 'body', 0, one.tokens, scale, one.limit)}"
        f'<td>{one.tokens:,}</td><td class="quiet">{one.limit:,}</td></tr>'
        for one in shown.items
    ]
    head = '<tr class="quiet"><th>File</th><td></td><td>Tokens</td><td>Limit</td></tr>'
    rest = f"<p>{escape(shown.hint)}</p>" if shown.hint else ""
    return f'<section class="files"><table>{head}{"".join(rows)}</table>{rest}</section>' if rows else "<p>None.</p>"


def _agent(project: Project, session: Session) -> str:
    total, items = agent_total(project, session), always_on_items(project, session)
    files, listed = ([item for item in items if (item["kind"] == "listing") == which] for which in (False, True))
    scale = max(total["listing"], *(item["tokens"] for item in files), 1)

    def row(label: str, note: str, kind: str, tokens: int) -> str:
        return (
            f"<tr><th>{label} <span"
            f' class="quiet">{escape(note)}</span></th>{_bar(kind, 0, tokens, scale)}<td>{tokens:,}</td></tr>'
        )

    rows = [
        row(
            _link(item["path"], item["path"]),
            f"imported by {item['from']}" if item["from"] else item["kind"],
            "always-on",
            item["tokens"],
        )
        for item in files
    ]
    details = ""
    if listed:
        rows.append(row("Listing", "names and descriptions", "always-on", total["listing"]))
        entries = "".join(row(_link(item["name"], item["path"]), "", "always-on", item["tokens"]) for item in listed)
        details = (
            "<details><summary>The listing’s"
            f" {counted(len(listed), 'item')}</summary><table>{entries}</table></details>"
        )
    figure = f"{'≥' if total['at_least'] else ''}{counted(total['tokens'], 'token')}"
    figure += f" · {NativeCount(**total['native'])}" if total["native"] else ""
    table = f"<table>{''.join(rows)}</table>" if rows else "<p>It loads nothing from this project.</p>"
    return (
        f'<section class="agent"><h3>{escape(total["name"])}'
        f" <span>{escape(figure)}</span></h3>{table}{details}</section>\n"
    )


def _run(answer: Timeline) -> str:
    run = answer["run"]
    figure = f"{peak_of(run)} tokens{' in its fullest context' if run['contexts'] > 1 else ''}"
    figure += f" · {run['repeated']:,} repeated" if run["repeated"] else ""
    note = f"<p>{escape(answer['note'])}</p>" if answer["note"] else ""
    head = '<tr class="quiet"><th>Step</th><td></td><td>Tokens</td><td>Total</td></tr>'
    table = f"<table>{head}{''.join(_steps(answer['items'], run['contexts'] > 1))}</table>"
    return (
        f'<section class="run"><h3>{_link(run["name"], run["path"])}'
        f" <span>{figure}</span></h3>{table}{note}</section>\n"
    )


def _steps(items: list[TimelineItem], several: bool) -> Iterator[str]:
    scale = max(1, *(item["running_total"] - item["tokens"] + item["size"] for item in items))
    for number, steps in groupby(items, key=lambda item: item["context"]):
        if several:
            yield f'<tr class="boundary"><th colspan="4">Context {number}</th></tr>'
        yield from (_step(item, scale) for item in steps)


def _step(item: TimelineItem, scale: int) -> str:
    is_counted = item["tokens"] == item["size"]
    kind = "repeat" if item["repeat"] else item["kind"] if is_counted else "uncounted"
    place = item["from"] if item["kind"] == "read" and item["from"] else Line(path=item["path"], line=1)
    tag = f' <span class="tag {kind}">{_STATUS[status_of(item)]}</span>' if item["status"] else ""
    label = "\u2003" * min(item["depth"], 6) + _link(item["name"], **place) + tag
    bar = _bar(kind, item["running_total"] - item["tokens"], item["size"], scale)
    size = f"{item['size']:,}" if is_counted else f"({item['size']:,})"
    return f"<tr><th>{label}</th>{bar}<td>{size}</td><td>{item['running_total']:,}</td></tr>"
