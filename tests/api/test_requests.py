"""A value of the wrong type is refused, and never taken for something else."""

import pytest

from rpc import Rpc
from sandbox import COMMAND
from token_budget.api.requests import ExtractRequest, parse
from token_budget.errors import UserError


@pytest.mark.parametrize("value", ["false", "true", 0, 1, [], {}])
def test_only_a_boolean_is_a_boolean(value):
    with pytest.raises(UserError, match="force: expected true or false"):
        parse(ExtractRequest, {"file": "a.md", "force": value})


def test_the_text_false_does_not_make_the_server_write(box):
    before = box.write({"CLAUDE.md": "# Ours\n\n## Notes\n\nDate each one.\n"}).snapshot()
    options = {"file": "CLAUDE.md", "section": "Notes", "write": "false"}
    with Rpc([*COMMAND, "serve"]) as server:
        server.start(box.root)
        reply = server.request("workspace/executeCommand", {"command": "tokenBudget.extract", "arguments": [options]})
    assert (reply["error"]["message"], box.snapshot()) == ("Bad value for write: expected true or false.", before)
