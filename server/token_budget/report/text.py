"""The answers of the queries, as lines of text."""

from itertools import groupby

from token_budget.api import Answer
from token_budget.tokens.native import NativeCount
from token_budget.wording import counted, shorten

_BAR = 24
_NAME = 46


def _footer(answer: Answer) -> list[str]:
    return [answer["hint"]] if answer["hint"] else []


def _native(figures: Answer) -> str:
    return f" ({NativeCount(**figures['native'])})" if figures.get("native") else ""


def count(answer: Answer) -> list[str]:
    files = answer["files"]
    total = {"path": "total", **{key: sum(file[key] for file in files) for key in ("tokens", "words", "bytes")}}
    rows = [
        f"{file['tokens']:>9,} {file['words']:>9,} {file['bytes']:>10,}  {file['path']}"
        for file in files + [total] * (len(files) > 1)
    ]
    return [f"{'tokens':>9} {'words':>9} {'bytes':>10}  ({answer['tokenizer']})", *rows]


def context(answer: Answer) -> list[str]:
    summary = answer["detail"] == "summary"
    totals = answer["items"] if summary else answer["agents"]
    if not answer["total"] and not totals:
        return ["No agent was detected here. Name one with --agent."]
    lines = ["Always on, in o200k tokens:"]
    for total in totals:
        parts = f": memory {total['memory']:,}, listing {total['listing']:,}" if len(totals) < 4 or not summary else ""
        lines.append(f"  {total['name']} {'≥' if total['at_least'] else ''}{total['tokens']:,}{_native(total)}{parts}")
    if invoked := answer.get("invoked"):
        lines.append(f"On invoking {invoked['name']}: {invoked['on_invocation']:,}{_native(invoked)}")
        lines.append(
            f"On demand: {invoked['on_demand']:,} on every run, {invoked['on_demand_conditional']:,} more under a"
            " condition"
        )
    lines.append(f"Not counted: {answer['not_counted']}.")
    if summary:
        return [*lines, *(_footer(answer) or ["Each file: --detail standard"])]
    for (agent, cost), items in groupby(answer["items"], key=lambda item: (item["agent"], item["cost"])):
        lines += ["", f"{agent}, {cost.replace('_', ' ')}:"]
        for item in items:
            what = item["name"] or item["path"] + (f" (from {item['from']})" if item["from"] else "")
            more = (
                f"; on invocation {item['on_invocation']:,}, on demand {item['on_demand']:,}"
                if "on_invocation" in item
                else ""
            )
            lines.append(f"{item['tokens']:>8,}  {item['kind']:<8} {what}{_native(item)}{more}")
    return lines + _footer(answer)


def timeline(answer: Answer, detail: str) -> list[str]:
    if "run" not in answer:
        if not answer["total"]:
            return ["No command here leads to another. `token-budget timeline NAME` shows a single one."]
        rows = [
            f"{run['peak']:>8,} {run['repeated']:>9,} {run['commands']:>9} {run['contexts']:>9}  {run['name']}"
            for run in answer["items"]
        ]
        return [f"{'peak':>8} {'repeated':>9} {'commands':>9} {'contexts':>9}  run", *rows, *_footer(answer)]
    run = answer["run"]
    lines = [
        f"{run['name']}: {counted(run['commands'], 'command')} in {counted(run['contexts'], 'context')}, "
        f"{run['peak']:,} tokens in the fullest, {run['repeated']:,} repeated"
    ]
    if detail == "summary":
        return lines
    lines += [
        f"{command} may also go on to {' or '.join(names)} (not counted)."
        for command, names in answer["alternatives"].items()
    ]
    lines += [answer["note"]] if answer["note"] else []
    for number, items in groupby(answer["items"], key=lambda item: item["context"]):
        lines += ["", f"── context {number} ".ljust(_NAME, "─") + f" {'tokens':>8} {'total':>8}"]
        lines += [_step(item, max(run["peak"], 1), detail) for item in items]
    return lines + _footer(answer)


def _step(item: Answer, peak: int, detail: str) -> str:
    margin = "  " * min(item["depth"], 6)
    name = ("/" if item["kind"] == "body" else "") + item["name"]
    room = _NAME - len(margin)
    start = min(_BAR * (item["running_total"] - item["tokens"]) // peak, _BAR - 1)
    fill = "▒" if item["repeat"] else "█" if item["tokens"] else "░"
    bar = (" " * start + fill * max(round(_BAR * item["size"] / peak), 1))[:_BAR]
    size = f"{item['size']:,}" if item["tokens"] == item["size"] else f"({item['size']:,})"
    where = f" at {item['from']['path']}:{item['from']['line']}" if detail == "full" and item["from"] else ""
    label = margin + (name if len(name) <= room else "…" + name[1 - room :])
    return (
        f"{label:<{_NAME}} {size:>8} {item['running_total']:>8,}  {bar:<{_BAR}} {item['status'] or ''}{where}".rstrip()
    )


def search(answer: Answer, detail: str) -> list[str]:
    lines = []
    for item in answer["items"]:
        title = f"  {shorten(item['title'], 70)}" if detail != "summary" else ""
        lines.append(f"{item['tokens']:>6,} tokens  {item['path']}:{item['line']}{title}".rstrip())
        lines += [f"{'':>15}{item['excerpt']}"] if detail == "full" else []
    return lines + _footer(answer) if answer["total"] else ["No section matches."]


def show(answer: Answer) -> list[str]:
    lines = [
        f"{answer['path']}: {counted(answer['tokens'], 'token')}; body {answer['body_tokens']:,} tokens,"
        f" {counted(answer['body_words'], 'word')}"
    ]
    if answer["sections"]:
        lines += ["", f"{'line':>6} {'tokens':>7}  section"]
    for section, following in zip(answer["sections"], [*answer["sections"][1:], None], strict=False):
        inherited = following and following["level"] > section["level"] and following["stays"] == section["stays"]
        stays = f"  [stays: {section['stays']}]" if section["stays"] and not inherited else ""
        lines.append(
            f"{section['line']:>6} {section['tokens']:>7,}  {'  ' * (section['level'] - 1)}{section['title']}{stays}"
        )
    if answer["reads"]:
        lines += ["", f"{'line':>6} {'tokens':>7}  read"]
    for read in answer["reads"]:
        notes = [note for note in ("guarded", "conditional") if read[note]] + ["not found"] * (not read["path"])
        size = f"{read['tokens']:,}" if read["path"] else "-"
        lines.append(f"{read['line']:>6} {size:>7}  {read['target']}" + (f" ({', '.join(notes)})" if notes else ""))
    return lines + (["", answer["text"].rstrip("\n")] if "text" in answer else [])
