"""What the registry says of a command. It names its functions in strings, so each is imported only when it runs."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any, NamedTuple, cast

PLAIN = "plain"  # in place of a function: the front end makes the request, and shows what the handler answers


def load(package: str, name: str, command: str = "") -> Callable[..., Any]:
    """`name` is `module:function`. A module alone stands for its function `run_COMMAND`."""
    module, function = name.split(":") if ":" in name else (name, f"run_{command}")
    return cast(Callable[..., Any], getattr(import_module(f"token_budget.{package}.{module}"), function))


class Handler(NamedTuple):
    answer: str  # in `api`; it takes the project and the request
    render: str  # in `report`; it takes the answer, and then any fields of the request by their names
    when: str = ""  # a field that the request must have set


class Offer(NamedTuple):
    """A tool or a prompt of MCP. An agent pays for a tool's definition on every turn, so each word counts."""

    description: str
    parameters: str = ""  # separated by spaces
    required: str = ""
    run: str = PLAIN
    place: int = 99  # in the list that the agent gets


class Command(NamedTuple):
    """A front end offers the command if its field is `PLAIN`, or names a module of that front end's package."""

    description: str
    request: Any = None  # its type
    handlers: Sequence[Handler] = ()  # for the front ends on which it is `PLAIN`; the first that fits answers
    cli: str = ""
    flags: Mapping[str, str] = {}  # with `cli=PLAIN`: the request's fields that can be typed, each with its help
    lsp: str = ""
    tool: Offer | None = None
    prompt: Offer | None = None

    def answer(self, project: object, request: object) -> tuple[Any, list[str]]:
        """As JSON, and as lines of text."""
        handler = next(one for one in self.handlers if not one.when or getattr(request, one.when))
        answer, render = load("api", handler.answer)(project, request), load("report", handler.render)
        fields = render.__code__.co_varnames[1 : render.__code__.co_argcount]
        return answer, render(answer, *(getattr(request, field) for field in fields))
