"""What an agent's program sends by itself: always on, and on invocation. `totals` has the third cost, on demand."""

from token_budget.agents.profile import INVOKED
from token_budget.model.agent_settings import Session, config_value, configured
from token_budget.model.attachments import attachments
from token_budget.model.listing import listing
from token_budget.model.memory import SentText, sent_memory
from token_budget.model.steps import steps
from token_budget.project.memo import query, stable_query
from token_budget.project.places import Role
from token_budget.project.project import Project
from token_budget.project.roles import role_of
from token_budget.project.tables import strings
from token_budget.reading.step import Certainty, Verb
from token_budget.tokens import o200k


def always_on(project: Project, session: Session) -> list[SentText]:
    return [*in_settings(project, session), *sent_memory(project, session).files, *listing(project, session).sent]


def in_settings(project: Project, session: Session) -> list[SentText]:
    """Instructions that stand in the agent's settings file itself."""
    texts = strings(config_value(project, session, "instructions"))
    return [SentText(configured(project, session.agent).config_files[0], "extra", text) for text in texts]


@query
def listing_tokens(project: Project, session: Session) -> int:
    return sum(sent.tokens for sent in listing(project, session).sent)


@query
def always_on_tokens(project: Project, session: Session) -> int:
    texts = (*in_settings(project, session), *sent_memory(project, session).files)
    return sum(sent.tokens for sent in texts) + listing_tokens(project, session)


@query
def file_tokens(project: Project, path: str) -> int:
    """What reading a whole file costs."""
    document = project.document(path) if path.endswith(".md") else None  # it has counted its parts already
    return document.tokens if document else o200k.count(project.text(path) or "")


@stable_query
def past_read_limit(project: Project, path: str, agent: str) -> tuple[int, int, str] | None:
    """The size, the limit and their unit, if a file is more than the agent's read tool returns at once."""
    limits, text = configured(project, agent).limits, project.text(path) or ""
    sizes = ((len(text.encode()), limits.read_bytes, "bytes"), (text.count("\n"), limits.read_lines, "lines"))
    return next((size for size in sizes if 0 < size[1] < size[0]), None)


def _sends_front_matter(project: Project, role: Role | None) -> bool:
    if role is None or not role.agent or role.kind not in INVOKED:
        return False
    return configured(project, role.agent).listed(role.kind).sends_front_matter


@query
def body_tokens(project: Project, path: str, agent: str) -> int:
    """A body alone, as an agent sends it."""
    document = project.document(path)
    if document is None:
        return 0
    return document.tokens if _sends_front_matter(project, role_of(project, path, agent)) else document.body_tokens


def on_invocation(project: Project, role: Role, cwd: str | None = None) -> list[SentText]:
    """A body as the role's agent sends it, and what its program sends along."""
    started = [
        step.target
        for step in steps(project, role.path)
        if step.verb is Verb.CALL and step.certainty is Certainty.CERTAIN
    ]
    others = filter(None, (role_of(project, path, role.agent) for path in dict.fromkeys(started)))
    found = [sent for one in (role, *others) for sent in _body(project, one)]
    for attached in attachments(project, role, cwd):
        if (text := project.text(attached.path)) is not None:
            found.append(SentText(attached.path, "attachment", text, parent=role.path, at=attached.span.start))
    return found


def _body(project: Project, role: Role) -> list[SentText]:
    document = project.document(role.path)
    if document is None:
        return []
    return [SentText(role.path, "body", document.text if _sends_front_matter(project, role) else document.body)]
