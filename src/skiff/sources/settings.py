"""Checking a source's options, and showing them without their secrets."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.sources.source import KIND_OPTIONS, SECRET_OPTIONS, kind_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.sources.source import Settings

_HTTP_KINDS = ("mcp", "spec", "graphql")
_OAUTH = ("oauth", *SECRET_OPTIONS, "oauth-scope", "oauth-redirect-uri", "oauth-flow", "oauth-idp")
APPLIES_TO = {
    **dict.fromkeys(("env", "inherit-env", "cwd"), ("mcp-stdio",)),
    **dict.fromkeys(("base-url", "spec-header", "methods"), ("spec",)),
    **dict.fromkeys(("auth-header", *_OAUTH), _HTTP_KINDS),
    "transport": ("mcp",),
    "schema": ("graphql",),
}
_METHODS = ("GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE", "QUERY")
_HEADER_PUNCTUATION = "!#$%&'*+-.^_`|~"


def _require_reference(option: str, value: str, example: str) -> None:
    from skiff.sources.references import split_reference

    reference = split_reference(value)
    if not reference or reference[1] == "stored":
        hint = f"use env:VAR or file:PATH, as in --{option} {example}"
        raise UsageError(f"--{option} takes a reference to a secret, not the secret itself", hint)


def _check_url(url: str) -> None:
    # A plain address needs no parser until it is used, which keeps `re` off the warm path.
    if not url.startswith(("http://", "https://")) or " " in url:
        from skiff.base.urls import origin

        origin(url)


def check_given(given: Settings, saved: Settings) -> None:
    """Refuse flags that cannot work, alone or over the `saved` options."""
    if len([kind for kind in KIND_OPTIONS if kind in given]) + bool(saved) != 1:
        raise UsageError("give one source: @NAME, --mcp URL, --mcp-stdio CMD, --spec FILE|URL or --graphql URL")
    kind = kind_of(saved or given)
    for option in given:
        if kind not in APPLIES_TO.get(option, KIND_OPTIONS):
            raise UsageError(f"--{option} is for {' and '.join(f'--{each}' for each in APPLIES_TO[option])} sources")
    for option, value in given.items():
        # As from an unset variable. Taken as given, it would lift a filter or name the wrong folder.
        values = value if isinstance(value, list) else [value]
        if option not in ("description", "oauth-scope") and any(not str(each).strip(" ,") for each in values):
            raise UsageError(f"--{option} is empty", "give it a value, or leave it out")
    for option in given.keys() & {"mcp", "graphql", "base-url", *(["spec"] if "://" in given.get("spec", "") else [])}:
        _check_url(given[option])
    for option in ("auth-header", "spec-header"):
        for entry in given.get(option, ()):
            name, _, value = entry.partition(":")
            _require_reference(option, value, "'Authorization:Bearer env:TOKEN'")
            if not name.strip() or not all(
                c.isascii() and (c.isalnum() or c in _HEADER_PUNCTUATION) for c in name.strip()
            ):
                raise UsageError(f"--{option} needs a header's name before the colon")
    for option in given.keys() & SECRET_OPTIONS:
        _require_reference(option, given[option], "env:VAR")
    if any(not entry.partition("=")[0] for entry in given.get("env", ())):
        raise UsageError("--env needs a variable's name, as in --env KEY=VALUE")
    for method in ",".join(given.get("methods", ["GET"])).split(","):
        if method.strip().upper() not in _METHODS:
            raise UsageError(f"--methods takes HTTP methods such as GET,POST, not '{method[:40]}'")


def masked(settings: Settings) -> Settings:
    from skiff.sources.references import split_reference

    def hidden(value: str) -> str:
        reference = split_reference(value)
        return value if reference and reference[1] != "stored" else "***"

    shown = {option: value for option, value in settings.items() if option != "variables"}
    for option, value in shown.items():
        if option in ("auth-header", "spec-header", "env"):
            entries = [entry.partition("=" if option == "env" else ":") for entry in value]
            shown[option] = [name + mark + (mark and hidden(rest)) for name, mark, rest in entries]
        elif option in SECRET_OPTIONS:
            shown[option] = hidden(value)
        elif option == "mcp-stdio":
            from skiff.sources.command_lines import masked_command

            shown[option] = masked_command(value)
        elif isinstance(value, str) and "://" in value and option != "description":
            from skiff.base.harmless import shown_url

            shown[option] = shown_url(value)
    return shown
