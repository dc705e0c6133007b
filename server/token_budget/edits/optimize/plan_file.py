"""The list as a YAML file, in which a person or an agent picks items and makes their decisions."""

import json
from collections.abc import Iterator, Sequence

import yaml

from token_budget.edits.extract.choice import Choice
from token_budget.edits.optimize.item import Item
from token_budget.errors import UserError
from token_budget.wording import one_line

VERSION = 1
FIRST_LINE = "# Token Budget plan. Carry it out with: token-budget optimize --apply FILE"

_HELP = """\
# apply  true or false. force also moves what ought to stay, such as a standing rule.
# when   the condition under which the text is read, as in "If the build fails".
# to     for memory: rule or nested (both with paths), or skill (with when). Or a file's path. Empty: a reference.
# paths  the globs for which the text applies, as in ["src/api/**"].
"""
_KEYS = {"id": str, "apply": bool | str, "when": str, "to": str, "paths": list | str}


def dump(items: Sequence[Item]) -> str:
    return f"{FIRST_LINE}\n{_HELP}version: {VERSION}\nitems:{'' if items else ' []'}\n" + "".join(
        line + "\n" for item in items for line in _lines(item)
    )


def _lines(item: Item) -> Iterator[str]:
    figures = (f"{tokens:,} a {unit}" for tokens, unit in ((item.per_turn, "turn"), (item.per_run, "run")) if tokens)
    yield ""
    yield _comment(f"{item.path}:{item.line}: {item.title}. Saves {' and '.join(figures)}.")
    yield from [_comment(item.decision + " It needs force." * item.needs_force)] if item.decision else []
    yield f"  - id: {item.id}"
    yield f"    apply: {json.dumps(not item.decision)}"
    if item.proposal:
        yield f"    when: {json.dumps(item.proposal.when)}"
        yield f"    to: {json.dumps(item.proposal.to)}"
        yield from [f"    paths: {json.dumps(item.proposal.paths)}"] if item.kind == "move" else []


def _comment(text: str) -> str:
    return "  # " + "".join(character if character.isprintable() else " " for character in one_line(text))


def load(name: str, text: str) -> dict[str, Choice]:
    """The picked items' ids, each with its decision."""
    try:
        plan = yaml.safe_load(text)
    except (yaml.YAMLError, RecursionError) as error:
        raise UserError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(plan, dict) or plan.get("version") != VERSION or not isinstance(plan.get("items"), list):
        raise UserError(f"{name} is not a plan of version {VERSION}. Make one with --plan.")
    return choices_in(name, plan["items"])


def choices_in(source: str, entries: Sequence[object]) -> dict[str, Choice]:
    choices = {}
    for number, entry in enumerate(entries, 1):
        fields = {key: value for key, value in entry.items() if value is not None} if isinstance(entry, dict) else {}
        wrong = [key for key, value in fields.items() if key not in _KEYS or not isinstance(value, _KEYS[key])]
        if wrong or "id" not in fields or fields.get("apply") not in (True, False, "force"):
            cause = f"has a bad key or value: {wrong[0]}" if wrong else "needs an id, and apply: true, false or force"
            raise UserError(f"{source}: item {number} {cause}.")
        paths = fields.get("paths", [])
        globs = tuple(map(str, filter(None, paths if isinstance(paths, list) else [paths])))
        if fields["apply"]:
            choices[fields["id"]] = Choice(
                fields.get("when", ""), fields.get("to", ""), globs, fields["apply"] == "force"
            )
    return choices
