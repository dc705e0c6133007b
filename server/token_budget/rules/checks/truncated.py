"""A detected agent drops text, and the model is not told.

Codex sends 32,768 bytes of AGENTS.md files in all, from the root down to the working folder, and cuts the rest.
Claude Code skips a memory file of over 4 MiB, and keeps 2,000 of a hook's over 10,000 characters.
The finding stands at the line where the cut falls. Shorten the file,
or raise the agent's own limit and, unless it is in the project's `.codex/config.toml`, state it under `agent_limits`.

Windsurf documents 12,000 characters for a rule or workflow, but not what happens past them, so there the level is
warning.
"""

import posixpath
from collections.abc import Iterator

from token_budget.agents.profile import Kind, Profile
from token_budget.document.document import Document
from token_budget.document.text import Place
from token_budget.edits.action import Action
from token_budget.model.agent_settings import Session, configured
from token_budget.model.memory import Cut, sent_memory, start_folders
from token_budget.project.detection import detected_agents
from token_budget.project.project import Project
from token_budget.project.roles import agents_of, kind_of
from token_budget.rules.finding import Finding, Rule
from token_budget.rules.sizes import size_fixes
from token_budget.wording import counted


def check_project(project: Project) -> Iterator[Finding]:
    for agent in detected_agents(project):
        profile = configured(project, agent)
        folders = start_folders(project) if profile.limits.memory_bytes or profile.limits.file_bytes else []
        cuts = {
            cut.path: cut for folder in reversed(folders) for cut in sent_memory(project, Session(agent, folder)).cuts
        }
        yield from (_finding(project.require(path), kind_of(project, path), profile, cut) for path, cut in cuts.items())


def _finding(document: Document, kind: Kind, profile: Profile, cut: Cut) -> Finding:
    if cut.by_hook:
        return Finding(
            document.line_place(cut.line),
            f"{profile.name} sends only a preview of a hook's text of over {cut.limit:,} characters, and this file has"
            f" {len(document.text):,}. Shorten it, or import it from the memory file.",
            subject=profile.id,
            size=cut.dropped,
        )
    shared = f", shared with {' and '.join(cut.shared_with)}" if cut.shared_with else ""
    folder = posixpath.dirname(document.path)
    where = f"Started in {folder}/, " if folder and kind is Kind.MEMORY and not folder.startswith(".") else ""
    what = "this whole file" if cut.dropped == len(document.data) else "the file from this line on"
    return Finding(
        document.line_place(cut.line),
        f"{where}{profile.name} drops {what} ({counted(cut.dropped, 'byte')}) and does not tell the model: its limit is"
        f" {cut.limit:,} bytes{shared}. Extract sections to references, or raise the limit.",
        tuple((Place(path), "Uses the same budget") for path in cut.shared_with),
        subject=profile.id,
        size=cut.dropped,
    )


def check_file(project: Project, path: str) -> Iterator[Finding]:
    for agent in agents_of(project, path) if kind_of(project, path) in (Kind.RULE, Kind.COMMAND) else ():
        profile, document = configured(project, agent), project.require(path)
        if 0 < (limit := profile.limits.file_chars) < len(document.text) and path.startswith("."):
            yield Finding(
                document.line_place(document.text.count("\n", 0, limit) + 1),
                f"{profile.name} documents a limit of {limit:,} characters, and this file has {len(document.text):,}: "
                "the text from this line on may be dropped. Extract sections to references.",
                subject=agent,
                size=len(document.text) - limit,
                lowered_to="warning",
            )


def fixes(project: Project, finding: Finding) -> Iterator[Action]:
    """Those that clear it come first."""
    # Imported here, since a check needs no edit.
    from token_budget.edits.agent_limit import raise_limit_action
    from token_budget.edits.extract.places import MOVABLE
    from token_budget.edits.slim.actions import slim_action

    path, agent = finding.place.path, configured(project, finding.subject)
    if kind_of(project, path) not in MOVABLE:
        return
    slims = list(slim_action(project, path))
    clearing = [action for action in slims if _clears(project, path, agent.id, action)]
    yield from clearing
    yield from raise_limit_action(project, agent, finding.size)
    yield from (action for action in size_fixes(project, finding) if not clearing or action.id != clearing[0].id)


def _clears(project: Project, path: str, agent: str, action: Action) -> bool:
    with project.trying(action.make()):
        return not any(
            one.place.path == path and one.subject == agent
            for one in (*check_project(project), *check_file(project, path))
        )


RULE = Rule(__doc__, "error", check_file, check_project, fix="Slim, or raise the limit", fixes=fixes)
