"""The reader of each agent."""

from collections.abc import Callable, Iterator

from token_budget.transcripts import claude, codex, gemini, opencode, pi
from token_budget.transcripts.events import Thread
from token_budget.transcripts.scope import Scope

READERS: dict[str, Callable[[Scope], Iterator[Thread]]] = {
    "claude": claude.threads,
    "codex": codex.threads,
    "gemini": gemini.threads,
    "opencode": opencode.threads,
    "pi": pi.threads,
}
