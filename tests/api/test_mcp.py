"""The MCP server, driven by the SDK's own client."""

import json
import os
import re
import subprocess
import sys
from contextlib import asynccontextmanager

from mcp import ClientSession, StdioServerParameters, stdio_client

from gitrepo import commit, needs_git, repository
from sandbox import COMMAND, words
from token_budget.tokens import o200k


@asynccontextmanager
async def connected(box):
    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], "mcp"], cwd=box.root, env=dict(os.environ))
    async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


async def answer(session, name, **arguments):
    result = await session.call_tool(name, arguments)
    return ("Error: " if result.is_error else "") + result.content[0].text


async def test_the_definitions_are_read_only_and_small(box):
    async with connected(box) as session:
        tools = (await session.list_tools()).tools
    assert [tool.name for tool in tools] == [
        "context",
        "timeline",
        "search",
        "show",
        "check",
        "optimize",
        "diff",
        "verify",
    ]
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert o200k.count(json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools])) < 800


async def test_answers_are_those_of_the_command_line_and_say_when_they_are_cut(box):
    box.write({"CLAUDE.md": "".join(f"## Part {number}\n\nLedger.\n\n" for number in range(47))})
    box.write({".claude/commands/go.md": "Read `CLAUDE.md`."})
    async with connected(box) as session:
        assert (await answer(session, "search", query="ledger")).split("\n")[-1].startswith("Showing 20 of 47")
        assert "Showing" not in await answer(session, "search", query="ledger", limit=47)
        for name in ("context", "timeline"):
            assert await answer(session, name) + "\n" == box.ok(name)
        assert (await answer(session, "optimize")).split("\n\n")[0] == box.ok("optimize").split("\n\n")[0]
        assert o200k.count(await answer(session, "context")) <= 150
        assert "Ledger." in await answer(session, "show", file="CLAUDE.md#Part 46")


async def test_it_follows_the_disk_and_names_what_it_refuses(box):
    before = box.write({"CLAUDE.md": "Tabs.", "../private.md": "Mine."}).snapshot()
    async with connected(box) as session:
        assert (await answer(session, "check"), box.snapshot()) == ("No findings.", before)
        box.write({".claude/commands/go.md": words(2000)})
        assert "go.md:1: warning [oversized-body]" in await answer(session, "check")
        assert await answer(session, "show", file="../private.md") == "Error: ../private.md lies outside the project."
        assert await answer(session, "show") == "Error: show needs file."
        assert "Bad value for limit" in await answer(session, "search", query="a", limit="all")


@needs_git
async def test_an_agent_can_check_its_own_trim(box):
    repository(box.write({"CLAUDE.md": "Use tabs.\n\nNever push to the main branch.\n"}))
    async with connected(box.write({"CLAUDE.md": "Use tabs.\n"})) as session:
        for name in ("diff", "verify"):
            assert await answer(session, name) + "\n" == box.ok(name)
        commit(box)
        assert "gone     Never push to the main branch." in await answer(session, "verify", revisions="HEAD^ HEAD")
        assert "no such revision" in await answer(session, "verify", revisions="--output=a")


async def test_an_argument_that_a_tool_lacks_is_refused(box):
    async with connected(box.write({"CLAUDE.md": "Tabs."})) as session:
        refusal = "Error: Unknown argument of search: 'personal'. Choose from: query, limit."
        assert await answer(session, "search", query="a", personal=True) == refusal
        assert await answer(session, "show", file=["CLAUDE.md"]) == "Error: Bad value for file: expected text."
        assert "no such file" in await answer(session, "show", file="a\0.md")


async def test_no_tool_quotes_a_file_that_a_link_brings_in_from_outside(box):
    body = f"# Go\n\n{words(1500)}\n\n## If the swordfish fails\n\n{words(300, 'undo')}\n"
    box.write({"../private.md": body, ".claude/commands/own.md": "# Swordfish of ours\n"})
    (box.root / ".claude/commands/go.md").symlink_to("../../../private.md")
    assert "If the swordfish" in box.ok("search", "swordfish")
    async with connected(box) as session:
        assert "lies outside" in await answer(session, "show", file=".claude/commands/go.md")
        found = await answer(session, "search", query="swordfish")
        others = [await answer(session, name) for name in ("check", "optimize", "context")]
    assert "Swordfish of ours" in found
    assert "the swordfish" not in "".join([found, *others])


async def test_a_section_is_named_as_on_the_command_line(box):
    async with connected(box.write({"docs/C#.md": "# Style\n\n## F# too\n\nBraces.\n"})) as session:
        for name in ("docs/C#.md", "docs/C#.md#F# too"):
            assert await answer(session, "show", file=name) + "\n" == box.ok("show", name)


async def test_escape_codes_stay_text(box):
    async with connected(box.write({"CLAUDE.md": "# Red \x1b[31m\u202e\n\nTabs.\n"})) as session:
        assert "Red \ufffd[31m\ufffd" in await answer(session, "search", query="red")
        assert "Red \ufffd[31m\ufffd" in await answer(session, "show", file="CLAUDE.md#Blue")


def test_without_the_extra_it_says_how_to_get_it(box, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    assert '".[mcp]"' in box.refused("mcp")


def test_no_other_command_imports_it(box):
    command = [sys.executable, "-X", "importtime", *COMMAND[1:], "check"]
    imports = subprocess.run(command, cwd=box.root, capture_output=True, text=True).stderr
    assert ("token_budget.rules" in imports, "mcp" in imports) == (True, False)


async def test_the_prompt_is_the_brief_and_the_tools_do_all_its_measuring(box):
    box.write({"CLAUDE.md": f"## Style\n\n{words(200)}\n", ".claude/commands/go.md": words(200)})
    async with connected(box) as session:
        tools = {tool.name: tool.input_schema["properties"] for tool in (await session.list_tools()).tools}
        for file in ((), (".claude/commands/go.md",)):
            [message] = (await session.get_prompt("brief", dict(zip(["file"], file, strict=False)))).messages
            assert message.content.text + "\n" == box.ok("brief", *file)
            assert set(re.findall(r"`token-budget (\w+)", message.content.text)) <= tools.keys()
    assert "history" in tools["context"]


async def test_no_answer_names_a_flag(box):
    box.write({"CLAUDE.md": f"## Style\n\n{words(200)}\n\n## Adding a provider\n\n{words(250, 'step')}\n"})
    async with connected(box) as session:
        text = await answer(session, "optimize")
    assert ("Adding a provider" in text, "--" in text, "the prompt `brief`" in text) == (True, False, True)
