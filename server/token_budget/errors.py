"""Errors whose message is meant for the user."""

from collections.abc import Iterable, Sequence


class UserError(Exception):
    """Bad usage, bad settings or a refused write. Each argument is a message that names the file and the cause."""

    def __str__(self) -> str:
        return " ".join(self.args)


class Refusal(UserError):
    """An edit that cannot be made safely. Nothing has changed."""


class Objection(Refusal):
    """A refusal that the user may overrule. `rules` are the standing rules that the edit would take along."""

    def __init__(self, *messages: str, reason: str = "", rules: Sequence[str] = ()) -> None:
        super().__init__(*messages)
        self.reason, self.rules = reason, rules


class Unreadable(UserError):
    """A file that cannot be analysed. The message is the cause alone; whoever reports it adds the path."""


def unknown(what: str, name: str, choices: Iterable[str]) -> UserError:
    """The error for a name that is not among the valid ones."""
    return UserError(f"Unknown {what} '{name}'. Choose from: {', '.join(choices) or '(there are none)'}.")
