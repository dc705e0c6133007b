"""The commands and their flags."""

import argparse
from typing import TYPE_CHECKING, get_args

from token_budget import __version__
from token_budget.api.requests import Detail, FailOn
from token_budget.bounds import USUAL_COMMITS

if TYPE_CHECKING:
    Commands = argparse._SubParsersAction[argparse.ArgumentParser]

_PATH = {"bash": "_shtab_compgen_files", "zsh": "_files", "tcsh": "f"}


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

    for add in (_add_check, _add_queries, _add_history, _add_edits, _add_others):
        add(commands)
    return parser


def _command(
    commands: "Commands", name: str, summary: str, *formats: str, limit: bool = False
) -> argparse.ArgumentParser:
    sub = commands.add_parser(name, help=summary, description=summary)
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


def _add_check(commands: "Commands") -> None:
    sub = _command(commands, "check", "Report findings.", "sarif", "github")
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


def _add_queries(commands: "Commands") -> None:
    sub = _command(commands, "count", "Count the tokens of files.")
    _path(sub.add_argument("files", nargs="+", metavar="FILE"))

    sub = _command(commands, "context", "Show what each agent is sent.", "html", limit=True)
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

    sub = _command(commands, "timeline", "Show a run step by step, or list the runs.", "html", limit=True)
    sub.add_argument("name", nargs="?", metavar="NAME")
    sub.add_argument("--agent", metavar="ID", help="whose always-on text starts each context")

    sub = _command(commands, "search", "Find sections, with their cost.", limit=True)
    sub.add_argument("query", nargs="+", metavar="QUERY")
    sub.add_argument("--personal", action="store_true", help="search your own files too")

    sub = _command(commands, "show", "Show the sections and reads of a file.")
    _path(sub.add_argument("file", metavar="FILE[#SECTION]"))
    sub.add_argument("--why", action="store_true", help="say why each read is taken as it is")


def _add_history(commands: "Commands") -> None:
    sub = _command(commands, "usage", "Show how often each file was really used, from the agents' transcripts.")
    sub.add_argument("--since", metavar="30d|DATE|all", help="the period; by default 30d")
    sub.add_argument("--agent", metavar="ID", help="one agent's transcripts only")
    sub.add_argument("--limit", type=number, metavar="N", help="most files shown")

    sub = _command(commands, "diff", "Compare the costs at two git revisions.", "markdown")
    _revisions(sub)
    sub.add_argument(
        "--fail-over", metavar="N", help="exit with 1 if a figure grows by more tokens, or by more than N%%"
    )
    sub.add_argument("--limit", type=number, metavar="N", help="most figures shown")

    summary = "Say what became of each instruction between two git revisions."
    sub = _command(commands, "verify", summary, "markdown", "github", limit=True)
    _revisions(sub)
    sub.add_argument(
        "--fail-on", metavar="FATE,...", help="exit with 1 if a statement is unreachable, weakened or gone"
    )


def _add_edits(commands: "Commands") -> None:
    sub = _command(commands, "concise", "Switch concise mode, or show its state.")
    sub.add_argument("state", nargs="?", choices=("on", "off", "status"), default="status")
    _path(sub.add_argument("--file", metavar="PATH", help="the memory file to use"))

    sub = _command(commands, "optimize", "List the edits that would lower the cost, largest saving first.")
    _path(sub.add_argument("paths", nargs="*", metavar="PATH", help="only these, and the scoped text for them"))
    sub.add_argument("--limit", type=number, metavar="N", help="most items shown")
    sub.add_argument("--only", metavar="ID,...", help="these items, in place of the automatic ones")
    sub.add_argument("--generated", action="store_true", help="also edit files that another tool generates")
    sub.add_argument("--usage", action="store_true", help="rank by how often each file was used in 30 days")
    sub.add_argument("--diff", action="store_true", help="print the change, and do not make it")
    way = sub.add_mutually_exclusive_group()
    way.add_argument("--write", action="store_true", help="apply the automatic items")
    _path(way.add_argument("--plan", metavar="FILE", help="write the list as a plan to edit"))
    _path(way.add_argument("--apply", metavar="FILE", help="carry out a plan"))

    sub = _command(commands, "slim", "Move text from large bodies to references.")
    _path(sub.add_argument("files", nargs="*", metavar="FILE", help="by default, every oversized body"))
    sub.add_argument("--target", type=number, metavar="PERCENT", help="cut the files' total of words by this much")
    sub.add_argument("--generated", action="store_true", help="also edit files that another tool generates")
    _writes(sub)

    sub = _command(commands, "extract", "Move one section to a reference.")
    _path(sub.add_argument("file", metavar="FILE[#SECTION]"))
    sub.add_argument("--lines", metavar="A-B", help="these lines, in place of a section")
    sub.add_argument("--when", metavar="TEXT", help="the condition under which the text is read")
    sub.add_argument("--to", metavar="PLACE", help="a file; or for memory: rule, nested or skill")
    sub.add_argument(
        "--paths", action="extend", nargs="+", metavar="GLOB", help="the files that a rule or nested memory is for"
    )
    sub.add_argument("--force", action="store_true", help="also move what ought to stay")
    _writes(sub)

    sub = _command(commands, "inline", "Put references back into a file.")
    _path(sub.add_argument("file", metavar="FILE[#SECTION]"))
    _writes(sub)

    sub = _command(commands, "isolate", "Run steps of a pipeline in a subagent.")
    _path(sub.add_argument("file", metavar="FILE"))
    sub.add_argument("--steps", required=True, metavar="A,B", help="the commands to isolate")
    _writes(sub)


def _add_others(commands: "Commands") -> None:
    sub = commands.add_parser("serve", help="Run the language server.")
    sub.add_argument("--stdio", action="store_true", help="use standard input and output (the default)")
    sub.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    commands.add_parser("mcp", help="Serve the read-only commands to an agent, over MCP.").set_defaults(set=[])
    _command(commands, "explain", "Explain a rule, or list the rules.").add_argument("rule", nargs="?", metavar="RULE")
    _command(commands, "schema", "Print the JSON Schema of the settings.")
    _command(commands, "completion", "Print a completion script.").add_argument("shell", choices=tuple(_PATH))
