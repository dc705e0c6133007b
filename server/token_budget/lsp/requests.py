"""The function behind each request, bound to the workspace."""

from functools import partial

from token_budget.lsp import actions, commands, features
from token_budget.lsp.workspace import Workspace


class Requests:
    def __init__(self, workspace: Workspace) -> None:
        self.hover = partial(features.hover, workspace)
        self.inlay_hints = partial(features.inlay_hints, workspace)
        self.code_lenses = partial(features.code_lenses, workspace)
        self.definition = partial(features.definition, workspace)
        self.references = partial(features.references, workspace)
        self.work = partial(features.work, workspace)
        self.code_actions = partial(actions.code_actions, workspace)
        self.execute = partial(commands.execute, workspace)
