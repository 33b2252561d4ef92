"""The API key that `auth set-key` keeps for a saved source."""

from __future__ import annotations

from skiff.base import stores
from skiff.sources import settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context


def store_key(ctx: Context, name: str, key: str | None) -> bool:
    """Replace or drop a source's key; says whether it had one."""
    with stores.lock(ctx):
        settings.saved(ctx, name)  # it may have been removed while the key was being typed
        credentials = stores.CREDENTIALS.read(ctx)
        entry = credentials.setdefault(name, {})
        had_key = entry.pop("key", None) is not None
        if key:
            entry["key"] = key
        if key or had_key:
            stores.CREDENTIALS.write(ctx, {source: held for source, held in credentials.items() if held})
    return had_key
