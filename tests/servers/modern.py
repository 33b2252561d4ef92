"""An MCP server on the SDK, which speaks both eras: `modern.py [streamable|sse PORT]`. Over HTTP it prints its port."""

import socket
import sys

import anyio
import mcp_types as types
import uvicorn
from mcp import MCPError
from mcp.server import Server
from mcp.server.sse import SseServerTransport
from mcp.server.stdio import stdio_server

TEXT = {"type": "object", "properties": {"text": {"type": "string"}}}
NAME = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
REGION = {"type": "object", "properties": {"region": {"type": "string", "x-mcp-header": "Region"}}}
lists = []


def text(value):
    return types.CallToolResult(content=[types.TextContent(text=value)])


async def list_tools(ctx, params):
    lists.append(1)
    schemas = {"echo": TEXT, "header": TEXT, "era": TEXT, "lists": TEXT, "ask": TEXT, "wide": TEXT, "routed": REGION}
    tools = [
        types.Tool(name=name, description=f"The {name} tool.", input_schema=each) for name, each in schemas.items()
    ]
    return types.ListToolsResult(tools=tools, ttl_ms=int(sys.argv[3]) if len(sys.argv) > 3 else 0)


async def call_tool(ctx, params):
    arguments = params.arguments or {}
    if params.name in ("header", "routed"):
        return text(ctx.request.headers.get(arguments.get("text", "mcp-param-region"), "absent"))
    if params.name == "ask" and not params.input_responses:
        question = types.ElicitRequest(params=types.ElicitRequestFormParams(message="Who?", requested_schema=NAME))
        return types.InputRequiredResult(input_requests={"who": question})
    if params.name == "ask":
        return text(f"hello {params.input_responses['who'].content['name']}")
    answers = {"era": ctx.protocol_version, "lists": str(len(lists)), "wide": "x" * 2_000_000}
    return text(answers.get(params.name, arguments.get("text", "")))


async def list_resources(ctx, params):
    second = params and params.cursor
    resource = types.Resource(uri=f"note://{'two' if second else 'one'}", name="note", description="A note.")
    return types.ListResourcesResult(resources=[resource], next_cursor=None if second else "2")


async def list_templates(ctx, params):
    template = types.ResourceTemplate(uri_template="note://{id}", name="notes")
    return types.ListResourceTemplatesResult(resource_templates=[template])


async def read_resource(ctx, params):
    if params.uri == "note://blob":
        blob = types.BlobResourceContents(uri=params.uri, blob="AAEC/w==", mime_type="application/pdf")
        return types.ReadResourceResult(contents=[blob])
    if params.uri != "note://one":
        raise MCPError(types.INVALID_PARAMS, "no such note")
    return types.ReadResourceResult(contents=[types.TextResourceContents(uri=params.uri, text="first note")])


async def list_prompts(ctx, params):
    arguments = [types.PromptArgument(name="who", required=True), types.PromptArgument(name="tone")]
    return types.ListPromptsResult(prompts=[types.Prompt(name="greet", description="Greet.", arguments=arguments)])


async def get_prompt(ctx, params):
    content = types.TextContent(text=f"Greet {params.arguments['who']}")
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=content)])


server = Server(
    "modern",
    get_tool_input_schema=lambda name: REGION if name == "routed" else TEXT,
    on_list_tools=list_tools,
    on_call_tool=call_tool,
    on_list_resources=list_resources,
    on_list_resource_templates=list_templates,
    on_read_resource=read_resource,
    on_list_prompts=list_prompts,
    on_get_prompt=get_prompt,
)
sse = SseServerTransport("/messages")


async def run(transport):
    async with transport as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())


async def sse_app(scope, receive, send):
    if scope["path"] == "/messages":
        await sse.handle_post_message(scope, receive, send)
    elif scope["method"] == "GET":
        await run(sse.connect_sse(scope, receive, send))
    else:
        await send({"type": "http.response.start", "status": 405, "headers": []})
        await send({"type": "http.response.body"})


if len(sys.argv) == 1:
    anyio.run(run, stdio_server())
else:
    listener = socket.create_server(("127.0.0.1", int(sys.argv[2])))
    print(listener.getsockname()[1], flush=True)
    app, lifespan = (sse_app, "off") if sys.argv[1] == "sse" else (server.streamable_http_app(), "on")
    uvicorn.Server(uvicorn.Config(app, log_level="critical", lifespan=lifespan)).run([listener])
