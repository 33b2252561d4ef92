"""A source as one command sees it: saved options, the flags over them, and the caller they are resolved for."""

from __future__ import annotations

from skiff.base import stores
from skiff.base.errors import ConfigError, NotFoundError, UsageError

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
# What differs between two shells of one person, and says nothing of who is calling.
_VOLATILE = {
    "_",
    "PWD",
    "OLDPWD",
    "SHLVL",
    "COLUMNS",
    "LINES",
    "TERM_SESSION_ID",
    "TMUX_PANE",
    "WINDOWID",
    "GPG_TTY",
    "SSH_TTY",
}
_TYPES: dict[str, Any] = {
    **dict.fromkeys(("timeout", "cache-ttl", "session-idle-secs"), int | float),
    **dict.fromkeys((*_ADDITIVE, "include", "exclude", "methods"), list),
    **dict.fromkeys(("oauth", "inherit-env", "no-session", "read-only", "variables"), bool),
}


def digest(value: object) -> str:
    from _blake2 import blake2b  # hashlib would load OpenSSL

    return blake2b(ascii(value).encode(), digest_size=12).hexdigest()


def fingerprint(settings: Settings) -> str:
    """Changes whenever the settings might give another catalog."""
    return digest(sorted(item for item in settings.items() if item[0] not in _PER_CALL))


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
        if "://" in target and ("@" in target or "?" in target):
            from skiff.base.urls import secrets_in

            self.ctx.secrets.update(secrets_in(target))
        if "://" in target:
            from skiff.base.secrets import path_tokens

            self.ctx.secrets.update(path_tokens(target))
        return self.ctx.path(target) if self.kind == "spec" and "://" not in target else target

    def command(self) -> list[str]:
        from skiff.domain.sources.commands import split_command

        return [self.expand(word) for word in split_command(self.settings["mcp-stdio"])]

    def folder(self) -> str:
        """Where a stdio server runs."""
        if "cwd" in self.settings:
            return self.ctx.path(self.expand(self.settings["cwd"]))
        return (self.ctx.repository() if self.name else None) or self.ctx.cwd

    def credentials(self) -> dict[str, Any]:
        """This source's entry in the credential store."""
        return stores.CREDENTIALS.read(self.ctx).get(self.name, {}) if self.name else {}

    def expand(self, text: str) -> str:
        """Fill in the variables that a source imported from a host may have."""
        if "${" not in text or not self.saved.get("variables"):
            return text
        from skiff.base.secrets import expand

        workspace = self.ctx.repository() or self.ctx.cwd
        places = {"workspaceFolder": workspace, "workspaceFolderBasename": workspace.rpartition("/")[2]}
        used: set[str] = set()
        text = expand(text, self.ctx.env | places, used)
        self.ctx.secrets.update(self.ctx.env[name] for name in used - {*places, "HOME", "PWD"})
        return text

    def secret(self, text: str) -> str:
        """The value of an option that may be a secret reference."""
        from skiff.base import secrets

        if not secrets.split_reference(text):
            value = self.expand(text)
            self.ctx.secrets.add(value)
            return value
        return secrets.resolve(self.ctx, text, self.credentials().get("values", {}) if "stored:" in text else {})

    def headers(self, entries: list[str]) -> dict[str, str]:
        """Resolve `NAME:REFERENCE` entries; of two with one name the later wins."""
        headers: dict[str, tuple[str, str]] = {}
        for entry in entries:
            name, _, reference = entry.partition(":")
            value = self.secret(reference.strip())
            if not (value.isascii() and value.isprintable()):
                raise UsageError(f"the value for the header {name} has a line break or another character it may not")
            headers[name.strip().lower()] = name.strip(), value
        return dict(headers.values())

    def environment(self) -> dict[str, str]:
        """The variables that `--env` gives a stdio server."""
        variables = {}
        for entry in self.settings.get("env", ()):
            name, equals, value = entry.partition("=")
            if equals or name in self.ctx.env:
                variables[name] = self.secret(value) if equals else self.ctx.env[name]
                self.ctx.secrets.add(variables[name])
        return variables

    def _inherited(self) -> list[tuple[str, str]]:
        env = self.ctx.env if self.settings.get("inherit-env") else {}
        return sorted(item for item in env.items() if item[0] not in _VOLATILE and not item[0].startswith("SKIFF_"))

    def identity(self) -> str:
        """The same for two commands exactly when they may share a connection."""
        settings = {key: value for key, value in self.settings.items() if key not in FILTER_OPTIONS}
        if "schema" in settings:  # the same relative path is another file in another folder
            settings["schema"] = self.ctx.path(settings["schema"])
        if self.kind == "mcp-stdio":
            resolved: object = (
                self.expand(self.settings[self.kind]),
                self.folder(),
                self.environment(),
                self._inherited(),
            )
        else:
            client = [self.secret(settings[key]) for key in SECRET_OPTIONS if key in settings]
            resolved = self.target, self.headers(settings.get("auth-header", [])), self.credentials().get("key"), client
        return digest((fingerprint(settings), resolved))


def saved_source(ctx: Context, name: str, given: Settings | None = None) -> Source:
    name = name.removeprefix("@")
    sources = stores.SAVED_SOURCES.read(ctx)
    if name not in sources:
        from skiff.domain.tools.names import did_you_mean

        hint = did_you_mean(name, sources, "@") or "`skiff bake list` shows the saved sources"
        raise NotFoundError(f"no saved source is named @{name[:80]}", hint)
    if not isinstance(sources[name].get(kind_of(sources[name])), str):
        raise ConfigError(f"@{name} has no command or URL in {stores.SAVED_SOURCES.path(ctx)}", "save it again")
    for option, value in sources[name].items():
        is_list_of_text = not isinstance(value, list) or all(isinstance(each, str) for each in value)
        if not (isinstance(value, _TYPES.get(option, str)) and is_list_of_text):
            path = stores.SAVED_SOURCES.path(ctx)
            raise ConfigError(f'"{option[:40]}" of @{name} has the wrong type in {path}', "mend it, or save it again")
    return Source(ctx, name, sources[name], given or {})
