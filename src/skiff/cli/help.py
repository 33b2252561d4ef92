"""Help, written from the registry."""

from __future__ import annotations

from skiff.commands.capability import SCRIPT, SESSION
from skiff.commands.registry import CAPABILITIES
from skiff.output.options import OUTPUT
from skiff.sources.options import SOURCE, ways_to_name_one

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from skiff.base.parameters import Parameter
    from skiff.commands.capability import Capability

_WIDEST_COLUMN = 38
SOURCE_LINE = f"SOURCE is {', '.join(ways_to_name_one())} or --session NAME."


def label(parameter: Parameter) -> str:
    return parameter.value if parameter.positional else f"--{parameter.name} {parameter.value}".strip()


def usage(capability: Capability, *, options: bool = True) -> str:
    """The command's own line; what it shares with others is left to `[options]`."""
    words = ["skiff", "SOURCE"] if capability.source else ["skiff"]
    rest = ["[options]"] if options else []
    if capability.name == SCRIPT or capability.saved_only:
        source = f"{capability.name} @NAME" if capability.saved_only else "SOURCE"
        return " ".join(["skiff", source, "TOOL [--param VALUE]…", *rest])
    if not capability.name.startswith("-"):
        words.append(capability.name)
    for parameter in capability.own:
        if parameter.required or parameter.positional:
            words.append(label(parameter) if parameter.required else f"[{label(parameter)}]")
    if capability.name == "bake create":
        words.append("SOURCE")
    return " ".join(words + rest)


def meaning(parameter: Parameter) -> str:
    return f"{parameter.help} (repeatable)" if parameter.repeats and not parameter.positional else parameter.help


def _table(rows: Iterable[tuple[str, str]]) -> str:
    rows = list(rows)
    width = min(max(len(left) for left, _ in rows), _WIDEST_COLUMN)
    return "\n".join(f"  {left:{width}}  {right}" for left, right in rows)


def _section(title: str, parameters: Iterable[Parameter]) -> list[str]:
    rows = [(label(each), meaning(each)) for each in parameters if not each.hidden]
    return [f"{title}:\n{_table(rows)}"] if rows else []


def command_help(capability: Capability) -> str:
    own = [each for each in capability.own if each not in SOURCE and f"--{each.name}" != capability.name]
    shared = [each for each in capability.parameters if each in (*SOURCE, SESSION)]
    return "\n\n".join(
        [
            f"{capability.summary}.\n\nusage: {usage(capability)}",
            *_section("Options", own),
            *_section("Source", shared),
            *_section("Output", OUTPUT),
        ]
    )


def overview(group: str = "") -> str:
    """All commands, or those that begin with the word `group`."""
    shown = [each for each in CAPABILITIES if not each.hidden]
    shown = [each for each in shown if each.name.startswith(f"{group} ")] or shown
    commands = _table((usage(each, options=False).removeprefix("skiff "), each.summary) for each in shown)
    return (
        "skiff finds, reads and calls skills, MCP tools, OpenAPI operations and GraphQL fields.\n\n"
        f"usage: skiff COMMAND [options]\n\n{commands}\n\n{SOURCE_LINE}\n"
        "Every command takes --json. `skiff COMMAND --help` lists its options, which also work after a tool's name."
    )
