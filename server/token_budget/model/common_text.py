"""The text that a framework puts into many of its commands and skills, mostly from a template."""

import re
from collections import Counter
from typing import NamedTuple

from token_budget.agents.profile import INVOKED
from token_budget.document.segment import Segment
from token_budget.model.commands import display_name
from token_budget.model.instruction_files import instruction_files
from token_budget.project.project import Project
from token_budget.project.roles import kind_of

_FEWEST_FILES, _FEWEST_TOKENS = 5, 500
_TEMPLATE = re.compile(r"generated (?:\S+ ){0,3}?from `?([\w./-]*\w\.\w+)", re.IGNORECASE)  # "from SKILL.md.tmpl"


class CommonText(NamedTuple):
    files: int  # that hold some of it
    tokens: int  # of it in such a file, on average
    share: float  # of those files' tokens
    example: str  # the file that holds the most
    template: str  # that this file says it comes from


def common_text(project: Project) -> CommonText | None:
    """Sections that stand word for word in a third of the bodies. Each agent's copy of one command counts once."""
    paths = {
        display_name(project, path): path for path in instruction_files(project) if kind_of(project, path) in INVOKED
    }
    documents = list(filter(None, map(project.document, paths.values())))
    counts = Counter(text for one in documents for text in {segment.text for segment in one.segments})

    def is_common(segment: Segment) -> bool:
        return counts[segment.text] >= max(_FEWEST_FILES, len(documents) / 3)

    sizes = {one: sum(segment.tokens for segment in filter(is_common, one.segments)) for one in documents}
    holders = {one: tokens for one, tokens in sizes.items() if tokens >= _FEWEST_TOKENS}
    if not holders:
        return None
    total, example = sum(holders.values()), max(holders, key=holders.__getitem__)
    share, named = total / sum(one.body_tokens for one in holders), _TEMPLATE.search(example.body[:400])
    return CommonText(len(holders), total // len(holders), share, example.path, named[1] if named else "")
