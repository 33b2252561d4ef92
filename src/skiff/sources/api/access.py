"""Which of a source's credentials a request gets, and in what form."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.base.http.request import Credentials, basic, merged_headers, split_login
from skiff.base.urls import origin
from skiff.sources.api.destinations import destinations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from skiff.base.context import Context
    from skiff.base.http.request import Request
    from skiff.base.json_types import JsonObject
    from skiff.sources.source import Source

    Scheme = JsonObject  # an OpenAPI 3 or Swagger 2 security scheme object, without references

_DEFAULT_SCHEME = {"type": "apiKey", "in": "header", "name": "X-API-Key"}


def pinned_origin(ctx: Context, source: Source, server: str) -> str:
    """The origin that a saved source's credentials are tied to, which becomes that of `server` if there is none yet.

    Nothing is tied under a `--base-url` flag, or if `server` is not an absolute HTTP URL.
    """
    if not source.name or "origin" in source.saved or "base-url" in source.given:
        return source.saved.text("origin")
    try:
        found = origin(source.base_url or server)
    except UsageError:
        return ""
    from skiff.sources.saving import pin_origin

    return pin_origin(ctx, source.name, found)


def _form(scheme: Scheme) -> str:
    """How a scheme carries a key: header, query, cookie, oauth, an HTTP scheme's name, or not at all."""
    kind = str(scheme.get("type", "")).lower()
    if kind == "apikey":
        place = str(scheme.get("in", "")).lower()
        return place if place in ("header", "query", "cookie") and scheme.get("name") else ""
    if kind == "http":
        return str(scheme.get("scheme", "bearer")).lower()
    return {"basic": "basic", "oauth2": "oauth", "openidconnect": "oauth"}.get(kind, "")


def _attach_key(ctx: Context, credentials: Credentials, key: str, schemes: Sequence[Scheme]) -> None:
    # Of several schemes the first is used, except that only `user:password` looks meant for Basic.
    ranks = {"basic": -1 if ":" in key else 2, "oauth": 1, "digest": 3}
    scheme = min(filter(_form, schemes), key=lambda scheme: ranks.get(_form(scheme), 0), default=_DEFAULT_SCHEME)
    form, name = _form(scheme), str(scheme.get("name"))
    if form in ("header", "query", "cookie"):
        {"header": credentials.headers, "query": credentials.query, "cookie": credentials.cookies}[form][name] = key
    elif form == "basic":
        ctx.secrets.add(key.partition(":")[2])
        credentials.headers["Authorization"] = basic((key if ":" in key else f"{key}:").encode("utf-8", "replace"))
    else:
        word = "Bearer" if form == "oauth" else form.capitalize()
        credentials.headers["Authorization"] = key if key.lower().startswith(f"{word.lower()} ") else f"{word} {key}"


def add_headers(ctx: Context, credentials: Credentials, headers: dict[str, str]) -> None:
    credentials.headers = merged_headers(credentials.headers, headers)
    for name, value in credentials.headers.items():
        if name.lower() == "authorization":
            ctx.secrets.add(value.rpartition(" ")[2])


def add_login(ctx: Context, credentials: Credentials, url: str) -> None:
    """The `user:password@` of an address that the user gave holds for that address's origin."""
    if "@" in url and "://" in url and origin(url) == credentials.origin and (login := split_login(url)[1]):
        add_headers(ctx, credentials, {"Authorization": login})


class Access:
    """A source's credentials for one request. `server` is the API's own address, and `pinned` its saved origin."""

    def __init__(
        self, ctx: Context, source: Source, request: Request, server: str, schemes: Sequence[Scheme], pinned: str
    ) -> None:
        self._ctx, self._source, self._schemes = ctx, source, list(schemes)
        self._url = source.base_url or server or request.url
        homes = destinations(pinned, origin(self._url), has_base_url_flag="base-url" in source.given)
        self.token: str | None = None
        self.has_oauth = False
        self.credentials = Credentials(request.origin)
        self.withheld = ""  # why some credentials stay behind
        add_login(ctx, self.credentials, source.target)
        add_login(ctx, self.credentials, source.base_url)
        # A login is kept under the saved source's name, even if a flag asks for it.
        logs_in = source.settings.uses_oauth
        self._add("saved", homes.saved, source.key(), source.saved.texts("auth-header"), logs_in and bool(source.name))
        self._add("given", homes.given, "", source.given.texts("auth-header"), logs_in and not source.name)

    def _add(self, side: str, home: str, key: str, headers: list[str], logs_in: bool) -> None:
        if home == self.credentials.origin:
            if key:
                _attach_key(self._ctx, self.credentials, key, self._schemes)
            add_headers(self._ctx, self.credentials, self._source.headers(headers))
            self.has_oauth |= logs_in
        elif key or headers or logs_in:
            home = home or "the API's own server"
            self.withheld = f"the {side} credentials are for {home}, so {self.credentials.origin} gets none of them"

    def log_in(self) -> None:
        """Add the OAuth token. A second call says that the API has rejected the first one."""
        from skiff.sources.oauth.api_tokens import access_token

        self.token = access_token(self._ctx, self._source, self._url, self._schemes, rejected=self.token)
        add_headers(self._ctx, self.credentials, {"Authorization": f"Bearer {self.token}"})
