"""What to do first: the errors, and then the edits that can be recommended."""

from token_budget.api.optimize import Error, Listed, Savings
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.report.markup import breakable, link_to_line, paragraphs, row, section, sentence, tag
from token_budget.wording import cap, counted

_SHOWN = 3
_TRIM = (
    '<span class="in-browser">For a deeper trim, give <code>token-budget brief</code> to your agent.</span>'
    ' <button class="in-editor" id="trim">Trim with an Agent…</button>'
)


def savings_section(project: Project, answer: Savings) -> str:
    recommended = [item for item in answer["items"] if item["recommended"]]
    shown = cap(recommended, _SHOWN, noun="edits", rest="Optimize lists the others.")
    errors = cap(answer["errors"], _SHOWN, noun="errors", rest="The findings below have all.")
    rows = (*map(_error, errors.items), *(_saving(project, item) for item in shown.items))
    quiet = (paragraphs(text, kind="quiet") for text in (errors.hint, shown.hint, answer["common_text"]))
    return section("savings", "What to do first", *rows, *quiet, _next_step(project, answer["items"]))


def _next_step(project: Project, items: list[Listed]) -> str:
    """In an editor, the page's script shows the buttons in place of the commands."""
    if not items:
        return f'<p class="next">Token Budget knows no edit that would lower the cost. {_TRIM}</p>'
    flag = " --generated" if any(is_generated(project, item["path"]) for item in items) else ""
    return (
        f'<p class="next"><b>Next:</b> {counted(len(items), "edit")} could lower the cost.'
        f' <span class="in-browser">Run <code>token-budget optimize{flag}</code> for the list.</span>'
        f' <button class="in-editor" id="optimize">Optimize…</button> {_TRIM}</p>'
    )


def _error(error: Error) -> str:
    place = link_to_line(error["path"], error["path"], error["line"])
    return f'<p class="finding">{tag("error", "error")} {place}<br>{sentence(error["message"])}</p>'


def _saving(project: Project, item: Listed) -> str:
    path, line = item["path"], item["line"]
    (other, other_unit), (most, unit) = sorted([(item["per_turn"], "turn"), (item["per_run"], "run")])
    notes = [link_to_line(path, path, line) if project.real(path) else f"a new {breakable(path)}"]
    notes += ["another tool overwrites this file"] if is_generated(project, path) else []
    notes += [f"{'also saves' if other > 0 else 'adds'} {abs(other):,} a {other_unit}"] if other else []
    notes.append(sentence(item["evidence"] or "Needs no decision from you."))
    if item["work"]:
        notes.insert(1, sentence(f"saves {item['saves']}"))
        most, unit = item["average"] or max(most, item["scoped"]), "turn" + " on average" * bool(item["average"])
    return row(sentence(item["title"]), f"{most:,} a {unit}", notes=notes, kind="plain")
