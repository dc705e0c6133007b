"""Honest figures for a Slim plan: moved text is deferred, not saved."""

from collections.abc import Sequence
from typing import Any

from token_budget.edits.slim.plan import Plan, Size, is_over, size_limit, size_of, why_still_large
from token_budget.model.costs import on_demand
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.wording import counted


def figures(project: Project, paths: Sequence[str], plan: Plan) -> dict[str, Any]:
    after, created = project.preview(plan.change), iter(plan.change.new_files)
    words_after = sum(size_of(after, path).words for path in paths)
    missed = plan.goal_words is not None and words_after > plan.goal_words
    files: list[dict[str, Any]] = []
    for path in paths:
        document, size = project.require(path), size_of(after, path)
        certain = {read.path for read in on_demand(after, path) if read.every_run}
        moves = []
        for move in (move for move in plan.moves if move.path == path):
            reference = after.require(next(created).path)
            moves.append(
                {
                    "title": move.unit.title,
                    "line": document.line_of(move.unit.span.start),
                    "reference": reference.path,
                    "words": len(reference.text.split()),
                    "tokens": reference.tokens,
                    "every_run": not move.unit.when or reference.path in certain,
                }
            )
        always = [move for move in moves if move["every_run"]]
        large = missed or is_over(size, size_limit(project, path))
        files.append(
            {
                "path": path,
                "before": size_of(project, path)._asdict(),
                "after": size._asdict(),
                "every_run": _with(size, always),
                "worst_case": _with(size, moves),
                "moves": moves,
                "reason": why_still_large(project, path, plan.moves, with_target=plan.goal_words is not None)
                if large
                else None,
            }
        )
    stages = ("before", "after", "every_run", "worst_case")
    total = {stage: {unit: sum(file[stage][unit] for file in files) for unit in Size._fields} for stage in stages}
    return {
        "tokenizer": o200k.NAME,
        "files": files,
        "total": total,
        "target_met": None if plan.goal_words is None else not missed,
    }


def _with(size: Size, moves: list[dict[str, Any]]) -> dict[str, Any]:
    return {unit: amount + sum(move[unit] for move in moves) for unit, amount in size._asdict().items()}


def summary(sizes: dict[str, Any]) -> str:
    """One file's figures, or the total's, in a sentence."""
    before, after = sizes["before"], sizes["after"]
    share = 1 - after["words"] / max(before["words"], 1)
    return (
        f"body {before['words']:,} → {counted(after['words'], 'word')} (-{share:.0%}), {before['tokens']:,} → "
        f"{after['tokens']:,} tokens; every run still reads {sizes['every_run']['tokens']:,} tokens, "
        f"the worst case {sizes['worst_case']['tokens']:,}"
    )
