"""Honest figures for a Slim plan: moved text is deferred, not saved."""

from collections.abc import Iterable, Sequence
from typing import TypedDict

from token_budget.document.text import Span
from token_budget.edits.extract.parts import Stated
from token_budget.edits.slim.plan import Move, Plan, Size, is_over, size_limit, size_of, why_still_large
from token_budget.model.instruction_files import sessions_with
from token_budget.model.totals import on_demand
from token_budget.project.project import Project
from token_budget.reading.cues import cues_for
from token_budget.tokens import o200k
from token_budget.wording import counted


class Amount(TypedDict):
    words: int
    tokens: int


class Moved(Amount):
    title: str
    line: int
    reference: str
    every_run: bool


class Stages(TypedDict):
    before: Amount
    after: Amount
    every_run: Amount
    worst_case: Amount


class FileFigures(Stages):
    path: str
    moves: list[Moved]
    reason: str | None  # why it is still large


class Figures(TypedDict):
    tokenizer: str
    files: list[FileFigures]
    total: Stages
    target_met: bool | None


def figures(project: Project, paths: Sequence[str], plan: Plan) -> Figures:
    with project.trying(plan.change):
        sizes = {path: size_of(project, path) for path in paths}
        always_read = {path: _always_read(project, path) for path in paths}
        texts = {path: project.text(path) or "" for path in plan.references}
    missed = plan.goal_words is not None and sum(size.words for size in sizes.values()) > plan.goal_words
    files = []
    for path, size in sizes.items():
        pairs = [
            (move, reference) for move, reference in zip(plan.moves, plan.references, strict=True) if move.path == path
        ]
        unavoidable = always_read[path] | _smallest_of_each_choice(project, pairs)
        moves = [_moved(project, move, one, texts[one], one in unavoidable) for move, one in pairs]
        files.append(_file(path, size_of(project, path), size, moves))
        if missed or is_over(size, size_limit(project, path)):
            files[-1]["reason"] = why_still_large(project, path, plan.moves, with_target=plan.goal_words is not None)
    total: Stages = {
        "before": _sum(file["before"] for file in files),
        "after": _sum(file["after"] for file in files),
        "every_run": _sum(file["every_run"] for file in files),
        "worst_case": _sum(file["worst_case"] for file in files),
    }
    met = None if plan.goal_words is None else not missed
    return {"tokenizer": o200k.NAME, "files": files, "total": total, "target_met": met}


def _always_read(project: Project, path: str) -> set[str]:
    return {read.load.path for read in on_demand(project, sessions_with(project, path)[0], path).reads if read.tokens}


def _smallest_of_each_choice(project: Project, moves: list[tuple[Move, str]]) -> set[str]:
    """Of options side by side every run takes one, so it reads at least the smallest."""
    choices: dict[Span | None, list[tuple[int, str]]] = {}
    for move, reference in moves:
        document = project.require(move.path)
        around = [
            one
            for one in document.sections
            if one.span.covers(move.unit.span) and one.span.start < move.unit.span.start
        ]
        lead = document.slice(document.own_text(around[-1])) if around else ""
        if move.unit.stated is Stated.OPTION or (move.unit.when and cues_for(lead).choice.search(lead)):
            choices.setdefault(around[-1].span if around else None, []).append((move.gain.tokens, reference))
    return {min(options)[1] for options in choices.values() if len(options) > 1}


def _moved(project: Project, move: Move, reference: str, text: str, is_unavoidable: bool) -> Moved:
    return {
        "title": move.unit.title,
        "line": project.require(move.path).line_of(move.unit.span.start),
        "reference": reference,
        "words": len(text.split()),
        "tokens": o200k.count(text),
        "every_run": not move.unit.when or is_unavoidable,
    }


def _file(path: str, before: Size, after: Size, moves: list[Moved]) -> FileFigures:
    body: Amount = {"words": after.words, "tokens": after.tokens}
    return {
        "path": path,
        "before": {"words": before.words, "tokens": before.tokens},
        "after": body,
        "every_run": _sum([body, *(move for move in moves if move["every_run"])]),
        "worst_case": _sum([body, *moves]),
        "moves": moves,
        "reason": None,
    }


def _sum(amounts: Iterable[Amount]) -> Amount:
    parts = list(amounts)
    return {"words": sum(part["words"] for part in parts), "tokens": sum(part["tokens"] for part in parts)}


def summary(sizes: Stages) -> str:
    """One file's figures, or the total's, in a sentence."""
    before, after = sizes["before"], sizes["after"]
    share = 1 - after["words"] / max(before["words"], 1)
    return (
        f"body {before['words']:,} → {counted(after['words'], 'word')} (-{share:.0%}), {before['tokens']:,} → "
        f"{after['tokens']:,} tokens; every run still reads {sizes['every_run']['tokens']:,} tokens, "
        f"the worst case {sizes['worst_case']['tokens']:,}"
    )
