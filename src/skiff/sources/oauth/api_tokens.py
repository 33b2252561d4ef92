"""OAuth for OpenAPI and GraphQL sources."""

from __future__ import annotations

from collections.abc import Sequence

from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.base.urls import origin
from skiff.sources import logins
from skiff.sources.source import Source


def access_token(ctx: Context, source: Source, url: str, schemes: Sequence[Json], rejected: str | None = None) -> str:
    """A token for a request to `url`, other than the `rejected` one. Only renewing it imports the SDK."""
    protected = origin(url) if source.has("spec") else source.target
    entry = logins.read(ctx).get(logins.key_of(source, protected), {})
    token = logins.fresh_token(entry, logins.account_of(source))
    if token is None or token == rejected:
        from skiff.sources.oauth.login import Login

        token = Login(ctx, source, protected, schemes, url).access_token(rejected)
    ctx.secrets.add(token)
    return token
