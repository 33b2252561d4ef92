"""Which of a source's credentials a request gets, and in what form."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.base.http.request import Credentials, basic, merged_headers, split_login
from skiff.base.urls import origin
from skiff.sources.source import uses_oauth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from skiff.base.context import Context
    from skiff.base.http.request import Request
    from skiff.sources.source import Source

    Scheme = dict[str, Any]  # an OpenAPI 3 or Swagger 2 security scheme object, without references

_DEFAULT_SCHEME = {"type": "apiKey", "in": "header", "name": "X-API-Key"}


def base_url(source: Source) -> str:
    """`--base-url`, saved or given; empty if there is none."""
    return source.expand(source.settings.get("base-url", ""))


def pin(ctx: Context, source: Source, server: str) -> None:
    """Tie a saved source's credentials to the origin of `server`, unless they are tied already.

    Does nothing under a `--base-url` flag, or if `server` is not an absolute HTTP URL.
    """
    if not source.name or "origin" in source.saved or "base-url" in source.given:
        return
    try:
        found = origin(base_url(source) or server)
    except UsageError:
        return
    from skiff.sources.saving import pin_origin

    source.saved["origin"] = pin_origin(ctx, source.name, found)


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
    """A source's credentials for one request.

    `server` is the API's own address. Flags hold for that origin, and what is saved for the origin it was saved for.
    """

    def __init__(self, ctx: Context, source: Source, request: Request, server: str, schemes: Sequence[Scheme]) -> None:
        self._ctx, self._source, self._schemes = ctx, source, list(schemes)
        self._url = base_url(source) or server or request.url
        self.token: str | None = None
        flagged = source.saved.get("origin") if "base-url" not in source.given else None
        homes = {"saved": source.saved.get("origin", "" if "base-url" in source.given else None), "given": flagged}
        homes = {side: origin(self._url) if home is None else home for side, home in homes.items()}
        is_home = {side: home == request.origin for side, home in homes.items()}

        self.credentials = Credentials(request.origin)
        self.withheld = ""  # why some credentials stay behind
        add_login(ctx, self.credentials, source.target)
        add_login(ctx, self.credentials, base_url(source))
        key = source.credentials().get("key")
        if key and is_home["saved"]:
            _attach_key(ctx, self.credentials, key, schemes)
        # A login is kept under the saved source's name, even if a flag asks for it.
        oauth_side = ("saved" if source.name else "given") if uses_oauth(source.settings) else ""
        for side, settings in (("saved", source.saved), ("given", source.given)):
            entries = settings.get("auth-header", [])
            if is_home[side]:
                add_headers(ctx, self.credentials, source.headers(entries))
            elif entries or side == oauth_side or (key and side == "saved"):
                home = homes[side] or "the API's own server"
                self.withheld = f"the {side} credentials are for {home}, so {request.origin} gets none of them"
        self.has_oauth = bool(oauth_side) and is_home[oauth_side]

    def log_in(self) -> None:
        """Add the OAuth token. A second call says that the API has rejected the first one."""
        from skiff.sources.oauth.api_tokens import access_token

        self.token = access_token(self._ctx, self._source, self._url, self._schemes, rejected=self.token)
        add_headers(self._ctx, self.credentials, {"Authorization": f"Bearer {self.token}"})
