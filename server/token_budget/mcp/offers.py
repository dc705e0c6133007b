"""The registry's tools and prompts: their parameters, and one call of them."""

from typing import Literal, get_args, get_origin

from token_budget.api.command import PLAIN, Offer, load
from token_budget.api.registry import COMMANDS
from token_budget.api.requests import type_of
from token_budget.errors import UserError, unknown
from token_budget.mcp.tools import Values, request_from
from token_budget.project.project import Project

Kind = Literal["tool", "prompt"]

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_SCHEMAS: dict[object, Values] = {str: _TEXT, int: {"type": "integer"}, bool: {"type": "boolean"}, tuple: _TEXTS}
_UNLIKE_THE_REQUEST: dict[str, Values] = {"for": _TEXTS, "path": _TEXT, "revisions": _TEXT}


def offers(kind: Kind) -> dict[str, Offer]:
    found = [(name, offer) for name, command in COMMANDS.items() if (offer := getattr(command, kind))]
    return dict(sorted(found, key=lambda pair: pair[1].place))


def schemas(name: str, offer: Offer) -> dict[str, Values]:
    request = COMMANDS[name].request
    return {key: _UNLIKE_THE_REQUEST.get(key) or _schema(type_of(request, key)) for key in offer.parameters.split()}


def _schema(hint: object) -> Values:
    return {"enum": list(get_args(hint))} if get_origin(hint) is Literal else _SCHEMAS[get_origin(hint) or hint]


def call(project: Project, name: str, given: Values, kind: Kind = "tool") -> list[str]:
    """The answer as the command line prints it."""
    offer = offers(kind).get(name)
    if offer is None:
        raise UserError(f"There is no {kind} {name}. There are: {', '.join(offers(kind))}.")
    parameters = schemas(name, offer)
    if others := [key for key in given if key not in parameters]:
        raise unknown(f"argument of {name}:", others[0], parameters)
    if lacking := [key for key in offer.required.split() if not given.get(key)]:
        raise UserError(f"{name} needs {lacking[0]}.")
    project.refresh()
    if problems := project.layered_settings().problems:
        raise UserError(*map(str, problems))
    if kind == "prompt":
        given = {key: _from_text(str(text), parameters[key]) for key, text in given.items() if text}
    if offer.run != PLAIN:
        return list(load("mcp", offer.run, name)(project, given))
    return COMMANDS[name].answer(project, request_from(project, COMMANDS[name].request, given))[1]


def _from_text(text: str, schema: Values) -> object:
    """A prompt's arguments are all text. What does not fit its type stays text, for the request to refuse."""
    match schema.get("type"):
        case "array":
            return text.split()
        case "integer" if text.isdecimal():
            return int(text)
        case "boolean" if text in ("true", "false"):
            return text == "true"
    return text
