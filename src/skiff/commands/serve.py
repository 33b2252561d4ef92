"""`mcp`: checks what is to be served. The serving itself is a surface's work."""

from __future__ import annotations

from skiff.sources.source import saved_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Args, Context


def serve(ctx: Context, args: Args) -> Args:
    source = saved_source(ctx, args["name"]).name if "name" in args else ""
    return {"source": source, "read-only": "read-only" in args}
