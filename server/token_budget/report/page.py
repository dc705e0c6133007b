"""The report: one self-contained page that shows where the tokens go."""

from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from typing import TYPE_CHECKING

from token_budget.api.context import sessions_for
from token_budget.api.costliest import EveryTurn, costliest_files, every_turn
from token_budget.api.optimize import Savings, by_usage, options, savings
from token_budget.api.requests import OptimizeRequest, ReportRequest
from token_budget.api.timeline import Timeline, runs_by_size, timeline_of
from token_budget.model.costs import always_on_tokens
from token_budget.model.history import History
from token_budget.model.runs import find_run
from token_budget.model.shipping import shipped_packages
from token_budget.project.project import Project
from token_budget.report.markup import Scale, scale_for
from token_budget.report.sections import summary
from token_budget.report.sections.changes import changes_section
from token_budget.report.sections.files import files_section
from token_budget.report.sections.findings import findings_section, worst_first
from token_budget.report.sections.folders import folders_section
from token_budget.report.sections.runs import extent, runs_section
from token_budget.report.sections.savings import savings_section
from token_budget.report.sections.terms import terms_section
from token_budget.report.sections.turns import turns_section
from token_budget.report.sections.usage import usage_section
from token_budget.wording import Capped, cap, visible

if TYPE_CHECKING:
    from token_budget.api.usage import Usage

_PACKAGES, _FILES, _RUNS = 5, 10, 10
_MOST_SQUEEZED = 4  # runs that are longer than this many full bars get a scale of their own


def report_page(
    project: Project, request: ReportRequest, usage: "Usage | None" = None, history: History | None = None
) -> str:
    body = _body(project, request, usage, history or History(project))
    return visible(_document(escape(project.location.root.name), body + terms_section(body)))


def _body(project: Project, request: ReportRequest, usage: "Usage | None", history: History) -> str:
    runs, more_runs = _runs(project, request)
    sessions = sessions_for(project, request)
    agents, packages = every_turn(project, sessions), _packages(project)
    files = cap(costliest_files(project), _FILES, noun="files", rest="`token-budget check` names all over a limit.")
    findings, edits = worst_first(project), _savings(project, usage, history)
    turns, limit = [*agents, *packages.items], project.settings().limits_always_on_tokens
    scale, run_scale = _scales(
        [*((one.total["tokens"], limit) for one in turns), *(one[:2] for one in files.items)], runs
    )
    cards = [
        summary.turn_card(turns, limit),
        summary.file_card(files.items),
        summary.run_card(runs, "This run" if request.name else "Costliest run"),
        summary.findings_card(findings),
    ]
    costs = [turns_section(agents, packages, limit, scale), folders_section(project, sessions, history)]
    costs.append(files_section(project, files, scale))
    along = runs_section(runs, more_runs, run_scale, is_asked_for=bool(request.name), has_own_scale=run_scale != scale)
    costs = [along, *costs] if request.name else [*costs, along]
    costs.insert(0, changes_section(project))
    advice = [findings_section(findings), usage_section(usage) if usage else ""]
    return f'<div class="cards">{"".join(cards)}</div>{savings_section(project, edits)}\n{"".join(costs + advice)}'


def _runs(project: Project, request: ReportRequest) -> tuple[list[tuple[Timeline, int]], str | None]:
    """Each with its limit, and the footer if there are more."""
    name, agent = request.name, request.agent
    found = [find_run(project, name, agent)] if name else [run for run, _ in runs_by_size(project, agent)]
    shown = cap(found, _RUNS, noun="runs", rest="`token-budget timeline` lists the others.")
    limits = (project.settings().for_path(run.first).limits_run_tokens for run in shown.items)
    return list(zip((timeline_of(project, run, agent, None) for run in shown.items), limits, strict=True)), shown.hint


def _packages(project: Project) -> Capped[EveryTurn]:
    sessions = sorted(shipped_packages(project), key=lambda session: -always_on_tokens(project, session))
    shown = cap(sessions, _PACKAGES, noun="plugins", rest="`token-budget context --detail standard` lists the others.")
    return Capped(every_turn(project, list(shown.items)), shown.total, shown.hint)


def _savings(project: Project, usage: "Usage | None", history: History) -> Savings:
    found = options(project, OptimizeRequest(generated=True), history=history)
    found = by_usage(project, found, usage) if usage else found
    return savings(found, OptimizeRequest(limit=len(found.items)))


def _scales(figures: list[tuple[int, int]], runs: list[tuple[Timeline, int]]) -> tuple[Scale, Scale]:
    """That of agents and files, and that of runs. They are one, unless the runs would make slivers of all else."""
    own, of_runs = scale_for(figures), scale_for((extent(run), limit) for run, limit in runs)
    without_limits = scale_for((extent(run), 0) for run, _ in runs)
    fitting = [scale for scale in (of_runs, without_limits) if scale.tokens <= _MOST_SQUEEZED * own.tokens]
    return (common := max(own, fitting[0]), common) if fitting else (own, of_runs)


def _document(name: str, body: str) -> str:
    style, script = (Path(__file__).with_name(file).read_text("utf-8") for file in ("page.css", "page.js"))
    style_hash, script_hash = (b64encode(sha256(text.encode()).digest()).decode() for text in (style, script))
    policy = f"default-src 'none'; style-src 'sha256-{style_hash}'; script-src 'sha256-{script_hash}'"
    return f"""<!doctype html>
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
{body}
<script>{script}</script>
</body>
</html>
"""
