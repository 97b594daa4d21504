"""A Session on the wire: its tools, and the prompt and skills as MCP prompts."""

from importlib import metadata
from typing import Any

from mcp import MCPError, types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from bitgn_agent.mcp.session import Session
from bitgn_agent.toolbox.skills import load_skills, prompt

_READ_ONLY = ("context", "tree", "list", "find", "search", "stat", "read", "compute", "skill")


def build_server(session: Session) -> Server[Any]:
    """An MCP server for any transport."""
    skills = load_skills(session.settings.skills)

    async def list_tools(_: object, __: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=tool.description,
                input_schema=tool.schema,
                annotations=types.ToolAnnotations(read_only_hint=name in _READ_ONLY),
            )
            for name, tool in session.tools.items()
        ]
        return types.ListToolsResult(tools=tools)

    async def call_tool(_: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        text = await session.call(call.name, call.arguments or {})
        return types.CallToolResult(content=[types.TextContent(text=text)])

    async def list_prompts(_: object, __: object) -> types.ListPromptsResult:
        prompts = [types.Prompt(name=skill.name, description=skill.description) for skill in skills.values()]
        return types.ListPromptsResult(prompts=prompts)

    async def get_prompt(_: object, wanted: types.GetPromptRequestParams) -> types.GetPromptResult:
        if wanted.name not in skills:
            raise MCPError(types.INVALID_PARAMS, f"There is no skill {wanted.name!r}.")
        content = types.TextContent(text=skills[wanted.name].text)
        return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])

    return Server(
        "bitgn-agent",
        version=metadata.version("bitgn-agent"),
        instructions=prompt("host"),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_prompts=list_prompts,
        on_get_prompt=get_prompt,
    )


async def serve(session: Session) -> None:
    """Serve over standard input and output until the host closes them."""
    server = build_server(session)
    try:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())
    finally:
        await session.close()
