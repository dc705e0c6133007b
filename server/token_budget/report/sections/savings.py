"""The edits that would save the most."""

from token_budget.api.optimize import Listed
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.report.markup import breakable, link_to_line, paragraphs, row, section, sentence
from token_budget.wording import cap, counted

_SHOWN = 5
_ABOUT = "Edits that lower the cost and lose no text. Each figure is the tokens saved."
_NOTHING = "Token Budget knows no edit that would lower the cost."


def next_step(project: Project, items: list[Listed]) -> str:
    """In an editor, the page's script shows the button in place of the command."""
    if not items:
        return paragraphs(_NOTHING)
    flag = " --generated" if any(is_generated(project, item["path"]) for item in items) else ""
    return (
        f'<p class="next"><b>Next:</b> <a href="#savings">{counted(len(items), "edit")}</a> would lower the cost.'
        f' <span class="in-browser">Run <code>token-budget optimize{flag}</code> for the list.</span>'
        ' <button class="in-editor" id="optimize">Optimize…</button></p>'
    )


def savings_section(project: Project, items: list[Listed]) -> str:
    if not items:
        return ""
    shown = cap(items, _SHOWN, noun="edits", rest="Optimize lists the others.")
    rows = (_saving(project, item) for item in shown.items)
    about, rest = paragraphs(_ABOUT, kind="quiet"), paragraphs(shown.hint, kind="quiet")
    return section("savings", "What to do first", about, *rows, rest)


def _saving(project: Project, item: Listed) -> str:
    path, line = item["path"], item["line"]
    (other, other_unit), (most, unit) = sorted([(item["per_turn"], "turn"), (item["per_run"], "run")])
    notes = [link_to_line(path, path, line) if project.real(path) else f"a new {breakable(path)}"]
    notes += ["another tool overwrites this file"] if is_generated(project, path) else []
    notes += [f"{'also saves' if other > 0 else 'adds'} {abs(other):,} a {other_unit}"] if other else []
    notes.append(sentence(item["decision"] or "Needs no decision from you."))
    if item["work"]:
        notes.insert(1, sentence(f"saves {item['saves']}"))
        most, unit = item["average"] or max(most, item["scoped"]), "turn" + " on average" * bool(item["average"])
    return row(sentence(item["title"]), f"{most:,} a {unit}", notes=notes, kind="plain")
