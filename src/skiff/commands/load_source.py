"""`load @NAME`: what a saved source is, or some of its tools."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.commands.input import SAVED
from skiff.output.reply import Reply, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input


def load_source(ctx: Context, given: Input, name: str, tools: list[str]) -> Reply:
    from skiff.commands.source_choice import given_settings
    from skiff.sources.source import saved_source

    if "section" in given:
        raise UsageError("--section is for skills")
    source = saved_source(ctx, name, given_settings(given), offline=True)
    if not tools:
        from skiff.commands.inventory import descriptions

        about = descriptions(ctx, {name: source.saved})[name]
        ways = f"skiff query TEXT --source {name}, or skiff @{name} --list --compact"
        return report({"name": name, "kind": "source", "description": about}, f"@{name}  # {about}\nits tools: {ways}")
    from skiff.commands.describe import described, find_operation
    from skiff.sources.catalog_access import CatalogAccess

    return described(find_operation(CatalogAccess(ctx, source), tools[0]), given | {SAVED: name})
