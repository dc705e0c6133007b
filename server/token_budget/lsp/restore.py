"""The commands `tokenBudget.sinceHead` and `tokenBudget.restore`, and the code actions that lead to the latter."""

from bisect import bisect_right
from difflib import SequenceMatcher
from typing import NamedTuple

from token_budget.api.requests import parse
from token_budget.api.verify import Item, fate_of
from token_budget.document.encoding import normalise
from token_budget.document.text import Place
from token_budget.lsp.call import Call
from token_budget.lsp.edit_commands import conclude
from token_budget.lsp.folder import File
from token_budget.lsp.lost import lost_of, summary
from token_budget.lsp.positions import Json
from token_budget.lsp.workspace import Workspace
from token_budget.report.review import reach_change
from token_budget.wording import counted, sentence_list, shorten, visible

_MOST_NAMED = 5  # in a message or a menu
_WIDTH = 60


class _RestoreRequest(NamedTuple):
    only: tuple[str, ...] = ()  # the ids of entries; none stands for all


def _id_of(item: Item) -> str:
    return f"{item['line']}:{item['text']}"


def _quoted(item: Item) -> str:
    return f"“{visible(shorten(item['text'], _WIDTH))}”"


def _with_lines(file: File, items: list[Item]) -> list[tuple[Item, int]]:
    """Each with the line at which it stands now, or would stand."""
    if not items:
        return []
    lost = lost_of(file.folder)
    old, new = (normalise(text or "").split("\n") for text in (lost.head.text(file.path), file.project.text(file.path)))
    blocks = SequenceMatcher(None, old, new).get_opcodes()
    starts = [block[1] for block in blocks]

    def line_now(item: Item) -> int:
        if (to := item["to"]) and to["path"] == file.path:
            return to["line"]
        _, old_start, _, start, end = blocks[bisect_right(starts, item["line"] - 1) - 1]
        return min(start + item["line"] - old_start, end + 1, len(new))

    return [(item, line_now(item)) for item in items]


def _detail(item: Item) -> str:
    words = [f"{fate_of(item).capitalize()}, from line {item['line']}"]
    words += [f"lacks {', '.join(item['missing'])}"] if item["missing"] else []
    if to := item["to"]:
        words.append(f"in {to['path']}: {reach_change(item)}" if item["unreachable"] else f"now: {to['text']}")
    return visible(shorten(" · ".join(words), 4 * _WIDTH))


async def run_since_head(call: Call) -> Json:
    file = call.file()
    items = lost_of(call.folder).now(file.path)
    entries = _with_lines(file, items)
    if items:
        named = sentence_list(list(map(_quoted, items)), _MOST_NAMED, "`token-budget verify` lists all.")
        call.say(f"{file.path}: {summary(items)}: {named} The code action “Restore …” puts them back.")
    return {
        "path": file.path,
        "summary": summary(items),
        "before": lost_of(call.folder).head.text(file.path),
        "items": [{**item, "id": _id_of(item), "line_now": line, "detail": _detail(item)} for item, line in entries],
    }


async def run_restore(call: Call) -> Json:
    async with call.workspace.writing:
        path, lost, only = call.file_to_edit().path, lost_of(call.folder), parse(_RestoreRequest, call.values).only
        chosen = {(item["line"], item["text"]) for item in lost.now(path) if _id_of(item) in only} if only else None
        return await conclude(call, lost.head.restore(path, chosen), "Restore", write=not call.options.preview)


def restore_commands(workspace: Workspace, file: File, at: Place) -> list[Json]:
    """One for each statement that stood next to the cursor, and one for all of the file's."""
    entries = _with_lines(file, lost_of(file.folder).soon(workspace, file))
    near = [item for item, line in entries if at.line - 1 <= line <= at.end_line + 1 or len(entries) == 1]
    offers = [(f"Restore {_quoted(item)} from HEAD", [_id_of(item)]) for item in near[:_MOST_NAMED]]
    if len(entries) > 1:
        offers.append((f"Restore all {counted(len(entries), 'lost statement')} from HEAD", []))
    uri = file.folder.uri_of(file.path)
    return [
        {"title": title, "command": "tokenBudget.restore", "arguments": [{"uri": uri, "only": only}]}
        for title, only in offers
    ]
