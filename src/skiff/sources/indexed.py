"""The saved sources whose catalogs can be searched without a connection."""

from __future__ import annotations

from skiff.base import files
from skiff.base.errors import CancelledError, SkiffError
from skiff.search import stored_catalogs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.search.database import Database
    from skiff.search.stored_catalogs import StoredCatalog
    from skiff.sources.settings import Settings

_MOST_NAMED = 8


def _offline(ctx: Context, db: Database, name: str, settings: Settings) -> StoredCatalog | None:
    if folder := settings.catalog_folder(ctx):
        return stored_catalogs.find_for_folder(db, f"@{name}", folder, settings.fingerprint)
    return stored_catalogs.find(db, f"@{name}", settings.fingerprint)


def indexed(ctx: Context, db: Database, saved: dict[str, Settings]) -> dict[str, StoredCatalog | None]:
    """Each source's catalog, if there is one for its present options and the caller's folder."""
    return db.read(lambda: {name: _offline(ctx, db, name, settings) for name, settings in saved.items()})


def _read_local(ctx: Context, db: Database, name: str) -> StoredCatalog | None:
    from skiff.base.text import one_line
    from skiff.sources.catalog_access import CatalogAccess
    from skiff.sources.source import saved_source

    try:
        source = saved_source(ctx, name, offline=True)
        CatalogAccess(ctx, source).count()
    except CancelledError:
        raise
    except SkiffError as error:
        ctx.note(f"@{name} is left out: {one_line(error.message, 200)}")
        return None
    return indexed(ctx, db, {name: source.saved})[name]


def searchable(ctx: Context, db: Database, saved: dict[str, Settings]) -> dict[str, StoredCatalog]:
    """Reads a local spec or schema that is new or has changed, and notes the sources that are left out."""
    found, missing = {}, []
    for name, held in indexed(ctx, db, saved).items():
        is_local = saved[name].has_local_catalog
        if is_local and (not held or any(files.stamp(path) != stamp for path, stamp in held.files.items())):
            held = _read_local(ctx, db, name)
        elif not held:
            missing.append(f"@{name}")
        if held:
            found[name] = held
    if missing:
        more = f" and {len(missing) - _MOST_NAMED} more" if len(missing) > _MOST_NAMED else ""
        ctx.note(f"not indexed yet: {', '.join(missing[:_MOST_NAMED])}{more}; run: skiff sync --sources")
    return found
