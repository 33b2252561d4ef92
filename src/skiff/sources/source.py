"""A source as one command sees it: saved options, the flags over them, and the caller they are resolved for."""

from __future__ import annotations

from skiff.base import stores
from skiff.base.errors import ConfigError, LimitError, NotFoundError, UsageError
from skiff.base.text import digest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Context

    Settings = dict[str, Any]  # keyed by option name, without the dashes

KIND_OPTIONS = ("mcp", "mcp-stdio", "spec", "graphql")
SECRET_OPTIONS = ("oauth-client-id", "oauth-client-secret", "oauth-assertion")  # each is one secret reference
FILTER_OPTIONS = ("include", "exclude", "methods", "read-only")
_DEFAULTS = {"cache-ttl": 3600, "session-idle-secs": 1800, "transport": "auto"}
_ADDITIVE = ("auth-header", "spec-header", "env")
# Options that neither the catalog nor the connection depends on.
_PER_CALL = ("timeout", "cache-ttl", "session-idle-secs", "no-session", "description", "origin")
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("timeout", "cache-ttl", "session-idle-secs"), int | float),
    **dict.fromkeys((*_ADDITIVE, "include", "exclude", "methods"), list),
    **dict.fromkeys(("oauth", "inherit-env", "no-session", "read-only", "variables"), bool),
}


def fingerprint(settings: Settings) -> str:
    """Changes whenever the settings might give another catalog."""
    return digest(sorted(item for item in settings.items() if item[0] not in _PER_CALL))


def catalog_folder(ctx: Context, settings: Settings) -> str:
    """What tells the places apart that a saved stdio server runs in."""
    folder = str(settings.get("cwd", ""))
    return folder if folder.startswith("/") and "${" not in folder else ctx.project()


def kind_of(settings: Settings) -> str:
    return next((kind for kind in KIND_OPTIONS if kind in settings), "")


def uses_oauth(settings: Settings) -> bool:
    return any(option.startswith("oauth") for option in settings)


class Source:
    def __init__(self, ctx: Context, name: str, saved: Settings, given: Settings) -> None:
        self.ctx = ctx  # whose folder and environment the settings refer to
        self.name = name  # empty unless it is a saved source
        self.saved = saved
        self.given = given
        both = {option: saved[option] + given[option] for option in _ADDITIVE if option in saved and option in given}
        self.settings: Settings = _DEFAULTS | saved | given | both
        self.kind = kind_of(self.settings)
        self.offline = False  # its catalog may be read from files, but nothing may be fetched for it
        ctx.secrets.add_finder(self._embedded_secrets)

    def _embedded_secrets(self) -> set[str]:
        """Those that are written into its addresses and its command."""
        from skiff.base.harmless import secrets_of_url
        from skiff.sources.command_lines import secret_arguments

        try:
            if self.kind == "mcp-stdio":
                return secret_arguments(self.command())
            return secrets_of_url(self.target) | secrets_of_url(self.expand(self.settings.get("base-url", "")))
        except (UsageError, KeyError):  # it cannot be used, so nothing can quote it
            return set()

    @property
    def label(self) -> str:
        """What to call it in a message."""
        return f"@{self.name}" if self.name else "the API" if self.kind in ("spec", "graphql") else "the server"

    @property
    def timeout(self) -> float | None:
        return self.settings.get("timeout")

    @property
    def target(self) -> str:
        """The URL, or the spec's absolute path. A stdio server has `command` instead."""
        target = self.expand(self.settings[self.kind])
        return self.ctx.path(target) if self.kind == "spec" and "://" not in target else target

    def command(self) -> list[str]:
        from skiff.sources.command_lines import split_command

        return [self.expand(word) for word in split_command(self.settings["mcp-stdio"])]

    def folder(self) -> str:
        """Where a stdio server runs."""
        if "cwd" in self.settings:
            return self.ctx.path(self.expand(self.settings["cwd"]))
        return (self.ctx.repository() if self.name else None) or self.ctx.cwd

    def credentials(self) -> dict[str, Any]:
        """This source's entry in the credential store."""
        entry = stores.CREDENTIALS.read(self.ctx).get(self.name, {}) if self.name else {}
        if not (isinstance(entry.get("key", ""), str) and isinstance(entry.get("values", {}), dict)):
            path = stores.CREDENTIALS.path(self.ctx)
            raise ConfigError(f"the entry of @{self.name} has the wrong type in {path}", "mend it, or save it again")
        self.ctx.secrets.add(entry.get("key", ""))
        return entry

    def expand(self, text: str) -> str:
        """Fill in the variables that a source imported from a host may have."""
        if "${" not in text or not self.saved.get("variables"):
            return text
        from skiff.sources.references import expand

        workspace = self.ctx.project()
        places = {"workspaceFolder": workspace, "workspaceFolderBasename": workspace.rpartition("/")[2]}
        used: set[str] = set()
        text = expand(text, self.ctx.env | places, used)
        for name in used - {*places}:
            self.ctx.secrets.add_setting(name, self.ctx.env[name])
        return text

    def _resolved(self, text: str) -> tuple[str, str]:
        """The scheme, if there is one, and the value of a text that may be a reference."""
        from skiff.sources import references

        if not (reference := references.split_reference(text)):
            return "", self.expand(text)
        scheme, kind, name = reference
        stored = self.credentials().get("values", {}) if kind == "stored" else {}
        return scheme, references.resolve(self.ctx, kind, name, stored)

    def secret(self, text: str, name: str = "secret") -> str:
        """The value of an option that may be a secret reference."""
        scheme, value = self._resolved(text)
        self.ctx.secrets.add_setting(name, value, is_guarded=True)
        return scheme + value

    def headers(self, entries: list[str]) -> dict[str, str]:
        """Resolve `NAME:REFERENCE` entries; of two with one name the later wins."""
        headers: dict[str, tuple[str, str]] = {}
        for entry in entries:
            name, _, reference = entry.partition(":")
            value = self.secret(reference.strip(), name)
            if not (value.isascii() and value.isprintable()):
                raise UsageError(f"the value for the header {name} has a line break or another character it may not")
            headers[name.strip().lower()] = name.strip(), value
        return dict(headers.values())

    def variable(self, name: str, text: str) -> str:
        """The value of an `--env NAME=TEXT`."""
        from skiff.sources.references import LITERAL

        if text.startswith(LITERAL) and not ("${" in text and self.saved.get("variables")):
            scheme, value = "", text.removeprefix(LITERAL)
        else:
            try:
                scheme, value = self._resolved(text)
            except (UsageError, LimitError) as error:
                error.hint = error.hint or f"to pass the text itself, write --env {name}={LITERAL}file:…"
                raise
        self.ctx.secrets.add_setting(name, value, is_guarded=value not in text and "stored:" not in text)
        return scheme + value

    def _inherited_secrets(self) -> set[str]:
        from skiff.base.harmless import names_a_secret, secrets_of_setting

        doubtful = [(name, value) for name, value in self.ctx.env.items() if names_a_secret(name) or "://" in value]
        return {secret for setting in doubtful for secret in secrets_of_setting(*setting)}

    def variables(self) -> dict[str, str]:
        """What `--env` gives a stdio server."""
        variables = {}
        for name, equals, text in (entry.partition("=") for entry in self.settings.get("env", ())):
            if equals:
                variables[name] = self.variable(name, text)
            elif name in self.ctx.env:
                variables[name] = self.ctx.env[name]
                self.ctx.secrets.add_setting(name, variables[name], is_guarded=True)
        return variables

    def environment(self) -> dict[str, str]:
        """All the variables that a stdio server gets."""
        from skiff.base.environment import inherited, needed

        if not self.settings.get("inherit-env"):
            return needed(self.ctx.env) | self.variables()
        self.ctx.secrets.add_finder(self._inherited_secrets)
        return inherited(self.ctx.env) | {"PWD": self.folder()} | self.variables()


def _unusable(ctx: Context, name: str, settings: Settings) -> ConfigError | None:
    path = stores.SAVED_SOURCES.path(ctx)
    if not kind_of(settings):
        return ConfigError(f"@{name} has no command or URL in {path}", "save it again")
    for option, value in settings.items():
        is_list_of_text = not isinstance(value, list) or all(isinstance(each, str) for each in value)
        if not (isinstance(value, _TYPES.get(option, str)) and is_list_of_text):
            return ConfigError(f'"{option[:40]}" of @{name} has the wrong type in {path}', "mend it, or save it again")
    return None


def usable_sources(ctx: Context) -> dict[str, Settings]:
    """The saved sources' options by name. One that a wrong edit has spoilt is left out, with a note."""
    usable = {}
    for name, settings in stores.SAVED_SOURCES.read(ctx).items():
        if error := _unusable(ctx, name, settings):
            ctx.note(f"{error.message}, so it is left out")
        else:
            usable[name] = settings
    return usable


def saved_source(ctx: Context, name: str, given: Settings | None = None) -> Source:
    name = name.removeprefix("@")
    sources = stores.SAVED_SOURCES.read(ctx)
    if name not in sources:
        from skiff.operations.names import did_you_mean

        hint = did_you_mean(name, sources, "@") or "`skiff bake list` shows the saved sources"
        raise NotFoundError(f"no saved source is named @{name[:80]}", hint)
    if error := _unusable(ctx, name, sources[name]):
        raise error
    return Source(ctx, name, sources[name], given or {})
