"""Every command, and the front ends that offer it. The order is that of `--help`."""

from token_budget.api import requests
from token_budget.api.command import PLAIN, Command, Handler, Offer

COMMANDS = {
    "check": Command(
        "Report findings.",
        requests.CheckRequest,
        cli="check",
        tool=Offer("Oversized, repeated or unloaded instructions.", "path limit", run="tools", place=5),
    ),
    "count": Command("Count the tokens of files.", cli="inspect"),
    "context": Command(
        "Show what each agent is sent.",
        requests.ContextRequest,
        cli="inspect",
        lsp="commands",
        tool=Offer(
            "Tokens sent on every turn. for: while working on these files. history: in the last N commits' tasks."
            " invoke: add a command or skill.",
            "agent for history invoke detail limit",
            run="tools",
            place=1,
        ),
    ),
    "timeline": Command(
        "Show a run step by step, or list the runs.",
        requests.TimelineRequest,
        [Handler("timeline:timeline", "text:timeline", when="name"), Handler("timeline:list_runs", "text:run_list")],
        cli="inspect",
        lsp=PLAIN,
        tool=Offer("What a command's run loads, step by step. No name: list the runs.", "name limit", place=2),
    ),
    "search": Command(
        "Find sections, with their cost.",
        requests.SearchRequest,
        [Handler("search:search", "text:search")],
        cli="inspect",
        lsp=PLAIN,
        tool=Offer(
            "Sections of instruction files that match, with their tokens.",
            "query limit",
            required="query",
            run="tools",
            place=3,
        ),
    ),
    "show": Command(
        "Show the sections and reads of a file.",
        requests.SectionRequest,
        [Handler("show:show", "text:show")],
        cli=PLAIN,
        flags={"file": "", "why": "say why each path and command is a step, or is none"},
        lsp=PLAIN,
        tool=Offer("A file's sections and reads; FILE#SECTION adds its text.", "file why", required="file", place=4),
    ),
    "usage": Command(
        "Show how often each file was really used, from the agents' transcripts.", cli="history", lsp="commands"
    ),
    "diff": Command(
        "Compare the costs at two git revisions.",
        requests.DiffRequest,
        [Handler("diff:diff", "history:diff")],
        cli="history",
        lsp=PLAIN,
        tool=Offer(
            "Costs that changed. revisions: as in git, 'A B' or 'A...B'; default HEAD and the work tree.",
            "revisions limit",
            place=7,
        ),
    ),
    "verify": Command(
        "Say what became of each instruction between two git revisions.",
        requests.VerifyRequest,
        [Handler("verify:verify", "verify:as_text")],
        cli="history",
        lsp="commands",
        tool=Offer(
            "After a trim: which instructions are gone, weakened, reworded, moved or unreachable.",
            "revisions detail limit",
            place=8,
        ),
    ),
    "brief": Command(
        "Print a work order with which a coding agent trims the instructions.",
        requests.BriefRequest,
        [Handler("brief:brief", "brief:brief")],
        cli=PLAIN,
        flags={"file": "a command or a skill; by default, the text that is always on"},
        lsp=PLAIN,
        prompt=Offer("Trim this project's instructions, or one command's or skill's file, and lose no rule.", "file"),
    ),
    "concise": Command("Switch concise mode, or show its state.", cli="concise", lsp="concise_command"),
    "optimize": Command(
        "List the edits that would lower the cost, the recommended ones first.",
        requests.OptimizeRequest,
        cli="refactor",
        lsp="edit_commands",
        tool=Offer("Edits that would save tokens, ranked. Changes nothing.", "paths limit", run="tools", place=6),
    ),
    "slim": Command("Move text from large bodies to references.", cli="refactor", lsp="edit_commands"),
    "extract": Command("Move one section to a reference.", cli="refactor", lsp="edit_commands"),
    "inline": Command("Put references back into a file.", cli="refactor"),
    "isolate": Command("Run steps of a pipeline in a subagent.", cli="refactor"),
    "serve": Command("Run the language server.", cli="about"),
    "mcp": Command("Serve the read-only commands to an agent, over MCP.", cli="about"),
    "explain": Command("Explain a rule, or list the rules.", cli="about"),
    "schema": Command("Print the JSON Schema of the settings.", cli="about"),
    "completion": Command("Print a completion script.", cli="about"),
    "report": Command("Make the report's page.", lsp="report_command"),
    "apply": Command("Carry out a code action.", lsp="edit_commands"),
    "undo": Command("Take back the last edit of several files.", lsp="undo"),
    "sinceHead": Command("List what a file has lost since HEAD.", lsp="restore:run_since_head"),
    "restore": Command("Put lost statements back.", lsp="restore"),
}
