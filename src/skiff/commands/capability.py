"""The record that declares a command."""

from __future__ import annotations

from skiff.base.parameters import Parameter
from skiff.output.options import OUTPUT
from skiff.sources.options import SOURCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from skiff.base.context import Context
    from skiff.commands.input import Input
    from skiff.output.reply import Reply

    Handler = Callable[[Context, Input], Reply]

SESSION = Parameter("session", "NAME", "The source of a session that --session-start began", suggests="sessions")


class McpTool:
    """A command as a tool of `skiff mcp`. An MCP caller can reach only the parameters that are named here."""

    def __init__(self, description: str, arguments: dict[str, str], *, parts: int = 1) -> None:
        self.description = description
        self.arguments = arguments  # each argument's name, and the parameter that it gives
        self.parts = parts  # how many times the size of a spooled result's part it may return whole


class Capability:
    """`handler` is `module:function`, where a module without a dot is in `skiff.commands`."""

    def __init__(
        self,
        name: str,
        summary: str,
        handler: str,
        *own: Parameter,
        source: bool = False,
        connects: bool = False,
        local: bool = False,
        mutates: bool = False,
        hidden: bool = False,
        mcp: McpTool | None = None,
    ) -> None:
        self.name = name  # the words that choose it, or the option that does (`--list`), or `call`
        self.summary = summary
        self.own = own
        self.source = source or connects  # works on a SOURCE
        self.connects = connects  # always talks to that source, so a saved one is worth a session
        self.runs_in_session = self.source and not local  # where the source has a live one
        self.mutates = mutates
        self.hidden = hidden  # left out of help and completion
        self.mcp = mcp
        self._handler = handler

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.own, *((*SOURCE, SESSION) if self.source else ()), *OUTPUT)

    def handler(self) -> Handler:
        """Imported only now, so that no command pays for another."""
        module, _, name = self._handler.partition(":")
        module = module if "." in module else f"skiff.commands.{module}"
        found: Handler = getattr(__import__(module, fromlist=[name]), name)
        return found
