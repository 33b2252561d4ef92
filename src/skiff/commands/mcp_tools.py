"""The registry's capabilities as MCP tools. Only the arguments named here can be reached by an MCP caller."""

from __future__ import annotations

from typing import Any

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.commands.registry import BY_NAME, CAPABILITIES, Capability
from skiff.operations.checking import check
from skiff.operations.operation import Operation
from skiff.sources.saving import check_name

INSTRUCTIONS = (
    "This user's skills, MCP servers and APIs are all behind skiff. Before a task, `query` it in a few words. "
    "`load` a skill and follow it; `call` a tool, with `load` first if its signature is not enough."
)
# For each tool: what a model is told, its arguments, and how many of the first ones are required.
_TOOLS = {
    "query": (
        "Find skills and tools for a task. Tool hits read `@source name (params)`.",
        ("text", "top", "kind", "source"),
        1,
    ),
    "load": (
        "Read a skill, a tool's parameters (give source), or a spooled result (name is its path).",
        ("name", "source", "section", "part"),
        1,
    ),
    "call": (
        "Call a tool. select (JMESPath) and head trim the result; fields is a GraphQL selection.",
        ("source", "name", "arguments", "select", "fields", "head"),
        2,
    ),
}
_ADDRESS = ("source", "name")


def _schema(capability: Capability) -> dict[str, Any]:
    _, names, required = _TOOLS[capability.name]
    declared: dict[str, Any] = {
        parameter.name: {"type": parameter.type} | ({"enum": list(parameter.choices)} if parameter.choices else {})
        for parameter in capability.parameters
    }
    declared |= {name: {"type": "string"} for name in _ADDRESS} | {"arguments": {"type": "object"}}
    return {"type": "object", "properties": {name: declared[name] for name in names}, "required": [*names[:required]]}


def tool_list(*, read_only: bool = False) -> list[dict[str, Any]]:
    return [
        {
            "name": capability.name,
            "description": _TOOLS[capability.name][0],
            "inputSchema": _schema(capability),
            "annotations": {"readOnlyHint": read_only or not capability.mutates, "openWorldHint": capability.connects},
        }
        for capability in CAPABILITIES
        if "mcp" in capability.surfaces
    ]


def command_line(tool: str, arguments: dict[str, Any]) -> list[str]:
    """The command line that a call of one of these tools stands for. No value can become an option or a command."""
    if tool not in _TOOLS:
        raise UsageError(f"there is no tool named {tool[:80]}", f"use {', '.join(_TOOLS)}")
    schema: dict[str, Any] = _schema(BY_NAME[tool]) | {"additionalProperties": False}
    check(Operation(tool, "", schema), schema, arguments)
    # Models send null or "" for an optional argument that they have no use for.
    given = {name: value for name, value in arguments.items() if value not in (None, "") or name in schema["required"]}
    if tool == "query":
        head, words = ["query"], [given.pop("text")]
    else:
        source = [f"@{check_name(given.pop('source'))}"] if "source" in given else []
        head, words = (source, [given.pop("name")]) if tool == "call" else (["load"], [*source, given.pop("name")])
    if "arguments" in given:
        given["args"] = jsonio.dumps(given.pop("arguments"))
    options = [f"--{name}={int(value) if isinstance(value, float) else value}" for name, value in given.items()]
    return [*head, *options, "--", *words]
