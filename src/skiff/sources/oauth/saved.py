"""The login of a source as a whole, for `auth login` and `auth logout`, where no request says what it is for."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.base.errors import AuthError, CancelledError, SkiffError, UsageError
from skiff.base.urls import origin
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.oauth.login import Login
from skiff.sources.source import Source
from skiff.sources.url_keys import with_keys


def login_of(ctx: Context, source: Source) -> Login:
    if not source.has("spec"):
        return Login(ctx, source, source.target)
    tools = CatalogAccess(ctx, source)
    try:
        tools.count()
        state = tools.state
    except AuthError:  # the spec itself is behind the login
        state = {"server": source.target, "schemes": {}}
    if not (server := source.base_url or with_keys(source, state["server"])):
        raise UsageError("the spec names no server", f"give one with: skiff bake update {source.name} --base-url URL")
    home = source.saved.text("origin") or origin(server)
    return Login(ctx, source, home, list(state["schemes"].values()), server if origin(server) == home else home)


def revoke(ctx: Context, source: Source, url: str) -> bool:
    """Ask the authorization server to end a login. Logging out goes on whatever it says."""
    try:
        return Login(ctx, source, url).revoke()
    except CancelledError:
        raise
    except SkiffError as error:
        ctx.trace(f"could not revoke the tokens: {error.message}")
        return False
