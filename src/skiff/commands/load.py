"""`load`: a skill, a saved source, its tools, or a kept result."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.output.reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input


def _spooled(ctx: Context, name: str, part: int) -> Reply:
    from skiff.output import spool

    if "\0" in name or not (path := spool.spooled_path(ctx, name)):
        raise UsageError("load takes a skill's name, @NAME TOOL, or the path of a spooled result")
    text, parts = spool.read_part(path, part)
    if part < parts:
        ctx.note(f"part {part} of {parts}")
    return Reply({"part": part, "parts": parts, "text": text}, text=text)


def load(ctx: Context, given: Input) -> Reply:
    name = given.text("name")
    if name.startswith("/") or "part" in given:
        return _spooled(ctx, name, given.integer("part") or 1)
    if given.saved or name.startswith("@"):
        from skiff.commands.load_source import load_source

        if given.saved:  # over MCP, where the tools are in one text
            return load_source(ctx, given, given.saved, name.split())
        return load_source(ctx, given, name.removeprefix("@"), given.texts("tool"))
    if "tool" in given:
        raise UsageError("load takes one skill, or @NAME TOOL", "a saved source's name starts with @")
    from skiff.commands.load_skill import load_skill

    return load_skill(ctx, given)
