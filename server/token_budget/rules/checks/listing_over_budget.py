"""Descriptions pass an agent's listing budget, so that the model sees some skills by name only.

Shorten the largest descriptions, or set `disable-model-invocation: true` on what only people start. Claude Code also
cuts each single description at 1,536 characters. Both limits can be set under `agent_limits`.
"""

from collections.abc import Iterator

from token_budget.agents.profile import Profile
from token_budget.document.text import Place
from token_budget.model.agent_settings import Session, configured
from token_budget.model.listing import Entry, listing
from token_budget.model.shipping import shipped_plugins
from token_budget.project.detection import detected_agents
from token_budget.project.memo import query
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule


@query
def _description_place(project: Project, path: str) -> Place:
    document = project.require(path)
    at = document.front_matter.source.find("\ndescription:")
    return document.line_place(document.text.count("\n", 0, at + 1) + 1)


def check(project: Project) -> Iterator[Finding]:
    over = set()  # two programs of one agent get one finding
    for session in (*map(Session, detected_agents(project)), *shipped_plugins(project)):
        profile, entries = configured(project, session.agent), listing(project, session).budgeted
        total = sum(len(entry.text) for entry in entries)
        largest = sorted(
            (one for one in entries if not project.is_excluded(one.role.path)), key=lambda one: -len(one.text)
        )
        if 0 < profile.limits.listing_chars < total and largest:
            if profile.twin_of not in over:
                yield _whole_listing(project, session, largest, total)
            over.add(profile.id)
        else:
            yield from _single_descriptions(project, profile, largest)


def _whole_listing(project: Project, session: Session, largest: list[Entry], total: int) -> Finding:
    profile, whose = configured(project, session.agent), "".join(session.packages) or "skills and commands"
    return Finding(
        _description_place(project, largest[0].role.path),
        f"The listing of {whose} has {total:,} characters, and {profile.name} has room for about "
        f"{profile.limits.listing_chars:,}: some lose their description. Shorten the largest, {largest[0].name} "
        f"({len(largest[0].text):,}).",
        tuple(
            (_description_place(project, entry.role.path), f"{len(entry.text):,} characters") for entry in largest[1:3]
        ),
        subject=profile.id,
        size=total,
    )


def _single_descriptions(project: Project, profile: Profile, entries: list[Entry]) -> Iterator[Finding]:
    for entry in entries:
        if 0 < profile.limits.description_chars < entry.description_chars:
            yield Finding(
                _description_place(project, entry.role.path),
                f"This description has {entry.description_chars:,} characters, and {profile.name} cuts it at "
                f"{profile.limits.description_chars:,}. Shorten it.",
                subject=f"{profile.id} description",
                size=entry.description_chars,
            )


RULE = Rule(__doc__, "warning", check_project=check)
