"""The registry names functions in strings, which no type checker follows. One entry serves every front end."""

import inspect
import os
import subprocess
import sys

import pytest
from mcp import ClientSession, MCPError, StdioServerParameters, stdio_client

from rpc import Rpc
from token_budget.api.command import PLAIN, load
from token_budget.api.registry import COMMANDS
from token_budget.api.requests import is_required
from token_budget.mcp.offers import schemas

WITH_A_NEW_COMMAND = """
from typing import NamedTuple
from token_budget.api import count
from token_budget.api.command import PLAIN, Command, Handler, Offer
from token_budget.api.registry import COMMANDS
from token_budget.api.requests import Count
from token_budget.cli.main import run
from token_budget.report import text

class HeadRequest(NamedTuple):
    file: str
    limit: Count = 1
    in_capitals: bool = False

count.head = lambda project, request: {"words": project.require(request.file).raw.split()[: request.limit]}
text.head = lambda answer, in_capitals: [word.upper() if in_capitals else word for word in answer["words"]]
offer = Offer("First words.", "file limit in_capitals", required="file")
COMMANDS["head"] = Command(
    "Show the first words.",
    HeadRequest,
    [Handler("count:head", "text:head")],
    cli=PLAIN,
    flags={"file": "", "limit": "most words shown", "in_capitals": "shout"},
    lsp=PLAIN,
    tool=offer,
    prompt=offer,
)
run()
"""
PROGRAM = [sys.executable, "-c", WITH_A_NEW_COMMAND]
FILES = {"CLAUDE.md": "Use tabs here.\n", "../private.md": "Mine.\n"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_front_end_finds_its_function(name):
    command = COMMANDS[name]
    offers = [offer for offer in (command.tool, command.prompt) if offer]
    named = [("cli", command.cli), ("lsp", command.lsp), *(("mcp", offer.run) for offer in offers)]
    assert any(function for _, function in named)
    assert bool(command.handlers) == any(function == PLAIN for _, function in named)
    for package, function in named:
        assert function in ("", PLAIN) or callable(load(package, function, name))
    for offer in offers:
        assert set(offer.required.split()) <= schemas(name, offer).keys()


@pytest.mark.parametrize("name", [name for name, command in COMMANDS.items() if command.handlers])
def test_each_handler_fits_its_request(name):
    command = COMMANDS[name]
    fields = command.request._fields
    assert not command.handlers[-1].when
    assert command.cli != PLAIN or all(one in command.flags for one in fields if is_required(command.request, one))
    for handler in command.handlers:
        assert handler.when in ("", *fields)
        assert inspect.signature(load("api", handler.answer)).parameters["request"].annotation is command.request
        assert set(list(inspect.signature(load("report", handler.render)).parameters)[1:]) <= set(fields)


def test_the_parser_imports_no_handler():
    script = "import sys; from token_budget.cli.parser import build_parser; build_parser(); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    loaded = {name.removeprefix("token_budget.api.") for name in modules if name.startswith("token_budget.api.")}
    assert loaded == {"command", "registry", "requests"}


def test_one_entry_reaches_the_command_line(box):
    typed = [*PROGRAM, "head", "CLAUDE.md", "--limit=2", "--in-capitals"]
    assert subprocess.run(typed, cwd=box.write(FILES).root, capture_output=True, text=True).stdout == "USE\nTABS\n"


def test_one_entry_reaches_the_language_server(box):
    options = {"uri": box.write(FILES).uri("CLAUDE.md"), "limit": 2}
    with Rpc([*PROGRAM, "serve"]) as server:
        server.start(box.root)
        reply = server.request("workspace/executeCommand", {"command": "tokenBudget.head", "arguments": [options]})
    assert reply["result"] == {"words": ["Use", "tabs"]}


async def test_one_entry_gives_a_tool_and_a_prompt_that_stay_inside_the_project(box):
    server = StdioServerParameters(
        command=PROGRAM[0], args=[*PROGRAM[1:], "mcp"], cwd=box.write(FILES).root, env=dict(os.environ)
    )
    async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as session:
        await session.initialize()
        assert "head" in [prompt.name for prompt in (await session.list_prompts()).prompts]
        assert (await session.call_tool("head", {"file": "CLAUDE.md", "limit": 2})).content[0].text == "Use\ntabs"
        assert (await session.call_tool("head", {"file": "../private.md"})).is_error
        prompt = await session.get_prompt("head", {"file": "CLAUDE.md", "limit": "2", "in_capitals": "true"})
        assert prompt.messages[0].content.text == "USE\nTABS"
        with pytest.raises(MCPError, match="lies outside the project"):
            await session.get_prompt("head", {"file": "../private.md"})
        with pytest.raises(MCPError, match="Bad value for limit"):
            await session.get_prompt("head", {"file": "CLAUDE.md", "limit": "all"})
