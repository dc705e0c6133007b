"""The first screen: the largest figure of each kind."""

from collections.abc import Sequence

from token_budget.api.costliest import EveryTurn, Sized
from token_budget.api.timeline import Timeline
from token_budget.report.markup import against, breakable, figure, link
from token_budget.report.sections.findings import tally
from token_budget.report.sections.turns import name_of
from token_budget.rules.finding import Finding


def turn_card(turns: Sequence[EveryTurn], limit: int) -> str:
    if not turns:
        return ""
    total = turns[0].total
    number = f"{figure(total['tokens'], at_least=total['at_least'])} <small>tokens</small>"
    return _card("turns", "On every turn", number, breakable(name_of(turns[0])), against(total["tokens"], limit))


def file_card(files: Sequence[Sized]) -> str:
    if not files:
        return ""
    one = files[0]
    name = link(one.path, one.path)
    return _card(
        "files", "Costliest file", f"{one.tokens:,} <small>tokens</small>", name, against(one.tokens, one.limit)
    )


def run_card(runs: Sequence[tuple[Timeline, int]], title: str) -> str:
    if not runs:
        return ""
    run, limit = runs[0][0]["run"], runs[0][1]
    number = f"{figure(run['peak'], at_least=run['at_least'])} <small>tokens</small>"
    return _card("runs", title, number, link(run["name"], run["path"]), against(run["peak"], limit))


def findings_card(findings: list[Finding]) -> str:
    if not findings:
        return '<div class="card"><span class="quiet">Findings</span><b>None</b></div>'
    return _card("findings", "Findings", f"{len(findings):,}", tally(findings))


def _card(section: str, title: str, number: str, *notes: str) -> str:
    lines = "".join(f"<span>{note}</span> " for note in notes if note)
    return f'<div class="card"><a class="quiet" href="#{section}">{title}</a> <b>{number}</b> {lines}</div>'
