"""Every command, as plain data. Usage, help, completion, the reference and the MCP tools derive from this."""

from __future__ import annotations

from skiff.commands.parameters import (
    CALL,
    DETAIL,
    DISCOVERY,
    OUTPUT,
    READ_ONLY,
    REFRESH,
    SESSION,
    SOURCE,
    Parameter,
    switch,
    word,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Capability:
    """A command.

    `handler` is `module:function` under `skiff.commands`; it takes a context and the input, and returns data.
    That module may have `FUNCTION_text(data, args)` and `FUNCTION_json(data, args)` to render it.
    """

    __slots__ = ("name", "summary", "handler", "own", "source", "connects", "mutates", "surfaces")

    def __init__(
        self,
        name: str,
        summary: str,
        handler: str,
        *own: Parameter,
        source: bool = False,
        connects: bool = False,
        mutates: bool = False,
        surfaces: tuple[str, ...] = ("cli",),
    ) -> None:
        self.name = name  # the words that choose it, or the option that does (`--list`), or `call`
        self.summary = summary
        self.handler = handler
        self.own = own
        self.source = source or connects  # works on a SOURCE
        self.connects = connects  # always talks to that source, so a saved one is worth a session
        self.mutates = mutates
        self.surfaces = surfaces

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        return (*self.own, *((*SOURCE, SESSION) if self.source else ()), *OUTPUT)

    @property
    def module(self) -> str:
        module = self.handler.partition(":")[0]
        return module if "." in module else f"skiff.commands.{module}"

    def function(self, suffix: str = "") -> Any:
        """The handler, or with a suffix one of its renderers; None where the data needs none."""
        name = self.handler.partition(":")[2] + suffix
        return getattr(__import__(self.module, fromlist=[name]), name, None)


_BOTH = ("cli", "mcp")
_SAVED = word("name", "@NAME", "A saved source")
_NAME = word("name", "NAME", "The saved source's name")
_DESCRIPTION = Parameter("description", "TEXT", "What the source is for")
_FORCE = switch("force", "Replace what has that name already")
_HOSTS = ("claude-code", "claude-desktop", "cursor", "codex", "vscode", "gemini", "opencode", "windsurf")


def _chosen_by(option: str, value: str, summary: str, handler: str, *own: Parameter, **traits: Any) -> Capability:
    return Capability(f"--{option}", summary, handler, Parameter(option, value, summary, required=True), *own, **traits)


CAPABILITIES = (
    Capability(
        "query",
        "Find skills and tools for a task",
        "query:query",
        word("text", "TEXT", "The task, in a few words", repeats=True),
        Parameter("top", "N", "Show this many hits (3)", type="integer"),
        Parameter("kind", "", "Only skills, or only tools", choices=("skill", "tool")),
        Parameter("source", "NAME", "Only this saved source's tools"),
        READ_ONLY,
        surfaces=_BOTH,
    ),
    Capability(
        "load",
        "Read a skill, or a tool's full signature",
        "load:load",
        word("name", "NAME", "A skill, or @NAME of a saved source"),
        word("tool", "TOOL", "That source's tool", required=False),
        Parameter("section", "HEADING", "Only this part of a skill"),
        Parameter("part", "N", "Read a spooled result, whose path is NAME, in parts", type="integer"),
        READ_ONLY,
        DETAIL,
        surfaces=_BOTH,
    ),
    Capability("list", "List skills and saved sources", "inventory:inventory"),
    Capability(
        "sync",
        "Index skills again and report skipped files",
        "sync:sync",
        switch("force", "Read every skill, changed or not"),
        switch("sources", "Also fetch each saved source's catalog"),
    ),
    Capability(
        "call",
        "Call a tool",
        "call:call",
        word("tool", "TOOL", "The tool; its own flags follow"),
        *CALL,
        connects=True,
        mutates=True,
        surfaces=_BOTH,
    ),
    _chosen_by("list", "", "List a source's tools", "discovery:listing", *DISCOVERY, source=True),
    _chosen_by("search", "TEXT", "Find tools in a source", "discovery:listing", *DISCOVERY, source=True),
    _chosen_by("describe", "TOOL", "Show a tool's parameters", "describe:describe", DETAIL, REFRESH, source=True),
    _chosen_by("list-resources", "", "List an MCP server's resources", "primitives:resources", connects=True),
    _chosen_by("list-resource-templates", "", "List its resource templates", "primitives:templates", connects=True),
    _chosen_by("read-resource", "URI", "Read one of its resources", "primitives:read_resource", connects=True),
    _chosen_by("list-prompts", "", "List its prompts", "primitives:prompts", connects=True),
    _chosen_by(
        "get-prompt",
        "NAME",
        "Get one of its prompts",
        "primitives:get_prompt",
        Parameter("prompt-arg", "K=V", "An argument of the prompt", repeats=True),
        connects=True,
    ),
    _chosen_by("list-skills", "", "List the skills that it serves", "served_skills:listing", connects=True),
    _chosen_by(
        "load-skill",
        "NAME",
        "Read one of those, checked against its digest",
        "served_skills:load",
        Parameter("skill-file", "PATH", "Read this file of the skill instead of SKILL.md"),
        connects=True,
    ),
    _chosen_by("session-start", "NAME", "Keep a source warm under a name", "sessions:start", source=True, mutates=True),
    _chosen_by("session-stop", "NAME", "End a session", "sessions:stop", mutates=True),
    _chosen_by("session-list", "", "List the live sessions", "sessions:listing"),
    Capability(
        "bake create",
        "Save a source as @NAME and index its tools",
        "bake:create",
        _NAME,
        _DESCRIPTION,
        _FORCE,
        *SOURCE,
        mutates=True,
    ),
    Capability("bake list", "List the saved sources", "bake:listing"),
    Capability("bake show", "Show a saved source's options, without secrets", "bake:show", _NAME),
    Capability(
        "bake update",
        "Change a saved source's options",
        "bake:update",
        _NAME,
        _DESCRIPTION,
        Parameter("unset", "OPTION", "Drop a saved option, named without its dashes", repeats=True),
        *SOURCE,
        mutates=True,
    ),
    Capability("bake remove", "Forget a saved source and its credentials", "bake:remove", _NAME, mutates=True),
    Capability(
        "bake import",
        "Save the MCP servers that your agent hosts know",
        "bake_import:import_servers",
        Parameter("from", "HOST", f"Only this host's: {', '.join(_HOSTS)}", choices=_HOSTS),
        Parameter("path", "FILE", "Read this file instead of the hosts' own"),
        switch("project", "Also the servers that this project's files name"),
        switch("dry-run", "Show what would be saved"),
        _FORCE,
        mutates=True,
    ),
    Capability(
        "bake install",
        "Make a saved source a command of its own",
        "bake_install:install",
        _NAME,
        Parameter("dir", "DIR", "Put the command here (~/.local/bin)"),
        _FORCE,
        mutates=True,
    ),
    Capability("auth set-key", "Store an API key, read from stdin or a prompt", "auth:set_key", _SAVED, mutates=True),
    Capability(
        "auth login",
        "Log in with OAuth",
        "auth:login",
        _SAVED,
        switch("no-browser", "Print the address to open, and finish later with --finish"),
        switch("finish", "Finish that login with the address the browser ended at, read from stdin or a prompt"),
        mutates=True,
    ),
    Capability(
        "auth logout",
        "Forget a source's key and login",
        "auth:logout",
        word("name", "@NAME", "A saved source, or the URL of an unsaved one"),
        mutates=True,
    ),
    Capability(
        "auth status",
        "Show which sources have a key or a login",
        "auth:status",
        word("name", "@NAME", "Only this saved source", required=False),
    ),
    Capability(
        "mcp",
        "Serve query, load and call over MCP on stdio",
        "serve:serve",
        word("name", "@NAME", "Serve this source's operations as tools instead", required=False),
        READ_ONLY,
    ),
    Capability("prompt", "Print the lines that teach an agent to use skiff", "prompt:prompt"),
    Capability(
        "bench",
        "Estimate tokens per turn with and without skiff",
        "bench:bench",
        switch("explain", "Show each item's share, and the method"),
    ),
    Capability("doctor", "Check the set-up, and say how to mend it", "doctor:doctor"),
    Capability(
        "completion",
        "Print a shell's completion script",
        "skiff.cli.completion.candidates:script",
        Parameter("shell", "", "The shell", choices=("bash", "zsh", "fish"), positional=True, required=True),
    ),
    Capability(
        "__complete",
        "List what may come next on a command line; the completion scripts call this",
        "skiff.cli.completion.candidates:candidates",
        word("words", "WORD", "The words so far, the last one unfinished", required=False, repeats=True),
        surfaces=(),
    ),
)

BY_NAME = {capability.name: capability for capability in CAPABILITIES}


def all_options() -> dict[str, Parameter]:
    """Each option by name. Commands that share a name agree on whether it takes a value."""
    own = [parameter for capability in CAPABILITIES for parameter in capability.own if not parameter.positional]
    return {parameter.name: parameter for parameter in (*own, *SOURCE, SESSION, *OUTPUT)}
