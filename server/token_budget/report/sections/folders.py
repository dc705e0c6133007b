"""What work in each folder adds to every turn."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from token_budget.agents import profile
from token_budget.api.requests import ContextRequest
from token_budget.api.tasks import tasks
from token_budget.model.agent_settings import Session
from token_budget.model.history import History
from token_budget.model.scoped import Part, Scope, scoped_parts
from token_budget.project.project import Project
from token_budget.report.markup import Scale, breakable, escape, figure, folded, link, paragraphs, row, section
from token_budget.wording import counted, percent

_SHOWN = 10
_ABOUT = "Nested memory files and scoped rules. Once an agent works on these files, it sends this text on every turn."


@dataclass
class _Row:
    scope: Scope
    by_agent: dict[str, list[Part]] = field(default_factory=dict)

    @property
    def tokens(self) -> int:
        """For the agent that gets most."""
        return max(sum(sent.tokens for part in parts for sent in part.texts) for parts in self.by_agent.values())


def folders_section(project: Project, sessions: list[Session], history: History) -> str:
    found: dict[Scope, _Row] = {}
    for session in sessions:
        for part in scoped_parts(project, session):
            found.setdefault(part.scope, _Row(part.scope)).by_agent.setdefault(session.agent, []).append(part)
    if not found:
        return ""
    ranked = sorted(found.values(), key=lambda one: -one.tokens)
    if history.is_telling:
        ranked.sort(key=lambda one: -one.tokens * history.count(one.scope))
    scale = Scale(max(1, *(one.tokens for one in ranked)))
    rows = [_row(one, sessions, scale, history) for one in ranked]
    return section(
        "folders",
        "By folder",
        paragraphs(_ABOUT, kind="quiet"),
        paragraphs(*_typical(project, sessions, history)),
        scale.legend(memory="added to every turn"),
        *rows[:_SHOWN],
        folded("folders", f"{len(rows) - _SHOWN:,} more", "".join(rows[_SHOWN:])) if rows[_SHOWN:] else "",
    )


def _typical(project: Project, sessions: list[Session], history: History) -> Iterator[str]:
    request = ContextRequest(sessions[0].agent if len(sessions) == 1 else None, sessions[0].cwd)
    answer = tasks(project, request._replace(personal=sessions[0].personal), history)
    if answer["enough"]:
        costs = ", ".join(f"{task['mean']:,} with {task['name']}" for task in answer["typical"].values())
        yield f"By the last {counted(answer['commits'], 'commit')}, a task costs on average this on each turn: {costs}."
    yield answer["note"]


def _row(one: _Row, sessions: list[Session], scale: Scale, history: History) -> str:
    notes = []
    if history.is_telling:
        share = history.share(one.scope)
        notes.append(escape(f"{percent(share)} of commits, so {round(share * one.tokens):,} on average"))
    paths = dict.fromkeys(sent.path for parts in one.by_agent.values() for part in parts for sent in part.texts)
    notes += [link(path.removeprefix(f"{one.scope.folder}/"), path) for path in paths]
    getting = [agent for agent, parts in one.by_agent.items() if any(part.arrives for part in parts)]
    if others := [profile(session.agent).name for session in sessions if session.agent not in getting]:
        notes.append(escape(f"not sent to {', '.join(others)}"))
    return row(breakable(str(one.scope)), figure(one.tokens), scale.bar(("memory", one.tokens)), notes)
