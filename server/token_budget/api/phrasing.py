"""Messages in the words of a front end that has no flags. They are written for the command line."""

import re
from typing import Literal, TypeAlias

FrontEnd: TypeAlias = Literal["editor", "agent"]

# What the command line is told, and what stands in its place in an editor and for an agent over MCP.
_PHRASES = [
    (r" --force moves it all the same\.", " The code action “Move … anyway” moves it all the same.", ""),
    (r"--to (\w+) needs --when", r"A move to a \1 needs a condition", ""),
    (r"--to (\w+) needs --paths, as in --paths '(.*?)'", r"This move needs the files that it is for, such as \2", ""),
    (r"--to nested needs (one folder of this project) as --paths", r"A nested file needs \1", ""),
    (r" in a plan, with --plan FILE", " first", ""),
    (r", as in --file=(\S+)\.", r", such as \1.", ""),
    (r"Use --file=(\S+), its source", r"Use its source, \1", ""),
    (r"Use --steps ", "Pick ", ""),
    (r": only --target does that\.", ". To cut it further, use “Trim with an Agent”.", ""),
    (r" Name it, or use --generated\.", "", ""),
    (r", or --lines\.", ", or select some lines.", ""),
    (r"For a command, name its file\.", "For a command or a skill, open its file first.", r"\g<0>"),
    (r"^[a-z-]+-[0-9a-f]{6}: ", "", r"\g<0>"),  # the id of an item of Optimize, which an editor does not show
    (r"`token-budget brief[^`]*`", "“Trim with an Agent”", "the prompt `brief`"),
    (r" (?:Apply them with|Write them to a file with|Add --generated)[^\n]*", "", ""),
    (r"(?<![\w`-])--(agent|detail|limit|history|for|invoke|text|diff)\b(?![^`\n]*` )", r"\1", r"\1"),
]


def phrased_for(front_end: FrontEnd, text: str) -> str:
    for pattern, in_an_editor, for_an_agent in _PHRASES:
        text = re.sub(pattern, in_an_editor if front_end == "editor" else for_an_agent, text)
    return text
