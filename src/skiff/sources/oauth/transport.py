"""OAuth for an MCP connection."""

from __future__ import annotations

from typing import TYPE_CHECKING

from mcp.client.oauth import OAuthError

from skiff.base.context import Context
from skiff.base.errors import SkiffError
from skiff.sources import logins
from skiff.sources.oauth.errors import as_skiff_error
from skiff.sources.oauth.login import Login
from skiff.sources.source import Source

if TYPE_CHECKING:
    import httpx2


def httpx_auth(ctx: Context, source: Source) -> httpx2.Auth:
    return Login(ctx, source, source.target).auth


def explain(error: BaseException, source: Source) -> SkiffError | None:
    """What to report, if the error is OAuth's."""
    if not isinstance(error, OAuthError):
        return None
    logins.hide(source.ctx, logins.read(source.ctx).get(logins.key_of(source, source.target), {}))
    return as_skiff_error(error, source)
