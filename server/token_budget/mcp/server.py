"""The tools and prompts over MCP, on standard input and output."""

import asyncio
import gc

from mcp import MCPError, stdio_server, types
from mcp.server.lowlevel import Server

from token_budget import __version__
from token_budget.api.command import Offer
from token_budget.api.phrasing import phrased_for
from token_budget.errors import UserError
from token_budget.mcp.offers import call, offers, schemas
from token_budget.project.project import Project
from token_budget.wording import visible_line

_INSTRUCTIONS = "Token costs of this project's agent instructions: AGENTS.md, CLAUDE.md, rules, commands, skills."


def _tool(name: str, tool: Offer) -> types.Tool:
    required = {"required": tool.required.split()} if tool.required else {}
    schema = {"type": "object", "properties": schemas(name, tool), **required}
    read_only = types.ToolAnnotations(read_only_hint=True)
    return types.Tool(name=name, description=tool.description, input_schema=schema, annotations=read_only)


def _prompt(name: str, prompt: Offer) -> types.Prompt:
    required = prompt.required.split()
    arguments = [types.PromptArgument(name=key, required=key in required) for key in prompt.parameters.split()]
    return types.Prompt(name=name, description=prompt.description, arguments=arguments)


async def _serve(project: Project) -> None:
    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_tool(name, tool) for name, tool in offers("tool").items()])

    async def call_tool(_: object, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            lines, failed = call(project, params.name, params.arguments or {}), False
        except UserError as error:
            lines, failed = [phrased_for("agent", str(error))], True
        text = "\n".join(map(visible_line, lines))
        return types.CallToolResult(content=[types.TextContent(text=text)], is_error=failed)

    async def list_prompts(_: object, __: object) -> types.ListPromptsResult:
        return types.ListPromptsResult(prompts=[_prompt(name, prompt) for name, prompt in offers("prompt").items()])

    async def get_prompt(_: object, params: types.GetPromptRequestParams) -> types.GetPromptResult:
        try:
            lines = call(project, params.name, params.arguments or {}, "prompt")
        except UserError as error:
            raise MCPError(types.INVALID_PARAMS, visible_line(phrased_for("agent", str(error)))) from None
        content = types.TextContent(text="\n".join(map(visible_line, lines)))
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    server = Server(
        "token-budget",
        version=__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts if offers("prompt") else None,
        on_get_prompt=get_prompt if offers("prompt") else None,
    )
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


def serve(project: Project) -> int:
    gc.enable()
    asyncio.run(_serve(project))
    return 0
