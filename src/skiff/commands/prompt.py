"""`prompt`: all that an agent needs to be told."""

from __future__ import annotations

from skiff.output.reply import Reply, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input

TEXT = """\
Skills and tools (MCP, APIs) are behind the `skiff` command. Search it before a task:
  skiff query "verb noun"   # hits with signatures; a miss? use the API's words, --source SRC
  skiff load SKILL          # read it, then follow it
  skiff load @SRC TOOL      # all parameters and result fields, if a hit is not enough
  skiff @SRC TOOL --name VALUE   # call; lists and objects as JSON
Trim results with options before TOOL: --select 'JMESPATH', --head N, GraphQL --fields 'a b{c}'.
--dry-run sends nothing. `skiff list` shows sources."""


def prompt(ctx: Context, given: Input) -> Reply:
    return report({"prompt": TEXT}, TEXT)
