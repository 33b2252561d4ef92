"""Serving over MCP: four tools and the skills as resources, or one source's operations."""

from __future__ import annotations

from urllib.parse import quote, unquote

import anyio
import mcp_types as types
from mcp import MCPError
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

import skiff
from skiff.base.context import Context
from skiff.base.errors import NotFoundError, SkiffError
from skiff.commands.capability import SCRIPT
from skiff.commands.input import SAVED, Input
from skiff.commands.mcp_tools import command_for, instructions, tool_list
from skiff.commands.registry import BY_NAME
from skiff.mcp_server.direct import DirectTool, direct_tools
from skiff.mcp_server.pipes import Output, input_lines
from skiff.mcp_server.runner import Runner, failure
from skiff.operations.names import did_you_mean
from skiff.output.options import OutputOptions
from skiff.output.reply import Reply
from skiff.sources.mcp.messages import keep_digits
from skiff.sources.source import saved_source

_PAGE = 500


def _refusal(error: SkiffError) -> MCPError:
    code = types.INVALID_PARAMS if error.status == 2 else types.INTERNAL_ERROR
    return MCPError(code, error.message + (error.hint and f"; {error.hint}"))


def _gateway(ctx: Context, runner: Runner, read_only: bool) -> Server[object]:
    async def list_tools(_: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": tool_list(ctx, read_only=read_only)})

    async def call_tool(
        request: ServerRequestContext[object], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            command, given = command_for(params.name, params.arguments or {})
            return await runner.result(command, given, request.session.report_progress)
        except SkiffError as error:
            return failure(error)

    async def list_skills(_: object, params: types.PaginatedRequestParams | None) -> types.ListResourcesResult:
        cursor = (params and params.cursor) or "0"
        if not cursor.isdecimal():
            raise MCPError(types.INVALID_PARAMS, "unknown cursor")
        try:
            skills = [item for item in await runner.data(BY_NAME["list"], Input()) if item["kind"] == "skill"][
                int(cursor) :
            ]
        except SkiffError as error:
            raise _refusal(error) from None
        resources = [
            types.Resource(
                uri=f"skill://{quote(skill['name'], safe='')}/SKILL.md",
                name=skill["name"],
                description=skill["description"],
                mime_type="text/markdown",
            )
            for skill in skills[:_PAGE]
        ]
        return types.ListResourcesResult(
            resources=resources, next_cursor=str(int(cursor) + _PAGE) if skills[_PAGE:] else None
        )

    async def read_skill(_: object, params: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        name = unquote(params.uri.removeprefix("skill://").removesuffix("/SKILL.md").rstrip("/"))
        try:
            if not params.uri.startswith("skill://") or name.startswith(("@", "/")):
                raise NotFoundError(f"there is no resource {params.uri[:200]}")
            skill = await runner.data(BY_NAME["load"], Input({"name": name}))
        except SkiffError as error:
            raise _refusal(error) from None
        contents = types.TextResourceContents(uri=params.uri, mime_type="text/markdown", text=skill["body"])
        return types.ReadResourceResult(contents=[contents])

    return Server(
        "skiff",
        version=skiff.__version__,
        instructions=instructions(ctx),
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        on_list_resources=list_skills,
        on_read_resource=read_skill,
    )


def _one_source(runner: Runner, source: str) -> Server[object]:
    tools: dict[str, DirectTool] = {}

    async def refresh() -> None:
        nonlocal tools
        names = await runner.data(BY_NAME["--list"], Input({SAVED: source, "compact": True}))
        tools = await runner.in_thread(lambda ctx: direct_tools(ctx, source, names))

    async def list_tools(_: object, params: object) -> types.ListToolsResult:
        try:
            await refresh()
        except SkiffError as error:
            raise _refusal(error) from None
        return types.ListToolsResult.model_validate({"tools": [tool.definition for tool in tools.values()]})

    async def call_tool(
        request: ServerRequestContext[object], params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        try:
            if params.name not in tools:
                await refresh()
            if params.name not in tools:
                raise NotFoundError(f"there is no tool named {params.name[:80]}", did_you_mean(params.name, tools))
            tool = tools[params.name]
            arguments = tool.arguments(params.arguments or {})
            _, given = command_for("call", {"source": source, "name": tool.operation_name, "arguments": arguments})
            # These tools stand in for a server's own, and no `load` is there to follow a view.
            return await runner.result(BY_NAME[SCRIPT], given, request.session.report_progress, with_structured=True)
        except SkiffError as error:
            return failure(error)

    return Server(source, version=skiff.__version__, on_list_tools=list_tools, on_call_tool=call_tool)


def build(ctx: Context, given: Input) -> Server[object]:
    runner = Runner(ctx, read_only="read-only" in given)
    if "name" in given:
        return _one_source(runner, saved_source(ctx, given.text("name")).name)
    return _gateway(ctx, runner, "read-only" in given)


def serve(ctx: Context, given: Input) -> Reply:
    """The handler of `skiff mcp`. It has nothing to print once its host has hung up."""
    keep_digits()
    server = build(ctx, given)

    async def run() -> None:
        async with stdio_server(input_lines(), Output()) as (incoming, outgoing):  # type: ignore[arg-type]
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(run)
    return Reply(None, text="", options=OutputOptions())
