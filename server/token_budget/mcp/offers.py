"""The registry's tools: their parameters, and one call of them."""

from typing import Literal, get_args, get_origin

from token_budget.api.command import PLAIN, Offer, load
from token_budget.api.registry import COMMANDS
from token_budget.api.requests import type_of
from token_budget.errors import UserError, unknown
from token_budget.mcp.tools import Values, request_from
from token_budget.project.project import Project

_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_SCHEMAS: dict[object, Values] = {str: _TEXT, int: {"type": "integer"}, bool: {"type": "boolean"}, tuple: _TEXTS}
_UNLIKE_THE_REQUEST: dict[str, Values] = {"for": _TEXTS, "path": _TEXT, "revisions": _TEXT}


def offers() -> dict[str, Offer]:
    found = [(name, command.tool) for name, command in COMMANDS.items() if command.tool]
    return dict(sorted(found, key=lambda pair: pair[1].place))


def schemas(name: str, offer: Offer) -> dict[str, Values]:
    request = COMMANDS[name].request
    return {key: _UNLIKE_THE_REQUEST.get(key) or _schema(type_of(request, key)) for key in offer.parameters.split()}


def _schema(hint: object) -> Values:
    return {"enum": list(get_args(hint))} if get_origin(hint) is Literal else _SCHEMAS[get_origin(hint) or hint]


def call(project: Project, name: str, given: Values) -> list[str]:
    """The answer as the command line prints it."""
    offer = offers().get(name)
    if offer is None:
        raise UserError(f"There is no tool {name}. There are: {', '.join(offers())}.")
    parameters = schemas(name, offer)
    if others := [key for key in given if key not in parameters]:
        raise unknown(f"argument of {name}:", others[0], parameters)
    if lacking := [key for key in offer.required.split() if not given.get(key)]:
        raise UserError(f"{name} needs {lacking[0]}.")
    project.refresh()
    if problems := project.layered_settings().problems:
        raise UserError(*map(str, problems))
    if offer.run != PLAIN:
        return list(load("mcp", offer.run)(project, given))
    return COMMANDS[name].answer(project, request_from(project, COMMANDS[name].request, given))[1]
