"""What the agents' transcripts say."""

from html import escape
from typing import TYPE_CHECKING

from token_budget.api.usage_of_file import phrases
from token_budget.report import history
from token_budget.report.markup import figure, link, paragraphs, row, section
from token_budget.wording import cap

if TYPE_CHECKING:
    from token_budget.api.usage import Usage, UsageItem

_FILES = 10
_TITLE = "What really happened"
_ABOUT = "Each figure is a file's tokens, times the requests that held it."


def usage_section(usage: "Usage") -> str:
    if not usage["requests"]:
        return section("usage", _TITLE, paragraphs(*history.usage(usage)))
    shown = cap(usage["items"], _FILES, noun="files", rest="`token-budget usage` lists the others.")
    return section(
        "usage",
        _TITLE,
        paragraphs(*history.usage_totals(usage)),
        paragraphs(_ABOUT, kind="quiet"),
        *(_file(usage, item) for item in shown.items),
        paragraphs(shown.hint, *history.usage_remarks(usage)),
    )


def _file(usage: "Usage", item: "UsageItem") -> str:
    facts = (escape(fact) for fact in phrases(usage, item["path"]) if not fact.endswith(" carried"))
    return row(link(item["path"], item["path"]), figure(item["carried"]), notes=facts, kind="plain")
