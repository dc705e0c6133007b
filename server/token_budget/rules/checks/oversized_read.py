"""A document that the text orders read is more than the agent's read tool returns at once.

Claude Code refuses a file of over 256 KB. Codex keeps about 10,000 tokens of it, Gemini CLI 2,000 lines, and opencode,
Kilo Code and Pi 50 KB or 2,000 lines. The agent then has to page through it. Split the file, or name the section that
is needed. There is one finding for a file, at its first read. The limits can be set under `agent_limits`.
"""

from collections.abc import Iterable, Iterator

from token_budget.agents.profile import INVOKED, MEMORY_OR_RULE, Profile
from token_budget.model.agent_settings import configured
from token_budget.model.costs import past_read_limit
from token_budget.model.instruction_files import gives_orders, instruction_files, sessions_with
from token_budget.model.steps import Site, place_of, steps
from token_budget.project.memo import stable_query
from token_budget.project.project import Project
from token_budget.project.roles import kind_of
from token_budget.reading.step import Certainty, Form, Verb
from token_budget.rules.finding import Finding, Rule

_DOCUMENTS = (".md", ".mdc", ".markdown", ".txt", ".rst")  # agents search code and data, and seldom need all of it


def _is_a_document(project: Project, path: str) -> bool:
    """Memory and bodies have rules of their own."""
    is_loaded_otherwise = kind_of(project, path) in (*INVOKED, *MEMORY_OR_RULE)
    return path.endswith(_DOCUMENTS) and not is_loaded_otherwise


@stable_query
def _findings_in(project: Project, path: str) -> list[Finding]:
    return list(_reads_in(project, path))


def _reads_in(project: Project, path: str) -> Iterator[Finding]:
    own = steps(project, path) if gives_orders(project, path) else ()
    reads = [(index, step) for index, step in enumerate(own) if step.verb is Verb.READ and step.target]
    for agent in (session.agent for session in (sessions_with(project, path) if reads else ()) if session.agent):
        for index, step in reads:
            is_whole = step.certainty_for(agent) is Certainty.ORDERED and not (
                step.never_repeats or step.guarded or step.form is Form.SHELL
            )
            if (
                is_whole
                and _is_a_document(project, step.target)
                and not project.is_excluded(step.target)
                and (excess := past_read_limit(project, step.target, agent))
            ):
                yield _finding(project, Site(path, index), step.target, configured(project, agent), *excess)


def check(project: Project) -> Iterable[Finding]:
    first: dict[str, Finding] = {}
    for finding in (finding for path in instruction_files(project) for finding in _findings_in(project, path)):
        first.setdefault(finding.subject, finding)
    return first.values()


def _finding(project: Project, site: Site, target: str, agent: Profile, size: int, limit: int, unit: str) -> Finding:
    return Finding(
        place_of(project, site),
        f"{target} has {size:,} {unit}, and {agent.name} reads at most {limit:,} at once.",
        subject=target,
        size=size,
        advice="Split it, or name the section to read.",
    )


RULE = Rule(__doc__, "warning", check_project=check)
