"""The commands that are also MCP tools, derived from their entries in the registry."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.errors import UsageError
from skiff.base.json_types import JsonObject
from skiff.base.parameters import Parameter, Value
from skiff.commands.capability import Capability
from skiff.commands.input import SAVED, Input, value_of
from skiff.commands.prompt import sources_line
from skiff.commands.registry import CAPABILITIES
from skiff.operations.checking import check
from skiff.operations.operation import Operation
from skiff.sources.validation import check_name

_INSTRUCTIONS = (
    "This user's skills, MCP servers and APIs are all behind skiff. Before a task, `query` it in a few words. "
    "`load` a skill and follow it; a tool's hit is `read|call @source name (params)`. A large result has an id."
)
_SCHEMAS: dict[str, JsonObject] = {
    "age": {"type": "number"},
    "items": {"anyOf": [{"type": "array", "items": {"type": "object"}}, {"type": "string"}]},
}
_ROOM_FOR_SOURCES = 100
_COMMANDS = {each.name.strip("-").replace(" ", "_"): each for each in CAPABILITIES if each.mcp}


def _parameters(command: Capability) -> dict[str, Parameter]:
    """By the names of the tool's arguments."""
    assert command.mcp
    known = {parameter.name: parameter for parameter in command.parameters}
    known[SAVED] = Parameter(SAVED, "NAME", "A saved source", required=command.source)
    return {argument: known[name] for argument, name in command.mcp.arguments.items()}


def _schema(command: Capability) -> JsonObject:
    parameters = _parameters(command)
    return {
        "type": "object",
        "properties": {
            name: _SCHEMAS.get(each.type, {"type": each.type}) | ({"enum": list(each.choices)} if each.choices else {})
            for name, each in parameters.items()
        },
        "required": [name for name, each in parameters.items() if each.required],
    }


def instructions(ctx: Context) -> str:
    return f"{_INSTRUCTIONS} {sources_line(ctx, 400)}".rstrip()


def tool_list(ctx: Context, *, read_only: bool = False) -> list[JsonObject]:
    """Not every host shows a server's instructions, so `query` names the sources too."""
    more = {"query": sources_line(ctx, _ROOM_FOR_SOURCES)}
    return [
        {
            "name": name,
            "description": f"{command.mcp.description} {more.get(name, '')}".rstrip(),
            "inputSchema": _schema(command),
            "annotations": {"readOnlyHint": read_only or not command.mutates}
            | ({} if command.connects else {"openWorldHint": False}),
        }
        for name, command in _COMMANDS.items()
        if command.mcp
    ]


def _value(parameter: Parameter, argument: object) -> Value:
    if parameter.type == "boolean":
        return bool(argument)
    if parameter.name == SAVED:
        return check_name(str(argument))
    if parameter.type == "integer":  # which JSON may write as 3.0
        argument = int(argument) if isinstance(argument, float) else argument
    text = argument if isinstance(argument, str) else jsonio.dumps(argument)
    return [text] if parameter.repeats else value_of(parameter, text)


def command_for(tool: str, arguments: JsonObject) -> tuple[Capability, Input]:
    """What a call of one of these tools stands for."""
    if tool not in _COMMANDS:
        raise UsageError(f"there is no tool named {tool[:80]}", f"use {', '.join(_COMMANDS)}")
    command = _COMMANDS[tool]
    schema, parameters = _schema(command) | {"additionalProperties": False}, _parameters(command)
    check(Operation(tool, "", schema), schema, arguments)
    # Models send null or "" for an optional argument that they have no use for.
    used = {name: value for name, value in arguments.items() if value not in (None, "") or parameters[name].required}
    return command, Input({parameters[name].name: _value(parameters[name], value) for name, value in used.items()})
