"""A detected agent drops text, and the model is not told.

Codex sends 32,768 bytes of AGENTS.md files in all, from the root down to the working folder, and cuts the rest.
Claude Code skips a memory file of over 4 MiB. The finding stands at the line where the cut falls. Shorten the file,
or raise the agent's own limit and, unless it is in the project's `.codex/config.toml`, state it under `agent_limits`.

Windsurf documents 12,000 characters for a rule or workflow, but not what happens past them, so there the level is
warning.
"""

from collections.abc import Iterator

from token_budget.document.text import Place
from token_budget.model.agent_settings import Setup, configured
from token_budget.model.instruction_files import working_folders
from token_budget.model.memory import sent_memory
from token_budget.project.discovery import agents_of, detected_agents, kind_of
from token_budget.project.project import Project
from token_budget.rules.finding import Finding, Rule
from token_budget.wording import counted


def check_project(project: Project) -> Iterator[Finding]:
    seen = set()
    for agent in detected_agents(project):
        profile = configured(project, agent)
        for folder in working_folders(project) if profile.limits.memory_bytes or profile.limits.file_bytes else ():
            for cut in sent_memory(project, Setup(agent, folder)).cuts:
                if (agent, cut.path) not in seen:
                    seen.add((agent, cut.path))
                    shared = f", shared with {' and '.join(cut.shared_with)}" if cut.shared_with else ""
                    what = (
                        "this whole file"
                        if cut.dropped == len(project.require(cut.path).data)
                        else "the file from this line on"
                    )
                    yield Finding(
                        project.require(cut.path).line_place(cut.line),
                        f"{profile.name} drops {what} ({counted(cut.dropped, 'byte')}) and does not tell the model: its"
                        f" limit is {cut.limit:,} bytes{shared}. Extract sections to references, or raise the limit.",
                        tuple((Place(path), "Uses the same budget") for path in cut.shared_with),
                        subject=agent,
                        size=cut.dropped,
                    )


def check_file(project: Project, path: str) -> Iterator[Finding]:
    for agent in agents_of(project, path) if kind_of(project, path) in ("rule", "command") else ():
        profile, document = configured(project, agent), project.require(path)
        if 0 < (limit := profile.limits.file_chars) < len(document.text) and path.startswith("."):
            yield Finding(
                document.line_place(document.text.count("\n", 0, limit) + 1),
                f"{profile.name} documents a limit of {limit:,} characters, and this file has {len(document.text):,}: "
                "the text from this line on may be dropped. Extract sections to references.",
                subject=agent,
                size=len(document.text) - limit,
                severity="warning",
            )


RULE = Rule("truncated", "error", __doc__, check_file, check_project)
