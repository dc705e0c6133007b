"""What can be asked, with the defaults and the one check of the values. Paths count from the project's root."""

from collections.abc import Callable, Mapping
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, Union, cast, get_args, get_origin, get_type_hints

from token_budget.errors import UserError, unknown

R = TypeVar("R")

Detail = Literal["summary", "standard", "full"]
Switch = Literal["on", "off", "toggle", "status"]
FailOn = Literal["error", "warning"]
FailFate = Literal["unreachable", "weakened", "gone"]
Count = Annotated[int, range(10**9 + 1)]
Commits = Annotated[int, range(1, 10**6 + 1)]
Percent = Annotated[int, range(1, 100)]

_LIMIT = 20


class ContextRequest(NamedTuple):
    agent: str | None = None
    cwd: str = ""
    files: tuple[str, ...] = ()  # that the agent works on; `for` to a user
    history: Commits | None = None
    invoke: str | None = None
    plugin: str | None = None
    personal: bool = False
    text: bool = False
    detail: Detail = "summary"
    limit: Count = _LIMIT


class TimelineRequest(NamedTuple):
    name: str | None = None
    agent: str | None = None
    detail: Detail = "standard"
    limit: Count = _LIMIT


class SearchRequest(NamedTuple):
    query: str = ""
    personal: bool = False
    detail: Detail = "standard"
    limit: Count = _LIMIT


class ReportRequest(NamedTuple):
    name: str | None = None
    agent: str | None = None
    cwd: str = ""
    personal: bool = False


class SectionRequest(NamedTuple):
    """For `show` and `inline`."""

    file: str
    section: str | None = None
    why: bool = False  # for `show` alone


class ExtractRequest(NamedTuple):
    file: str
    section: str | None = None
    lines: str = ""  # "12-40"; a single number stands for the section around that line
    when: str = ""
    to: str = ""
    paths: tuple[str, ...] = ()
    force: bool = False


class BriefRequest(NamedTuple):
    file: str | None = None  # a command or a skill, for its run; or one memory file


class OptimizeRequest(NamedTuple):
    paths: tuple[str, ...] = ()  # the items in these files or folders, and in the scoped text that comes with them
    only: tuple[str, ...] = ()
    recommended: bool = False  # change what is recommended, and not only what is automatic
    generated: bool = False
    limit: Count = _LIMIT


class UsageRequest(NamedTuple):
    since: str = "30d"
    agent: str | None = None
    limit: Count = _LIMIT


WHOLE_USAGE = UsageRequest(limit=10**9)  # what the lens, the report and `optimize` go by


class DiffRequest(NamedTuple):
    revisions: tuple[str, ...] = ()
    fail_over: str = ""  # "500" or "5%"
    limit: Count = _LIMIT


class VerifyRequest(NamedTuple):
    revisions: tuple[str, ...] = ()
    file: str | None = None  # the statements of this file alone
    fail_on: tuple[FailFate, ...] = ()
    detail: Detail = "standard"
    limit: Count | None = None


class CheckRequest(NamedTuple):
    paths: tuple[str, ...] = ("",)
    guard_line: bool = False
    fail_on: FailOn = "error"
    limit: Count | None = None


class ConciseRequest(NamedTuple):
    state: Switch = "status"
    file: str | None = None


class SlimRequest(NamedTuple):
    files: tuple[str, ...] = ()  # or folders
    folder: str = ""  # with no files: every oversized body here
    target: Percent | None = None
    generated: bool = False


class IsolateRequest(NamedTuple):
    file: str
    steps: tuple[str, ...]


def parse(request: type[R], values: Mapping[str, object]) -> R:
    """A request from a front end's values. One that is absent or null gets its default; unknown keys are left alone."""
    hints = get_type_hints(request, include_extras=True)
    given = {name: values[name] for name in hints if values.get(name) is not None and values[name] != ""}
    if lacking := [name for name in hints if name not in given and is_required(request, name)]:
        raise UserError(f"Give a value for {lacking[0]}.")
    return request(**{name: checked(name, hints[name], value) for name, value in given.items()})


def parse_with_paths(request: type[R], values: Mapping[str, object], path_of: Callable[[str], str]) -> R:
    """The same, where `path_of` makes each path as it was typed count from the project's root."""
    typed = cast(Any, parse(request, values))._asdict()
    paths: dict[str, object] = {"cwd": path_of(typed["cwd"] or ".")} if "cwd" in typed else {}
    paths |= {"file": path_of(typed["file"]) or "."} if typed.get("file") else {}
    paths |= {key: tuple(path_of(name) or "." for name in typed[key]) for key in ("files", "paths") if key in typed}
    return request(**typed | paths)


def is_required(request: Any, field: str) -> bool:
    return field not in request._field_defaults


def type_of(request: Any, field: str) -> Any:
    """Without its range, and without `None`."""
    return _without_none(get_type_hints(request)[field])


def _without_none(hint: Any) -> Any:
    is_union = get_origin(hint) in (Union, UnionType)
    return next(one for one in get_args(hint) if one is not NoneType) if is_union else hint


def checked(name: str, hint: Any, value: object) -> Any:
    hint = _without_none(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        if value not in arguments:
            raise unknown(name, str(value), arguments)
    elif origin is Annotated:
        if type(value) is not int or value not in arguments[1]:
            allowed = arguments[1]
            raise UserError(f"Bad value for {name}: expected a whole number from {allowed[0]} to {allowed[-1]:,}.")
    elif origin is tuple and isinstance(value, list | tuple):
        return tuple(checked(name, arguments[0], item) for item in value)
    elif type(value) is not hint:
        expected = {tuple: "a list", str: "text", bool: "true or false"}.get(origin or hint, "a number")
        raise UserError(f"Bad value for {name}: expected {expected}.")
    return value
