"""A command's input, declared once; and the groups of options that commands share."""

from __future__ import annotations


class Parameter:
    __slots__ = ("name", "value", "help", "type", "choices", "repeats", "positional", "required")

    def __init__(
        self,
        name: str,
        value: str,
        help: str,
        *,
        type: str = "string",
        choices: tuple[str, ...] = (),
        repeats: bool = False,
        positional: bool = False,
        required: bool = False,
    ) -> None:
        self.name = name  # the key in a handler's input, and the option without its dashes
        self.value = value or "|".join(choices)  # the placeholder in help; empty for a switch
        self.help = help
        self.type = type if self.value else "boolean"  # string, integer (from 1) or number (from 0)
        self.choices = choices
        self.repeats = repeats
        self.positional = positional
        self.required = required


def word(name: str, value: str, help: str, *, required: bool = True, repeats: bool = False) -> Parameter:
    return Parameter(name, value, help, positional=True, required=required, repeats=repeats)


def switch(name: str, help: str) -> Parameter:
    return Parameter(name, "", help)


READ_ONLY = switch("read-only", "Keep only operations known not to change anything")

SOURCE = (
    Parameter("mcp", "URL", "An MCP server over HTTP"),
    Parameter("mcp-stdio", "CMD", "An MCP server that this command starts"),
    Parameter("spec", "FILE|URL", "An OpenAPI or Swagger document"),
    Parameter("graphql", "URL", "A GraphQL endpoint"),
    Parameter("auth-header", "NAME:VALUE", "Send a header; VALUE is [SCHEME ]env:VAR or file:PATH", repeats=True),
    Parameter("base-url", "URL", "Send calls here instead of to the spec's server"),
    Parameter("spec-header", "NAME:VALUE", "Send a header when fetching the spec", repeats=True),
    Parameter("schema", "FILE", "A GraphQL schema, as SDL or JSON, instead of introspection"),
    Parameter("transport", "", "MCP's HTTP transport (auto)", choices=("auto", "streamable", "sse")),
    Parameter(
        "env",
        "KEY[=VALUE]",
        "A stdio server's variable; VALUE may be a reference, or text:TEXT",
        repeats=True,
    ),
    switch("inherit-env", "Give a stdio server the whole environment"),
    Parameter("cwd", "DIR", "Run a stdio server in this folder"),
    switch("oauth", "Log in with OAuth"),
    Parameter("oauth-client-id", "REF", "A fixed OAuth client's id, as env:VAR or file:PATH"),
    Parameter("oauth-client-secret", "REF", "That client's secret or private key, as env:VAR or file:PATH"),
    Parameter("oauth-scope", "SCOPES", "The scopes to ask for, separated by spaces"),
    Parameter("oauth-redirect-uri", "URL", "The loopback address that a fixed client is registered with"),
    Parameter("oauth-flow", "", "The grant (auto)", choices=("auto", "authorization_code", "client_credentials")),
    Parameter("oauth-assertion", "REF", "A JWT to present instead of logging in, as env:VAR or file:PATH"),
    Parameter("oauth-idp", "URL", "The identity provider that first exchanges that JWT, an ID token"),
    Parameter("include", "GLOB", "Keep only tools with such names", repeats=True),
    Parameter("exclude", "GLOB", "Drop tools with such names", repeats=True),
    Parameter("methods", "GET,…", "Keep only operations with these HTTP methods", repeats=True),
    READ_ONLY,
    Parameter("timeout", "S", "Give up after this many seconds in all (120 without progress)", type="number"),
    Parameter("cache-ttl", "S", "Keep the catalog for this many seconds (3600)", type="number"),
    Parameter("session-idle-secs", "S", "End an unused session after this many seconds (1800)", type="number"),
    switch("no-session", "Run in this process"),
)

SESSION = Parameter("session", "NAME", "The source of a session that --session-start began")

DETAIL = Parameter("detail", "", "How much to show of each tool", choices=("names", "brief", "full"))
REFRESH = switch("refresh", "Fetch the catalog again first")
DISCOVERY = (
    DETAIL,
    switch("compact", "Names only"),
    Parameter("top", "N", "Show this many tools (--search: 10)", type="integer"),
    REFRESH,
)

CALL = (
    Parameter("args", "JSON", "The arguments as one JSON object; flags beside it win"),
    switch("stdin", "Read that object from stdin"),
    switch("dry-run", "Show the call and send nothing"),
    Parameter("fields", "SELECTION", "The GraphQL selection, instead of the default one"),
    switch("paginate", "Follow next-page links and Relay connections"),
    Parameter("max-pages", "N", "Stop after this many pages", type="integer"),
    REFRESH,
)

OUTPUT = (
    switch("json", "Print exactly one JSON value"),
    switch("agent", "JSON, less detail in lists, and spool what is over 64 KiB (or SKIFF_AGENT=1)"),
    switch("envelope", "Print a call's wire result"),
    switch("full", "The same as --envelope"),
    Parameter("select", "JMESPATH", "Print this part of the result"),
    Parameter("head", "N", "Keep the first N items or lines", type="integer"),
    switch("toon", "Print TOON, which is shorter than JSON for tables"),
    switch("pretty", "Indent JSON"),
    switch("raw", "Print the content's own bytes"),
    Parameter("max-bytes", "N", "Spool a larger result to a file, and print a pointer", type="integer"),
    switch("inline", "Never spool"),
    switch("verbose", "Say on stderr what is being done"),
)
