"""Files that are read twice, and passages that stand twice."""

from collections.abc import Collection, Iterator
from functools import partial

from token_budget.document.text import Edit, Span
from token_budget.edits.gate import checked
from token_budget.edits.guard.memory_line import add_guard_line, guard_line_files
from token_budget.edits.guard.read import chain_of, guard, guard_edit
from token_budget.edits.optimize.guard_doubts import doubt_about, doubt_about_stripped_text
from token_budget.edits.optimize.item import Item
from token_budget.edits.share.copies import identical_copies, share
from token_budget.errors import Refusal
from token_budget.files.change import Change
from token_budget.model.context import Outcome
from token_budget.model.costs import file_tokens
from token_budget.model.memory import always_on_files
from token_budget.model.repeated_reads import RepeatedRead, repeated_reads
from token_budget.model.repeated_text import every_context, repeated_text_in
from token_budget.model.runs import every_run
from token_budget.model.steps import located_steps, place_of, steps
from token_budget.model.totals import charges
from token_budget.model.trace import traced_runs
from token_budget.model.work import scopes_of
from token_budget.project.generated import is_generated
from token_budget.project.project import Project
from token_budget.project.roles import is_constitution
from token_budget.tokens import o200k
from token_budget.wording import counted

_SMALLEST_GUARDED = 60  # tokens; a guard itself has about 15


def guard_items(project: Project) -> Iterator[Item]:
    """A constitution that generated commands repeat is guarded by one line in memory, which outlasts an upgrade."""
    repeats = [repeat for found in repeated_reads(project).values() for repeat in found]
    by_line = [one for one in repeats if _is_for_the_guard_line(project, one)]
    yield from _guard_line(project, by_line[0]) if by_line else ()
    by_edit: dict[tuple[str, Edit], list[RepeatedRead]] = {}
    for repeat in repeats:
        is_covered = by_line and is_constitution(project, repeat.target) and not _is_attached(project, repeat)
        is_worth_it = file_tokens(project, repeat.target) >= _SMALLEST_GUARDED
        if repeat.in_every_run and is_worth_it and not is_covered and (edit := guard_edit(project, repeat.site)):
            by_edit.setdefault((repeat.site.path, edit), []).append(repeat)
    yield from (_guard(project, *together) for together in by_edit.values())


def _is_attached(project: Project, repeat: RepeatedRead) -> bool:
    return bool(steps(project, repeat.site.path)[repeat.site.step].sent_by)


def _is_for_the_guard_line(project: Project, repeat: RepeatedRead) -> bool:
    path = repeat.site.path
    is_theirs = (
        is_constitution(project, repeat.target) and is_generated(project, path) and not _is_attached(project, repeat)
    )
    return is_theirs and bool(guard_line_files(project, path))


def _guard_line(project: Project, repeat: RepeatedRead) -> Iterator[Item]:
    command = repeat.site.path
    try:
        change = add_guard_line(project, command)
        if change.new_files:  # which may hide another
            checked(project, change)
    except Refusal:
        return
    host = guard_line_files(project, command)[0]
    texts = {old.path: change.result(old) for old in change.edits} | dict(change.new_files)
    added = o200k.count(texts[host])
    yield Item(
        "guard-line",
        host,
        1,
        "Guard the constitution for all commands, with one line",
        "",
        lambda *_: add_guard_line(project, command),
        per_turn=file_tokens(project, host) - added,
        per_run=_most_repeated(project),
        decision=doubt_about_stripped_text(project, repeat),
    )


def _most_repeated(project: Project) -> int:
    """What the run that repeats the constitution most spends on that."""
    most = 0
    for _, session, loads in traced_runs(project, every_run(project)):
        repeats = [load for load in loads if load.outcome is Outcome.REPEAT and is_constitution(project, load.path)]
        most = max(most, sum(charge.tokens for charge in charges(project, session, repeats)))
    return most


def _guard(project: Project, repeat: RepeatedRead, *others: RepeatedRead) -> Item:
    """It pays for its own words, and the first repeat of a chain for those at the chain's start."""
    site, chain = repeat.site, chain_of(project, repeat.site)
    document, span = project.require(site.path), located_steps(project, site.path)[site.step].span
    edit = guard_edit(project, site)
    change = guard(project, site) if len(chain) <= 2 else Change().edit(document, *filter(None, [edit]))
    added = sum(change.after(one).tokens - one.tokens for one in change.edits)
    targets = [one.target for one in (repeat, *others)]
    saved, is_always_on = sum(file_tokens(project, one) for one in targets), site.path in always_on_files(project)
    per_turn = (saved if _is_attached(project, repeat) else 0) - added if is_always_on else 0
    line, scopes = place_of(project, site).line, scopes_of(project, site.path) if per_turn else ()
    return Item(
        "guard",
        site.path,
        line,
        f"Guard this read of {repeat.target}" + (f" and {counted(len(others), 'other file')}" if others else ""),
        f"{document.lines.line(line - 1)}\0{site.step}",
        lambda *_: guard(project, site),
        per_turn=0 if scopes else per_turn,
        scoped=per_turn if scopes else 0,
        scopes=scopes,
        per_run=saved - added - per_turn,
        decision=doubt_about(project, repeat),
        spans=((site.path, span),),
    )


def share_items(project: Project, path: str) -> Iterator[Item]:
    for first, *others in repeated_text_in(project, path):
        copies = identical_copies(project, (first.passage, first.original, *(copy.passage for copy in others)))
        if copies and (saved := _saved_by_sharing(project, copies)) > 0:
            document, span = project.require(path), copies[0][1]
            yield Item(
                "share",
                path,
                document.line_of(span.start),
                f"Keep one copy of a passage that stands {len(copies)} times",
                document.slice(span),
                partial(_share, project, copies),
                per_run=saved,
                decision="Check that the passage can be read from another file.",
                spans=tuple(copies),
            )


def _share(project: Project, copies: list[tuple[str, Span]], _: object, taken: Collection[str]) -> Change:
    return share(project, copies, taken)


def _saved_by_sharing(project: Project, copies: list[tuple[str, Span]]) -> int:
    """In the context that holds most of the copies."""
    change = share(project, copies)
    shorter = {one.path: one.tokens - change.after(one).tokens for one in change.edits}
    most = max(sum(shorter.get(path, 0) for path in set(context)) for context in every_context(project))
    return most - o200k.count(project.require(copies[0][0]).slice(copies[0][1]) + "\n")
