"""What each agent is sent on every turn, and what installing a package would add."""

from collections.abc import Iterator
from html import escape

from token_budget.api.context import Item
from token_budget.api.costliest import EveryTurn
from token_budget.report.markup import Scale, against, breakable, figure, folded, link, paragraphs, row, section
from token_budget.wording import Capped, counted

_PARTS = 10
_KINDS = {"memory": "memory file", "rule": "rule", "extra": "added by a setting or a hook"}
_DESCRIPTIONS = "Names and descriptions of skills, commands and subagents"


def name_of(turn: EveryTurn) -> str:
    return f"Installing {turn.package}" if turn.package else ", ".join(agent["name"] for agent in turn.agents)


def turns_section(agents: list[EveryTurn], packages: Capped[EveryTurn], limit: int, scale: Scale) -> str:
    shown = [*agents, *packages.items]
    if not shown:
        return section("turns", "On every turn", paragraphs("No agent was detected in this project."))
    if not any(turn.total["tokens"] or turn.total["at_least"] for turn in shown):
        names = ", ".join(map(name_of, shown))
        return section("turns", "On every turn", paragraphs(f"This project adds nothing to each request ({names})."))
    about = "A turn is one request to the model. The agent sends this text again with each. Open a row for its parts."
    shipped = "This project also holds plugins or skills for other projects. Installing them would add this:"
    return section(
        "turns",
        "On every turn",
        paragraphs(about if agents else "No agent was detected in this project.", kind="quiet"),
        scale.legend(memory="memory files and rules", listing="descriptions of skills", limit="limit"),
        *(_turn(turn, limit, scale, is_open=turn is shown[0]) for turn in agents),
        paragraphs(shipped if packages.items else "", kind="quiet"),
        *(_turn(turn, limit, scale, is_open=False) for turn in packages.items),
        paragraphs(packages.hint, kind="quiet"),
    )


def _turn(turn: EveryTurn, limit: int, scale: Scale, *, is_open: bool) -> str:
    total = turn.total
    bar = scale.bar(("memory", total["memory"]), ("listing", total["listing"]), limit=limit)
    notes = [against(total["tokens"], limit), *map(escape, _remarks(turn))]
    head = row(breakable(name_of(turn)), figure(total["tokens"], at_least=total["at_least"]), bar, notes, "agent")
    inside = "".join(_parts(turn, scale)) or paragraphs("It loads nothing from this project.")
    return folded(name_of(turn), head, inside, is_open=is_open)


def _remarks(turn: EveryTurn) -> Iterator[str]:
    if turn.total["at_least"]:
        yield "a start-up hook may add more"
    if read := turn.total["read_at_start"]:
        yield f"plus {read:,} in files it says to read"
    for native in (agent["native"] for agent in turn.agents if agent["tokens"]):
        if native:
            yield f"{'about ' * native['estimate']}{native['tokens']:,} as {native['tokenizer']} counts them"


def _parts(turn: EveryTurn, scale: Scale) -> Iterator[str]:
    files, listed = ([item for item in turn.items if (item["kind"] == "listing") == which] for which in (False, True))
    yield from (_file(item, scale) for item in files[:_PARTS])
    if rest := [_file(item, scale) for item in files[_PARTS:]]:
        yield folded(f"{name_of(turn)} files", counted(len(rest), "smaller file"), "".join(rest))
    if listed:
        tokens, key = turn.total["listing"], f"{name_of(turn)} descriptions"
        head = row(_DESCRIPTIONS, figure(tokens), scale.bar(("listing", tokens)), [counted(len(listed), "item")])
        entries = (row(link(item["name"], item["path"]), figure(item["tokens"]), kind="plain") for item in listed)
        yield folded(key, head, "".join(entries))


def _file(item: Item, scale: Scale) -> str:
    note = f"imported by {link(item['from'], item['from'])}" if item["from"] else _KINDS.get(item["kind"], "")
    return row(link(item["path"], item["path"]), figure(item["tokens"]), scale.bar(("memory", item["tokens"])), [note])
