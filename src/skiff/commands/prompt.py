"""`prompt`: all that an agent needs to be told."""

from __future__ import annotations

from skiff.base import stores
from skiff.base.errors import ConfigError
from skiff.base.text import encode
from skiff.output.reply import Reply, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input

_TEXT = """\
Skills, MCP tools and APIs are behind the `skiff` command. Search it before a task:
  skiff query "verb noun"  # --source SRC; run a hit as shown
  skiff load SKILL | @SRC [TOOL…]  # a skill to follow; tools' parameters
  skiff read|call @SRC TOOL --name VALUE  # objects as JSON; call may write
A large result is cut, with an id: `skiff load ID` selects from it, with no new call.
Options, instead of jq or loops:
  --fields 'id user{login}'; --select JMESPATH, with count_by(@,&key); --lines; --json
  --paginate (all pages); --until "status=='done'"; --dry-run
  --each: a call per object on stdin, as from --select '[].{id:number}' --lines
  with call: --from-file|--base64 PARAM=PATH; --save FILE"""
_MOST_BYTES = 899  # and a newline


def sources_line(ctx: Context, room: int) -> str:
    """The saved sources' names, in at most `room` bytes."""
    try:
        names = sorted(stores.SAVED_SOURCES.read(ctx))
    except ConfigError:  # the commands that need the file say what is wrong with it
        return ""
    line = "Sources:"
    for at, name in enumerate(names):
        rest = f" +{len(names) - at - 1} more" if at + 1 < len(names) else ""
        if len(encode(f"{line} @{name}{rest}")) > room:
            return f"{line} +{len(names) - at} more"
        line += f" @{name}"
    return line if names else ""


def text(ctx: Context) -> str:
    return f"{_TEXT}\n{sources_line(ctx, _MOST_BYTES - len(encode(_TEXT)) - 1)}".rstrip()


def prompt(ctx: Context, given: Input) -> Reply:
    lines = text(ctx)
    return report({"prompt": lines}, lines)
