"""The list as a YAML file, in which a person or an agent picks items and makes their decisions."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from typing import Any

import yaml

from token_budget.document.encoding import normalise
from token_budget.edits.extract.choice import Choice
from token_budget.edits.extract.names import LONGEST_NAME
from token_budget.edits.optimize.item import Item
from token_budget.errors import Refusal, UserError
from token_budget.wording import one_line, shorten, visible

VERSION = 1
FIRST_LINE = "# Token Budget plan. Carry it out with: token-budget optimize --apply FILE"

_HELP = """\
# apply  true or false. force also moves what ought to stay, such as a standing rule.
# when   the condition under which the text is read, as in "If the build fails".
# to     for memory: rule or nested (both with paths), or skill (with when). Or a file's path. Empty: a reference.
# paths  the globs for which the text applies, as in ["src/api/**"].
"""
_SEAL = re.compile(r"^# As written: \w+\n", re.MULTILINE)  # a digest of the other lines


def dump(items: Sequence[Item]) -> str:
    text = f"{FIRST_LINE}\n{_HELP}version: {VERSION}\nitems:{'' if items else ' []'}\n" + "".join(
        line + "\n" for item in items for line in _lines(item)
    )
    return text + _seal(text)


def _lines(item: Item) -> Iterator[str]:
    yield ""
    yield _comment(f"{item.path}:{item.line}: {item.title}. Saves {item.saves}.")
    yield from [_comment(f"Recommended. {item.evidence}")] if item.evidence else []
    yield from [_comment(item.decision + " It needs force." * item.needs_force)] if item.decision else []
    yield f"  - id: {item.id}"
    yield f"    apply: {json.dumps(not item.decision)}"
    if item.proposal:
        yield f"    when: {_quoted(item.proposal.when)}"
        yield f"    to: {_quoted(item.proposal.to)}"
        yield from [f"    paths: [{', '.join(map(_quoted, item.proposal.paths))}]"] if item.kind == "move" else []


def _quoted(text: str) -> str:
    return json.dumps(visible(text), ensure_ascii=not text.isprintable())


def _comment(text: str) -> str:
    return "  # " + "".join(character if character.isprintable() else " " for character in one_line(text))


def _seal(text: str) -> str:
    return f"# As written: {sha256(text.encode()).hexdigest()[:8]}\n"


def require_unedited(name: str, text: str, *, replacement: str) -> None:
    """A plan may be replaced only if it holds no decision."""
    load(name, text)
    text = normalise(text).strip() + "\n"
    bare = _SEAL.sub("", text)
    if _seal(bare) not in text and bare != _SEAL.sub("", replacement):
        raise Refusal(f"{name} may hold decisions that a new plan would lose. Delete it, or name another file.")


class _Loader(yaml.SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> object:
        """A value that cannot be built, such as an impossible date, stays a node. No key takes that."""
        try:
            return super().construct_object(node, deep)
        except (ValueError, LookupError, AttributeError):
            return node


def load(name: str, text: str) -> dict[str, Choice]:
    """The picked items' ids, each with its decision."""
    try:
        plan = yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        raise UserError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(plan, dict) or plan.get("version") != VERSION or not isinstance(plan.get("items"), list):
        raise UserError(f"{name} is not a plan of version {VERSION}. Make one with --plan.")
    return choices_in(name, plan["items"])


def choices_in(source: str, entries: Sequence[object]) -> dict[str, Choice]:
    choices = {}
    for number, entry in enumerate(entries, 1):
        given = {key: value for key, value in entry.items() if value is not None} if isinstance(entry, dict) else {}
        fields: dict[str, Any] = {key: _KEYS[key](value) if key in _KEYS else None for key, value in given.items()}
        wrong = [shorten(str(key), 40) for key, value in fields.items() if value is None and key != "apply"]
        if wrong or fields.get("id") is None or fields.get("apply") is None:
            cause = f"has a bad key or value: {wrong[0]}" if wrong else "needs an id, and apply: true, false or force"
            which = f" Its id is {shorten(fields['id'], 40)}." if fields.get("id") else ""
            raise UserError(f"{source}: item {number} {cause}.{which}")
        if fields["apply"]:
            choices[fields["id"]] = Choice(
                fields.get("when", ""), fields.get("to", ""), fields.get("paths", ()), fields["apply"] == "force"
            )
    return choices


def _text(value: object) -> str | None:
    """JSON spells an emoji as two escapes, which YAML leaves apart."""
    if not isinstance(value, str):
        return None
    text = value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return text if visible(text) == text else None


def _path(value: object) -> str | None:
    text = _text(value)
    return text if text is None or all(len(name.encode()) <= LONGEST_NAME for name in text.split("/")) else None


def _globs(value: object) -> tuple[str, ...] | None:
    listed = filter(None, value if isinstance(value, list) else [value])
    globs = [_path(str(one) if type(one) is int else one) for one in listed]
    return None if None in globs else tuple(filter(None, globs))


def _pick(value: object) -> object:
    return value if isinstance(value, bool) or value == "force" else None


# Each gives a key's value as it is used, or None for a bad one.
_KEYS: dict[str, Callable[[object], Any]] = {"id": _text, "apply": _pick, "when": _text, "to": _path, "paths": _globs}
