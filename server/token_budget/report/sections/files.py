"""The costliest files, each against its limit."""

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Kind
from token_budget.api.costliest import Sized
from token_budget.model.instruction_files import sessions_with
from token_budget.model.totals import on_demand
from token_budget.project.project import Project
from token_budget.report.markup import Scale, against, breakable, figure, link, paragraphs, row, section
from token_budget.wording import Capped


def files_section(project: Project, files: Capped[Sized], scale: Scale) -> str:
    if not files.items:
        return ""
    return section(
        "files",
        "The costliest files",
        paragraphs("A command or skill is paid for once it is used, and stays in the conversation.", kind="quiet"),
        scale.legend(memory="memory file or rule", body="command, skill or subagent", limit="limit"),
        *(_file(project, one, scale) for one in files.items),
        paragraphs(files.hint, kind="quiet"),
    )


def _file(project: Project, one: Sized, scale: Scale) -> str:
    bar = scale.bar(("memory" if one.kind in MEMORY_OR_RULE else "body", one.tokens), limit=one.limit)
    is_wordy = one.words > one.word_limit and one.tokens <= one.limit
    notes = [_what(one), f"{one.imported:,} of them imported" if one.imported else ""]
    notes.append(against(one.words, one.word_limit, " words") if is_wordy else against(one.tokens, one.limit))
    if one.kind in INVOKED and (read := on_demand(project, sessions_with(project, one.path)[0], one.path).every_run):
        notes.append(f"plus {read:,} in files it reads")
    return row(link(one.path, one.path), figure(one.tokens), bar, notes)


def _what(one: Sized) -> str:
    kind = "memory file" if one.kind is Kind.MEMORY else one.kind
    if one.folder is None:
        return kind
    return f"{kind}, on every turn" + (f" of work in {breakable(one.folder)}/" if one.folder else "")
