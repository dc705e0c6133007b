"""`context --history`: what a typical task costs, and how often each scoped file loads."""

from collections.abc import Iterator
from typing import TypedDict

from token_budget.agents import profile
from token_budget.api.context import NOT_COUNTED, sessions_for
from token_budget.api.page import Page, page
from token_budget.api.requests import ContextRequest
from token_budget.errors import UserError
from token_budget.model.agent_settings import Session
from token_budget.model.costs import always_on_tokens
from token_budget.model.folder_pointers import pointed_parts
from token_budget.model.history import FEWEST_COMMITS, History, typical
from token_budget.model.scoped import Scope, left_out, nested_memory, scoped_parts
from token_budget.model.work import loaded
from token_budget.project.project import Project
from token_budget.tokens import o200k
from token_budget.wording import counted

LOWER_BOUND = "Commits show what was changed and not what was read, so these figures are a lower bound."


class Task(TypedDict):
    """The tokens on each turn of a task. With no commits, only `always_on` is known."""

    name: str
    always_on: int
    mean: int | None
    p90: int | None
    with_pointers: int | None  # the mean, if the agent also reads what its memory names for those files
    not_sent: int  # nested memory files


class Share(TypedDict):
    agent: str
    path: str
    work: str
    tokens: int
    commits: int
    share: float | None


class Tasks(Page[Share]):
    commits: int
    enough: bool  # to go by
    note: str
    typical: dict[str, Task]
    tokenizer: str
    not_counted: str


def tasks(project: Project, request: ContextRequest, history: History) -> Tasks:
    if request.files or request.invoke or request.text:
        raise UserError("--history takes the commits as its tasks, so it cannot go with --for, --invoke or --text.")
    sessions = sessions_for(project, request)
    shares = [share for session in sessions for share in _shares(project, session, history)]
    shares.sort(key=lambda one: (-one["tokens"] * one["commits"], -one["tokens"], one["path"]))
    return {
        "commits": len(history.commits),
        "enough": history.is_telling,
        "note": _note(history),
        "typical": {session.agent: _task(project, session, history) for session in sessions},
        "tokenizer": o200k.NAME,
        "not_counted": NOT_COUNTED,
        **page(shares, request.limit),
    }


def _note(history: History) -> str:
    if not history.commits:
        return "Git has no commits to go by here, as in a clone of depth 1, so these are the plain figures."
    few = f"There {'is' if len(history.commits) == 1 else 'are'} only {counted(len(history.commits), 'commit')}"
    return LOWER_BOUND if history.is_telling else f"{few} to go by; an average needs {FEWEST_COMMITS}. {LOWER_BOUND}"


def _task(project: Project, session: Session, history: History) -> Task:
    mean, p90 = typical(project, session, history) if history.commits else (None, None)
    followed = typical(project, session, history, pointed_parts(project, session))
    return {
        "name": profile(session.agent).name,
        "always_on": always_on_tokens(project, session),
        "mean": mean,
        "p90": p90,
        "with_pointers": followed.mean if history.commits else None,
        "not_sent": len(left_out(project, session, [str(Scope(folder)) for folder in nested_memory(project)])),
    }


def _shares(project: Project, session: Session, history: History) -> Iterator[Share]:
    for path, text in loaded(part for part in scoped_parts(project, session) if part.arrives).items():
        yield {
            "agent": session.agent,
            "path": path,
            "work": text.work,
            "tokens": text.sent.tokens,
            "commits": history.count(*text.scopes),
            "share": history.share(*text.scopes) if history.commits else None,
        }
