"""The flags of the commands."""

import argparse
from typing import Any, Literal, get_args, get_origin

from token_budget import __version__
from token_budget.api.command import PLAIN, Command
from token_budget.api.registry import COMMANDS
from token_budget.api.requests import Detail, FailOn, is_required, type_of
from token_budget.bounds import USUAL_COMMITS

Parsers = dict[str, argparse.ArgumentParser]

_PATH = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}
_PATH_FIELDS = {"file": "FILE", "files": "FILE", "paths": "PATH", "cwd": "DIR"}
_SERVERS = ("serve", "mcp")


def number(text: str) -> int:
    """The request says which are allowed."""
    return int(text.removesuffix("%"))


def _path(action: argparse.Action) -> None:
    action.complete = _PATH  # type: ignore[attr-defined]


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="token-budget", description="Show and lower the token cost of coding-agent instructions."
    )
    parser.add_argument("--version", action="version", version=f"token-budget {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    parsers: Parsers = {}
    for name, command in COMMANDS.items():
        if command.cli:
            description = None if name in _SERVERS else command.description
            parsers[name] = commands.add_parser(name, help=command.description, description=description)
        if command.cli == PLAIN:
            _add_fields(_common(parsers[name]), command)
    for add in (_add_check, _add_queries, _add_history, _add_edits, _add_others):
        add(parsers)
    return parser


def _add_fields(sub: argparse.ArgumentParser, command: Command) -> None:
    """A field without a default is an argument, and so is `file`. Any other is a flag."""
    for field, about in command.flags.items():
        name = field if is_required(command.request, field) or field == "file" else "--" + field.replace("_", "-")
        action = sub.add_argument(name, help=about or None, **_way_to_type(type_of(command.request, field)))
        if field == "file" and not is_required(command.request, field):
            action.nargs, action.required = "?", False
        if field in _PATH_FIELDS:
            action.metavar = _PATH_FIELDS[field] + ("[#SECTION]" if hasattr(command.request, "section") else "")
            _path(action)


def _way_to_type(hint: Any) -> dict[str, Any]:
    ways: dict[object, dict[str, Any]] = {
        bool: {"action": "store_true"},
        int: {"type": number, "metavar": "N"},
        tuple: {"action": "extend", "nargs": "+"},
        Literal: {"choices": get_args(hint)},
    }
    return ways.get(get_origin(hint) or hint, {})


def _common(sub: argparse.ArgumentParser, *formats: str, limit: bool = False) -> argparse.ArgumentParser:
    sub.add_argument("--format", choices=("text", "json", *formats), default="text")
    sub.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="override a setting")
    if limit:
        sub.add_argument("--limit", type=number, metavar="N", help="most items shown")
        sub.add_argument("--detail", choices=get_args(Detail))
    return sub


def _writes(sub: argparse.ArgumentParser) -> None:
    sub.add_argument("--write", action="store_true", help="make the change; otherwise print it as a diff")


def _revisions(sub: argparse.ArgumentParser) -> None:
    sub.add_argument(
        "revisions", nargs="*", metavar="REF", help="by default HEAD and the work tree; A...B from the merge base"
    )


def _add_check(parsers: Parsers) -> None:
    sub = _common(parsers["check"], "sarif", "github")
    _path(sub.add_argument("paths", nargs="*", metavar="PATH", help="files or folders; by default the current folder"))
    sub.add_argument("--fix", action="store_true", help="guard repeated reads and drop repeated concise blocks")
    sub.add_argument("--diff", action="store_true", help="print what --fix would change, and change nothing")
    sub.add_argument(
        "--guard-line", action="store_true", help="with --fix: guard Spec Kit's commands by one line in the memory file"
    )
    sub.add_argument("--fail-on", choices=get_args(FailOn), help="the level that gives exit code 1")
    _path(
        sub.add_argument("--baseline", metavar="FILE", help="report only what is new or has grown since this baseline")
    )
    _path(sub.add_argument("--write-baseline", metavar="FILE", help="accept the present findings"))
    sub.add_argument("--limit", type=number, metavar="N", help="most findings shown")
    sub.add_argument("--no-cache", action="store_true", help="neither read nor write the cache of a large project")


def _add_queries(parsers: Parsers) -> None:
    sub = _common(parsers["count"])
    _path(sub.add_argument("files", nargs="+", metavar="FILE"))

    sub = _common(parsers["context"], "html", limit=True)
    sub.add_argument("--agent", metavar="ID", help="one agent, detected or not")
    _path(sub.add_argument("--cwd", default=".", metavar="DIR", help="the folder in which the agent starts"))
    work = sub.add_mutually_exclusive_group()
    about = "add the scoped text that comes with these files or folders, which need not exist"
    _path(work.add_argument("--for", dest="files", action="extend", nargs="+", metavar="FILE", help=about))
    about = f"take the last N commits as sample tasks; by default {USUAL_COMMITS}"
    work.add_argument("--history", type=number, nargs="?", const=USUAL_COMMITS, metavar="N", help=about)
    sub.add_argument("--plugin", metavar="NAME", help="add a package that this project ships, as if installed")
    sub.add_argument("--invoke", metavar="NAME", help="add a command or skill")
    sub.add_argument("--personal", action="store_true", help="add your own files, and those above the repository")
    sub.add_argument("--usage", action="store_true", help="with --format html: add what the transcripts say")
    sub.add_argument("--text", action="store_true", help="print the text itself")

    sub = _common(parsers["timeline"], "html", limit=True)
    sub.add_argument("name", nargs="?", metavar="NAME")
    sub.add_argument("--agent", metavar="ID", help="whose always-on text starts each context")

    sub = _common(parsers["search"], limit=True)
    sub.add_argument("query", nargs="+", metavar="QUERY")
    sub.add_argument("--personal", action="store_true", help="search your own files too")


def _add_history(parsers: Parsers) -> None:
    sub = _common(parsers["usage"])
    sub.add_argument("--since", metavar="30d|DATE|all", help="the period; by default 30d")
    sub.add_argument("--agent", metavar="ID", help="one agent's transcripts only")
    sub.add_argument("--limit", type=number, metavar="N", help="most files shown")

    sub = _common(parsers["diff"], "markdown")
    _revisions(sub)
    sub.add_argument(
        "--fail-over", metavar="N", help="exit with 1 if a figure grows by more tokens, or by more than N%%"
    )
    sub.add_argument("--limit", type=number, metavar="N", help="most figures shown")

    sub = _common(parsers["verify"], "markdown", "github", limit=True)
    _revisions(sub)
    sub.add_argument(
        "--fail-on", metavar="FATE,...", help="exit with 1 if a statement is unreachable, weakened or gone"
    )


def _add_edits(parsers: Parsers) -> None:
    sub = _common(parsers["concise"])
    sub.add_argument("state", nargs="?", choices=("on", "off", "status"), default="status")
    _path(sub.add_argument("--file", metavar="PATH", help="the memory file to use"))

    sub = _common(parsers["optimize"])
    _path(sub.add_argument("paths", nargs="*", metavar="PATH", help="only these, and the scoped text for them"))
    sub.add_argument("--limit", type=number, metavar="N", help="most items shown")
    sub.add_argument("--only", metavar="ID,...", help="these items, in place of the automatic ones")
    sub.add_argument("--recommended", action="store_true", help="the recommended items, in place of the automatic ones")
    sub.add_argument("--generated", action="store_true", help="also edit files that another tool generates")
    sub.add_argument("--usage", action="store_true", help="rank by how often each file was used in 30 days")
    sub.add_argument("--diff", action="store_true", help="print the change, and do not make it")
    way = sub.add_mutually_exclusive_group()
    way.add_argument("--write", action="store_true", help="apply the automatic items")
    _path(way.add_argument("--plan", metavar="FILE", help="write the list as a plan to edit"))
    _path(way.add_argument("--apply", metavar="FILE", help="carry out a plan"))

    sub = _common(parsers["slim"])
    _path(sub.add_argument("files", nargs="*", metavar="FILE", help="by default, every oversized body"))
    sub.add_argument("--target", type=number, metavar="PERCENT", help="cut the files' total of words by this much")
    sub.add_argument("--generated", action="store_true", help="also edit files that another tool generates")
    _writes(sub)

    sub = _common(parsers["extract"])
    _path(sub.add_argument("file", metavar="FILE[#SECTION]"))
    sub.add_argument("--lines", metavar="A-B", help="these lines, in place of a section")
    sub.add_argument("--when", metavar="TEXT", help="the condition under which the text is read")
    sub.add_argument("--to", metavar="PLACE", help="a file; or for memory: rule, nested or skill")
    sub.add_argument(
        "--paths", action="extend", nargs="+", metavar="GLOB", help="the files that a rule or nested memory is for"
    )
    sub.add_argument("--force", action="store_true", help="also move what ought to stay")
    _writes(sub)

    sub = _common(parsers["inline"])
    _path(sub.add_argument("file", metavar="FILE[#SECTION]"))
    _writes(sub)

    sub = _common(parsers["isolate"])
    _path(sub.add_argument("file", metavar="FILE"))
    sub.add_argument("--steps", required=True, metavar="A,B", help="the commands to isolate")
    _writes(sub)


def _add_others(parsers: Parsers) -> None:
    sub = parsers["serve"]
    sub.add_argument("--stdio", action="store_true", help="use standard input and output (the default)")
    sub.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    parsers["mcp"].set_defaults(set=[])
    _common(parsers["explain"]).add_argument("rule", nargs="?", metavar="RULE")
    _common(parsers["schema"])
    _common(parsers["completion"]).add_argument("shell", choices=tuple(_PATH))
