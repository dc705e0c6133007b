"""The answers of the queries, as lines of text."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from token_budget.agents import profile
from token_budget.api.context import AgentTotal, Item, Itemised, Native, PackageTotal, Summary
from token_budget.api.count import Sizes
from token_budget.api.effects import Effect
from token_budget.api.optimize import Listed, Savings
from token_budget.api.page import Page
from token_budget.api.refactor import SlimFigures
from token_budget.api.requests import Detail
from token_budget.api.search import Matches
from token_budget.api.show import FileOutline, ShownRead, ShownSection, Verdict
from token_budget.api.tasks import Task, Tasks
from token_budget.api.timeline import RunList, RunTotal, Timeline, TimelineItem
from token_budget.edits.slim.figures import summary
from token_budget.tokens.native import NativeCount
from token_budget.wording import cap, counted, percent, shorten

_EACH_FILE = "Each file: --detail standard"
_RULES = 3
_ALL_IN_JSON = "Use --format json for all."
_EFFECTS = 12
_BAR = 24
_NAME = 46


def _footer(hint: str | None) -> list[str]:
    return [hint] if hint else []


def _native(count: Native | None) -> str:
    return f" ({NativeCount(**count)})" if count else ""


def count(answer: Sizes) -> list[str]:
    rows = [(file["tokens"], file["words"], file["bytes"], file["path"]) for file in answer["files"]]
    if len(rows) > 1:
        rows.append((sum(row[0] for row in rows), sum(row[1] for row in rows), sum(row[2] for row in rows), "total"))
    head = f"{'tokens':>9} {'words':>9} {'bytes':>10}  ({answer['tokenizer']})"
    return [head, *(f"{tokens:>9,} {words:>9,} {size:>10,}  {path}" for tokens, words, size, path in rows)]


def context(answer: Summary | Itemised) -> list[str]:
    totals = answer["items"] if answer["detail"] == "summary" else answer["agents"]
    if not answer["total"] and not totals:
        return ["No agent was detected here. Name one with --agent.", *_packages(answer["packages"])]
    with_parts = len(totals) + 2 * bool(answer["packages"]["total"]) < 4 or answer["detail"] != "summary"
    if any("scoped" in total for total in totals):
        lines = ["On every turn of the work on these files, in o200k tokens:", *map(_at_work, totals)]
    else:
        lines = ["Always on, in o200k tokens:", *(_agent(total, with_parts=with_parts) for total in totals)]
    lines += [f"Not sent: {one['path']}. {one['reason']}" for one in answer["missed"]["items"]]
    lines += _footer(answer["missed"]["hint"])
    lines += _packages(answer["packages"])
    if invoked := answer.get("invoked"):
        lines.append(f"On invoking {invoked['name']}: {invoked['on_invocation']:,}{_native(invoked['native'])}")
        possible = f", up to {invoked['on_demand_conditional']:,} more under a condition"
        lines.append(f"On demand: {invoked['on_demand']:,} on every run{possible}")
    lines.append(f"Not counted: {answer['not_counted']}.")
    if answer["detail"] == "summary":
        return [*lines, *_footer(answer["hint"] or (None if answer["packages"]["hint"] else _EACH_FILE))]
    for (agent, cost), items in groupby(answer["items"], key=lambda item: (item["agent"], item["cost"])):
        lines += ["", f"{agent}, {cost.replace('_', ' ')}:", *map(_item, items)]
    return lines + _footer(answer["hint"])


def tasks(answer: Tasks) -> list[str]:
    if not answer["typical"]:
        return ["No agent was detected here. Name one with --agent."]
    head = f"On every turn of a task, by the last {counted(answer['commits'], 'commit')}" if answer["enough"] else ""
    lines = [f"{head or 'Always on'}, in o200k tokens:"]
    lines += [_task(task, is_averaged=answer["enough"]) for task in answer["typical"].values()]
    lines += ["", f"{'tokens':>8} {'commits':>8}  scoped file"] if answer["total"] else ["No agent gets scoped text."]
    for (path, tokens, share), same in groupby(answer["items"], key=itemgetter("path", "tokens", "share")):
        agents = [one["agent"] for one in same]
        whose = f" ({', '.join(agents)})" if len(agents) < len(answer["typical"]) else ""
        lines.append(f"{tokens:>8,} {'' if share is None else percent(share):>8}  {path}{whose}")
    return [*lines, *_footer(answer["hint"]), "", answer["note"]]


def _task(task: Task, *, is_averaged: bool) -> str:
    line = f"  {task['name']} {task['always_on']:,}"
    if is_averaged:
        line = f"  {task['name']} {task['mean']:,} on average, {task['p90']:,} at the 90th percentile"
        line += f"; {task['always_on']:,} always on"
        line += f"; {task['with_pointers']:,} if it follows pointers" * (task["with_pointers"] != task["mean"])
    return line + f"; {counted(task['not_sent'], 'nested file')} not sent" * bool(task["not_sent"])


def _packages(packages: Page[PackageTotal]) -> list[str]:
    lines = [
        f"Installing {one['name']} adds {'≥' if one['at_least'] else ''}{one['tokens']:,} to every turn."
        for one in packages["items"]
    ]
    return lines + _footer(packages["hint"])


def _agent(total: AgentTotal, *, with_parts: bool) -> str:
    parts = f": memory {total['memory']:,}, listing {total['listing']:,}" if with_parts else ""
    parts += f"; then reads {total['read_at_start']:,}" if total["read_at_start"] else ""
    return f"  {total['name']} {'≥' if total['at_least'] else ''}{total['tokens']:,}{_native(total['native'])}{parts}"


def _at_work(total: AgentTotal) -> str:
    whole = f"{'≥' if total['at_least'] else ''}{total['tokens'] + total['scoped']:,}"
    return f"  {total['name']} {whole}: always on {total['tokens']:,}, scoped {total['scoped']:,}"


def _item(item: Item) -> str:
    what = item["name"] or item["path"] + (f" (from {item['from']})" if item["from"] else "")
    more = f"; on invocation {item['on_invocation']:,}, on demand {item['on_demand']:,}" if "on_demand" in item else ""
    return f"{item['tokens']:>8,}  {item['kind']:<8} {what}{_native(item.get('native'))}{more}"


def peak_of(run: RunTotal) -> str:
    return f"{'≥' if run['at_least'] else ''}{run['peak']:,}"


def run_list(answer: RunList) -> list[str]:
    if not answer["total"]:
        return ["No command here leads to another. `token-budget timeline NAME` shows a single one."]
    rows = [
        f"{peak_of(run):>8} {run['repeated']:>9,} {run['commands']:>9} {run['contexts']:>9}  {run['name']}"
        for run in answer["items"]
    ]
    return [f"{'peak':>8} {'repeated':>9} {'commands':>9} {'contexts':>9}  run", *rows, *_footer(answer["hint"])]


def timeline(answer: Timeline, detail: Detail) -> list[str]:
    run = answer["run"]
    lines = [
        f"{run['name']}: {counted(run['commands'], 'command')} in {counted(run['contexts'], 'context')}, "
        f"{peak_of(run)} tokens in the fullest, {run['repeated']:,} repeated"
    ]
    if run["contexts"] > 1:
        lines.append(f"All contexts together load {run['own']:,} tokens, besides what is always on.")
    if run["up_to"] > run["tokens"]:
        lines.append(f"Up to {run['up_to'] - run['tokens']:,} more under a condition, which the totals leave out.")
    if detail == "summary":
        return lines
    lines += [f"{name} may also go on to {' or '.join(names)}." for name, names in answer["alternatives"].items()]
    lines += _footer(answer["note"])
    for number, items in groupby(answer["items"], key=lambda item: item["context"]):
        lines += ["", f"── context {number} ".ljust(_NAME, "─") + f" {'tokens':>8} {'total':>8}"]
        lines += [_step(item, max(run["peak"], 1), detail) for item in items]
    return lines + _footer(answer["hint"])


def _step(item: TimelineItem, peak: int, detail: Detail) -> str:
    margin = "  " * min(item["depth"], 6)
    name = ("/" if item["kind"] == "body" else "") + item["name"]
    room = _NAME - len(margin)
    start = min(_BAR * (item["running_total"] - item["tokens"]) // peak, _BAR - 1)
    fill = "▒" if item["repeat"] else "█" if item["tokens"] else "░"
    bar = (" " * start + fill * max(round(_BAR * item["size"] / peak), 1))[:_BAR]
    size = f"{item['size']:,}" if item["tokens"] == item["size"] else f"({item['size']:,})"
    where = f" at {item['from']['path']}:{item['from']['line']}" if detail == "full" and item["from"] else ""
    label = margin + (name if len(name) <= room else "…" + name[1 - room :])
    return f"{label:<{_NAME}} {size:>8} {item['running_total']:>8,}  {bar:<{_BAR}} {status_of(item)}{where}".rstrip()


def status_of(item: TimelineItem) -> str:
    return "conditional repeat" if item["repeat"] and item["status"] == "conditional" else item["status"] or ""


def search(answer: Matches, detail: Detail) -> list[str]:
    lines = []
    for item in answer["items"]:
        title = f"  {shorten(item['title'], 70)}" if detail != "summary" else ""
        lines.append(f"{item['tokens']:>6,} tokens  {item['path']}:{item['line']}{title}".rstrip())
        lines += [f"{'':>15}{item['excerpt']}"] if detail == "full" else []
    return lines + _footer(answer["hint"]) if answer["total"] else ["No section matches."]


def show(answer: FileOutline) -> list[str]:
    body = f"body {answer['body_tokens']:,} tokens, {counted(answer['body_words'], 'word')}"
    lines = [f"{answer['path']}: {counted(answer['tokens'], 'token')}; {body}"]
    if sections := answer["sections"]:
        lines += ["", f"{'line':>6} {'tokens':>7}  section", *map(_section, sections, [*sections[1:], None])]
    if answer["reads"]:
        lines += ["", f"{'line':>6} {'tokens':>7}  read", *map(_read, answer["reads"])]
    if answer.get("why"):
        lines += ["", f"{'line':>6}  why", *(line for verdict in answer["why"] for line in _verdict(verdict))]
    return lines + (["", *answer["text"].rstrip("\n").split("\n")] if "text" in answer else [])


def _section(section: ShownSection, following: ShownSection | None) -> str:
    """A reason that comes from a subsection stands there."""
    inherited = following and following["level"] > section["level"] and following["stays"] == section["stays"]
    stays = f"  [stays: {section['stays']}]" if section["stays"] and not inherited else ""
    return f"{section['line']:>6} {section['tokens']:>7,}  {'  ' * (section['level'] - 1)}{section['title']}{stays}"


def _verdict(verdict: Verdict) -> tuple[str, str]:
    what = " ".join(filter(None, [verdict["certainty"], verdict["verb"]]))
    return f"{verdict['line']:>6}  {verdict['written']}: {what}", f"{'':>10}{verdict['reason']} [{verdict['rule']}]"


def _read(read: ShownRead) -> str:
    facts = {"guarded": read["guarded"], "conditional": read["conditional"], "not found": not read["path"]}
    notes = ", ".join(note for note, holds in facts.items() if holds)
    size = f"{read['tokens']:,}" if read["path"] else "-"
    return f"{read['line']:>6} {size:>7}  {read['target']}" + (f" ({notes})" if notes else "")


def slim(answer: SlimFigures) -> list[str]:
    lines = []
    for file in answer["files"]:
        unchanged = f"{counted(file['before']['words'], 'word')}, unchanged"
        lines.append(f"{file['path']}: {summary(file) if file['moves'] else unchanged}")
        for move in file["moves"]:
            when = "every run" if move["every_run"] else "when needed"
            lines.append(f"  {move['words']:>5,} words, {when:<11}  {shorten(move['title'], 50)} → {move['reference']}")
        lines += [f"  Still large. {file['reason']}"] if file["reason"] else []
    lines += [f"{skipped['path']}: left alone. {skipped['reason']}" for skipped in answer["skipped"]]
    lines += [f"Total: {summary(answer['total'])}."] if len(answer["files"]) > 1 else []
    return lines + (["The target is out of reach."] if answer["target_met"] is False else [])


def savings(answer: Savings) -> list[str]:
    left_out = answer["in_generated_files"]
    generated = [f"Left out: {counted(left_out, 'item')} in generated files. Add --generated."] if left_out else []
    lines = [f"{one['path']}:{one['line']}: error: {one['message']}" for one in answer["errors"]]
    for title, is_recommended in (("Recommended", True), ("For you to judge", False)):
        if items := [item for item in answer["items"] if item["recommended"] is is_recommended]:
            lines += [*[""] * bool(lines), f"{'per turn':>8} {'per run':>8}  {title} (tokens saved)"]
            lines += (line for item in items for line in _saving(item))
    closing = [*_footer(answer["note"]), *_footer(answer["common_text"]), *_next_steps(answer), *generated]
    return [*lines, *_footer(answer["hint"]), *[""] * bool(lines), *closing]


def _saving(item: Listed) -> Iterator[str]:
    per_turn = item["per_turn"] if item["average"] is None else item["average"]
    shown = (f"{'~' * (item['average'] is not None)}{per_turn:,}" * bool(per_turn), f"{item['per_run']:,}")
    yield f"{shown[0]:>8} {shown[1] * bool(item['per_run']):>8}  {item['path']}:{item['line']}: {item['title']}"
    recorded = f" ({item['saved_in_period']:,} in the recorded sessions)" if "saved_in_period" in item else ""
    notes = [f"Saves {item['saves']}."] if item["work"] else []
    notes += [f"{item['id']}: {item['evidence'] or item['decision'] or 'automatic'}{recorded}"]
    notes += ["This clears the error."] if item["clears_error"] else []
    rules = cap(item["rules"] if item["recommended"] else [], _RULES, noun="rules", rest="--diff shows all.")
    notes += [*(f"It takes along the rule in line {rule}" for rule in rules.items), *_footer(rules.hint)]
    yield from (f"{'':>19}{note}" for note in notes)


def _next_steps(answer: Savings) -> Iterator[str]:
    automatic, recommended, others = answer["automatic"], answer["recommended"], answer["total"] - answer["recommended"]
    if automatic:
        yield f"Automatic: {automatic:,}. Apply them with --write."
    if recommended > automatic:
        yield f"Recommended: {recommended:,}. Apply them with --recommended --write, or see them first with --diff."
    if others:
        yield f"Yours to decide: {others:,}. Write them to a file with --plan FILE."
    lead = "For a deeper trim" if answer["total"] else "No edit of ours would lower the cost. For a trim"
    yield f"{lead}, give `token-budget brief` to your agent."


def effects(found: list[Effect]) -> list[str]:
    shown = cap(list(dict.fromkeys(_effect(one, found) for one in found)), _EFFECTS, noun="figures", rest=_ALL_IN_JSON)
    return [*shown.items, *_footer(shown.hint)]


def _effect(effect: Effect, among: list[Effect]) -> str:
    """Work on some files names its agent only where the agents' figures differ."""
    what = {"always_on": "On every turn of", "scoped": "For work on", "typical": "A typical task of", "run": "The run"}
    kind, name = effect["kind"], effect["name"]
    if kind in ("always_on", "typical"):
        name = profile(name).name
    elif kind == "scoped" and len({(one["before"], one["after"]) for one in among if one["name"] == name}) > 1:
        name += f" with {profile(effect['agent']).name}"
    return f"{what[kind]} {name}: {effect['before']:,} → {effect['after']:,} tokens"
