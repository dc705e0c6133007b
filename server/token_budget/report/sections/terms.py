"""The meaning of the words and signs that a page has used."""

import re
from html import escape

from token_budget.api.context import NOT_COUNTED
from token_budget.report.markup import section

_TAG = re.compile(r"<[^>]*>")
_ALWAYS = {
    "Tokens": f"Counted exactly, with OpenAI's tokenizer o200k_base. Not counted: {NOT_COUNTED}.",
    "Limit": "The size that a file, a turn or a run should stay under. Set it under “limits” in"
    " token-budget-config.yml, or in the editor's settings.",
}
# Each with a pattern for its use.
_WHERE_USED = {
    "Memory file": (r"\bmemory\b", "A file that an agent loads by itself, such as AGENTS.md or CLAUDE.md."),
    "Turn": (r"\bturn\b", "One request to the model. An agent makes many for each message of yours."),
    "Run": (r"\b(?:a|this|the|each) run\b", "One use of a command, with the commands that follow it."),
    "Always on": (r"\balways.on\b", "Sent on every turn."),
    "Listing": (r"\blisting\b", "The names and descriptions of skills, commands and subagents, sent on every turn."),
    "Body": (r"\bbody\b", "The text of a command, skill or subagent after its front matter."),
    "Context": (r"\bcontext\b", "All that the model is sent in one conversation."),
    "Constitution": (r"\bconstitution\b", "The file of project principles that commands tell the agent to read."),
    "Guard": (r"\bguard", "A few words after an order to read a file: skip it if it is loaded already."),
    "Reference": (r"\breferences?\b(?!/)", "A file that the agent reads only when another file tells it to."),
    "Extract": (r"\bextract\b", "Move text to a file of its own, and leave a line that says when to read it."),
    "Slim": (r"\bslim\b", "Extract every part of a file that is needed only under a condition."),
    "Share": (r"\bshare\b", "Keep one copy of a repeated passage, in a file that each place refers to."),
    "Isolate": (r"\bisolate\b", "Run some steps in a subagent, so that only their summary stays in the conversation."),
    "Standing rule": (
        r"\bstanding rule",
        "A sentence with “always”, “never” or “do not”, which may matter on any turn.",
    ),
    "Concise block": (r"\bconcise block", "The instruction to drop narration that concise mode adds to a memory file."),
    "≥": ("≥", "At least: a hook or a shell command adds text that cannot be counted from here."),
}


def terms_section(page: str) -> str:
    text = _TAG.sub("", page).lower()
    terms = _ALWAYS | {term: meaning for term, (use, meaning) in _WHERE_USED.items() if re.search(use, text)}
    entries = "".join(f"<dt>{term}</dt><dd>{escape(meaning)}</dd>" for term, meaning in terms.items())
    return section("terms", "Words used here", f"<dl>{entries}</dl>")
