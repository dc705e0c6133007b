"""The work order for a coding agent. It quotes nothing of the user's text but titles, and has at most 1,500 tokens."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from token_budget.api.brief import Bill, BilledFile, BilledSection, Brief, Places
from token_budget.tokens import o200k
from token_budget.wording import cap, percent, sentence_list, shorten

MOST_TOKENS = 1500
_MOST_SECTIONS = 24

_LITTLE = 300  # tokens

_METHOD_FOR_MEMORY = """\
1. Delete repeats, history, and inventories or overviews that a look at the files gives. Keep any rule hidden in them.
2. Condense in place what most tasks need: everyday commands, and each rule that holds for all work or prevents harm. \
Keep its force, conditions, exceptions, names and numbers. Do the same in the files that many commits load.
3. Only then move what few tasks need, word for word, each file for one topic. A maintainer must want to merge this, \
so make few files, none under 300 tokens, and change nothing else. Moving saves little if most commits would read it.
4. Leave a pointer where the text was, and put none behind another. Name an occasion that an agent can see before \
it acts, and what only that file has. Do not retell it: "Before you change `src/db/**` or add a migration, read \
`{reference}/db.md`. Only that file has the schema rules." An @import saves nothing.
5. If the listing is over a third of the bill, shorten descriptions. Each must still say what it does, and when.
6. Run `token-budget context --history`, `verify` and `check`, or the MCP tools of those names."""

_METHOD_FOR_A_RUN = """\
1. Delete repeats, and explanations that order nothing. Other commands may share a file, so keep what they need.
2. Condense in place the steps that every run takes, gates and prohibitions, placeholders such as $ARGUMENTS, and the \
hand-off. Keep their order, force, conditions, names, commands and output formats. Leave templates as they are.
3. Only then move what most runs do not need, word for word: branches, remedies, long examples. Keep the step that \
decides. A maintainer must want to merge this, so make few new files, none under 300 tokens. Where only some runs need \
a whole file, make its read conditional.
4. Leave a pointer with the condition and what only that file has. Do not retell it: "If the build fails, read \
`{reference}/build.md` and follow it. Only that file has the steps." An @file saves nothing.
5. Run `token-budget timeline {command}`, `verify` and `check`, or the MCP tools of those names. Make sure that the \
timeline still has each step that every run takes."""

_ENDING = """\
 `verify` compares with HEAD. Go through all that it calls gone, weakened or unreachable, and mend each or give a \
reason. It cannot judge meaning, so check two things yourself, rule by rule. A reworded rule must apply exactly where \
it did. A moved rule's pointer must cover all work that needs it, review, debugging and other folders too; if not, \
widen the pointer or put the rule back. Stop short of the goal rather than break this method.

Do not commit. End with the text of a pull request: the tokens before and after, what moved where, and the reason for \
each thing that was dropped."""


def brief(answer: Brief) -> list[str]:
    """The lists are cut until it fits."""
    for limit in range(_MOST_SECTIONS, 0, -1):
        lines = list(_lines(answer, limit))
        if o200k.count("\n".join(lines) + "\n") <= MOST_TOKENS:
            break
    return lines


def _lines(answer: Brief, limit: int) -> Iterator[str]:
    few, command, places = limit // 4 + 1, answer["command"], answer["places"]
    what = f"Every run of {_short(command)}, with its subagents, loads" if command else "Every turn pays for"
    yield "# Trim this project's agent instructions"
    yield from ("", f"{what} {answer['tokens']:,} tokens. {_goal(answer)}, and lose no rule.")
    typical = max((bill["typical"] or 0 for bill in answer["bills"]), default=0)
    if typical > 1.2 * answer["tokens"] and len(answer["files"]) > 1:
        yield f"With the files for its kind of work, a typical task pays for {typical:,}. Halve that too."
    yield from _part("Tokens for each agent", list(_bills(answer["bills"])), few, "context")
    yield from _part(
        "Files", list(map(_file, answer["files"])), few + 1, "timeline" if command else "context --history"
    )
    yield from _sections(answer["sections"], limit)
    problems = [f"- {_short(one['path'])}:{one['line']}: {shorten(one['message'], 160)}" for one in answer["problems"]]
    yield from _part("Mend these too", problems, min(few, 3), "check")
    yield from ("", "## Where text can go", *_places(places, is_a_run=bool(command)))
    if answer["named_by"]:
        named = sentence_list(list(map(_short, answer["named_by"])), few, "`git grep` finds the others.")
        yield f"These name the files, and may assert their text: {named}"
    method = _METHOD_FOR_A_RUN if command else _METHOD_FOR_MEMORY
    method = method.format(reference=_short(places["reference"] or "references"), command=_short(command or ""))
    yield from ("", "## Method", *(method + _ENDING).split("\n"))


def _goal(answer: Brief) -> str:
    if answer["tokens"] <= _LITTLE:
        return "That is little, so cut only what is plainly idle"
    goal = max(int(round(answer["tokens"] / (2 if answer["command"] else 3), -1)), _LITTLE)
    return f"Bring that to {goal:,} or fewer{' for each agent' * (len(answer['bills']) > 1)}"


def _short(path: str) -> str:
    return shorten(path, 120)


def _part(title: str, rows: Sequence[str], limit: int, command: str) -> Iterator[str]:
    shown = cap(rows, limit, rest=f"`token-budget {command}` has all.")
    yield from ("", f"## {title}", *shown.items, *filter(None, [shown.hint])) if rows else ()


def _bills(bills: list[Bill]) -> Iterator[str]:
    """Agents with the same figures share a line."""
    for figures, alike in groupby(bills, _figures):
        yield f"- {', '.join(bill['name'] for bill in alike)}: {figures}"


def _figures(bill: Bill) -> str:
    figures = [f"{bill['tokens']:,} a turn"]
    figures += [f"{bill['listing']:,} of that the listing"] if bill["listing"] else []
    figures += [f"is then told to read {bill['read_at_start']:,}"] if bill["read_at_start"] else []
    figures += [f"{bill['typical']:,} in a typical task"] if bill["typical"] not in (None, bill["tokens"]) else []
    return "; ".join(figures + [f"cuts memory at {bill['limit_bytes']:,} bytes"] * bool(bill["limit_bytes"]))


def _file(file: BilledFile) -> str:
    notes = [f"{file['tokens']:,}"]
    notes += [f"only for {', '.join(file['agents'])}"] if file["agents"] else []
    notes += [
        "for some work" if file["share"] is None else f"for the work of {percent(file['share'])} of commits"
    ] * bool(file["work"])
    notes += ["generated, so edit its source"] if file["generator"] else []
    notes += ["people read it, so leave it as it is, and give agents a digest instead"] * file["is_for_people"]
    return f"- {_short(file['path'])}: {'; '.join(notes)}"


def _sections(sections: list[BilledSection], limit: int) -> Iterator[str]:
    shown = cap(sections, limit, rest="`token-budget show FILE` has all.")
    yield from ("", "## Largest sections (line, tokens)") if sections else ()
    for path, own in groupby(sorted(shown.items, key=lambda one: (one["path"], one["line"])), lambda one: one["path"]):
        yield from (f"{_short(path)}:", *map(_section, own))
    yield from filter(None, [shown.hint])


def _section(section: BilledSection) -> str:
    marks = {"inventory": section["is_inventory"], "states its occasion": section["is_occasional"]}
    notes = [mark for mark, holds in (marks | {"has a placeholder": section["has_placeholder"]}).items() if holds]
    if section["share"] is not None:
        notes.append(f"names {_short(section['folder'])}/, {percent(section['share'])} of commits")
    return (
        f"- {section['line']}, {section['tokens']:,}: {shorten(section['title'], 45)}"
        + f" ({'; '.join(notes)})" * bool(notes)
    )


def _places(places: Places, *, is_a_run: bool) -> Iterator[str]:
    folder, written = _short(places["reference_lies_in"]), _short(places["reference"])
    if not written:
        yield "- This command runs in its users' projects. Place and name a new file as it does the others."
    else:
        spelled = f", named as `{written}/NAME.md`" * (written != folder)
        yield f"- Behind a pointer: `{folder}/NAME.md`{spelled}" + ", or a document that has the text already." * (
            not is_a_run
        )
    for rule in places["rules"][:3]:
        header = rule["header"].replace("\n", "`, `")
        yield f"- {rule['agent']} loads `{rule['path']}` for matching files, with the front matter `{header}`."
    if places["nested"]:
        yield f"- A folder's own memory file is loaded for work there by {', '.join(places['nested'][:4])}."
    if places["rules"] or places["nested"]:
        others = f" {', '.join(places['unserved'])} would miss both, so keep a pointer." if places["unserved"] else ""
        yield f"These arrive only once such a file is opened.{others}"
