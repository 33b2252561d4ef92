"""MCP's other primitives: resources, resource templates and prompts."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from skiff.base.errors import UsageError
from skiff.commands.source_choice import chosen_source
from skiff.operations.hits import hit_line, summary
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.connection import connect
from skiff.sources.mcp import content
from skiff.sources.mcp.mcp_connection import McpConnection

if TYPE_CHECKING:
    from skiff.base.context import Args, Context
    from skiff.output.reply import Reply
    from skiff.sources.source import Source

    Items = list[dict[str, Any]]


def mcp_server(ctx: Context, args: Args) -> tuple[McpConnection, Source]:
    source = chosen_source(ctx, args)
    if source.kind not in ("mcp", "mcp-stdio"):
        raise UsageError("only MCP servers have resources and prompts")
    connection = connect(ctx, source)
    assert isinstance(connection, McpConnection)
    connection.known = connection.known or CatalogAccess(ctx, source).remembered_state()
    return connection, source


def _items(ctx: Context, args: Args, method: str) -> Items:
    connection, source = mcp_server(ctx, args)
    return connection.items(ctx, source, method)


def _about(item: dict[str, Any]) -> str:
    return summary(str(item.get("description") or item.get("title") or ""), 100)


def resources(ctx: Context, args: Args) -> Items:
    return _items(ctx, args, "resources/list")


def resources_text(items: Items, args: Args) -> str:
    return "\n".join(
        hit_line(
            "", str(item.get("uri") or item.get("uriTemplate")), "", _about(item) or summary(str(item.get("name", "")))
        )
        for item in items
    )


def templates(ctx: Context, args: Args) -> Items:
    return _items(ctx, args, "resources/templates/list")


templates_text = resources_text


def prompts(ctx: Context, args: Args) -> Items:
    return _items(ctx, args, "prompts/list")


def prompts_text(items: Items, args: Args) -> str:
    def parameters(prompt: dict[str, Any]) -> str:
        arguments = content.objects(prompt.get("arguments"))
        return ", ".join(f"{each.get('name')}{'' if each.get('required') else '?'}" for each in arguments)

    return "\n".join(hit_line("", str(item.get("name")), f"({parameters(item)})", _about(item)) for item in items)


def read_resource(ctx: Context, args: Args) -> Reply:
    connection, source = mcp_server(ctx, args)
    result = connection.request(
        ctx, source, "resources/read", lambda client, _: client.read_resource(args["read-resource"])
    )
    return content.resource_reply(result)


def get_prompt(ctx: Context, args: Args) -> Reply:
    pairs = [pair.partition("=") for pair in args.get("prompt-arg", [])]
    if not all(name and equals for name, equals, _ in pairs):
        raise UsageError("--prompt-arg takes NAME=VALUE")
    arguments = {name: value for name, _, value in pairs}
    connection, source = mcp_server(ctx, args)
    result = connection.request(
        ctx, source, "prompts/get", lambda client, _: client.get_prompt(args["get-prompt"], arguments)
    )
    return content.prompt_reply(result)
