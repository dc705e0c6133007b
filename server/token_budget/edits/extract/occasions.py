"""Titles that name something which few tasks do, as conditions in the author's own words. English only."""

import re

from token_budget.reading.cues import cues_for

_DECORATION = re.compile(r"^[\W\d_]*(?=[A-Za-z])|[:.?]$| \(v[\d.]+\)$")  # "🚀 ", "2. ", " (v2.1)"
# "Adding a provider", "How to add a new rule": something that is done now and then, to one thing
_OCCASION = re.compile(r"(?:(?P<doing>\w{3,}ing)|(?:how )?to (?P<do>\w+)) (?P<what>(?:an?|new) .{2,60})", re.IGNORECASE)
# What most tasks make or do at some point
_EVERYDAY = re.compile(
    r"\b(?:tests?|code|changes?|commits?|PRs?|pull requests?|branch|features?|files?|tasks?|work|session|bugs?|fix"
    r"|functions?|class|comments?|messages?|plan|issue|request|components?|dependenc\w+|review\w*)\b",
    re.IGNORECASE,
)
# With any other verb, as in "Deprecating a feature", even an everyday thing is an occasion.
_RARE_VERB = re.compile(r"(?:deprecat|backport|releas|publish|deploy|benchmark|profil|upgrad|vendor)", re.IGNORECASE)
_FAILURE = re.compile(r"\b(?:fail(?:s|ed|ing)?|breaks|broken|crash\w*|hangs)\b", re.IGNORECASE)
_RARE_DOING = re.compile(r"(?:releas|publish|deploy|troubleshoot|profil|benchmark|fuzz)ing\b[^&/(]*", re.IGNORECASE)
# "Releases", "Docker deployment", "Release process"
_RARE_TOPIC = re.compile(
    r"(?:\w+ ){0,2}(?:releases|deployment|benchmarks"
    r"|(?P<the>(?:release|deployment) (?:process|workflow|procedure|checklist)))",
    re.IGNORECASE,
)
_REMEDIES = re.compile(r"(?:\w+ )?troubleshooting(?: \w+)?|common errors(?: (?:and|&) \w+)?", re.IGNORECASE)
_CLOUD = re.compile(r"(\w+ cloud)[ -]specific \w+", re.IGNORECASE)  # which a cloud agent writes for itself


def occasion_in(title: str) -> str:
    """The title's own words as a condition; empty unless they name something that few tasks do."""
    words = _in_lower_case(_DECORATION.sub("", title))
    found = _OCCASION.fullmatch(words)
    if found and (_RARE_VERB.match(found["doing"] or found["do"]) or not _EVERYDAY.search(words)):
        return f"When {words}" if found["doing"] else f"When you {found['do']} {found['what']}"
    if _RARE_DOING.fullmatch(words) and " and " not in words:
        return f"When {words}"
    if _REMEDIES.fullmatch(words):
        return "When troubleshooting"
    if found := _CLOUD.fullmatch(title):
        return f"When you run in {found[1]}"
    found = None if " and " in words else _RARE_TOPIC.fullmatch(words)
    return f"When working on {'the ' * bool(found['the'])}{words}" if found else ""


def _in_lower_case(title: str) -> str:
    """Names stay as they are: "API", "GitHub", and any capital in a title that is otherwise in lower case."""
    first, *others = title.split() or [""]
    is_title_case = all(word[0].isupper() for word in others if len(word) > 3 and word.isalpha())
    first = first.lower() if first.istitle() or title.isupper() else first
    return " ".join([first, *(one.lower() if is_title_case and one.istitle() else one for one in others)])


def is_rare(when: str) -> bool:
    """Whether a condition is a failure, or has the form of an occasion."""
    words = re.sub(r"^\w+ (?:working on (?:the )?)?", "", when)
    return bool(_FAILURE.search(when) or occasion_in(re.sub("^you ", "to ", words)))


def is_everyday(when: str) -> bool:
    """As in "When writing code" or "When a request comes in"."""
    return bool(_EVERYDAY.search(when)) and not when.startswith("If ") and not cues_for(when).rare_case.search(when)
