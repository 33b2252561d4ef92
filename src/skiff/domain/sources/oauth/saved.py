"""The login of a source as a whole, for `auth login` and `auth logout`, where no request says what it is for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skiff.base.errors import CancelledError, SkiffError
from skiff.domain.sources.oauth.login import Login

if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.domain.sources.source import Source


def login_of(ctx: Context, source: Source) -> Login:
    return Login(ctx, source, source.target)


def revoke(ctx: Context, source: Source, url: str) -> bool:
    """Ask the authorization server to end a login. Logging out goes on whatever it says."""
    try:
        return Login(ctx, source, url).revoke()
    except CancelledError:
        raise
    except SkiffError as error:
        ctx.trace(f"could not revoke the tokens: {error.message}")
        return False
