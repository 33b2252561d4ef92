"""`sync`."""

from __future__ import annotations

from skiff.base import stores
from skiff.base.context import Context
from skiff.base.errors import CancelledError, SkiffError, SourceError
from skiff.base.text import count, one_line, printable
from skiff.output.reply import Reply
from skiff.search.database import Database, with_index
from skiff.skills.library import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args

_AT_ONCE = 8


def _skills(view: View) -> dict[str, Any]:
    remarks = view.stored.remarks()
    return {
        "skills": remarks.offered,
        "read": view.files_read,
        "skipped": [{"path": path, "reason": reason} for path, reason in remarks.skipped],
        "shadowed": [{"name": name, "path": loser, "by": winner} for name, loser, winner in remarks.shadowed],
    }


def _fetch(ctx: Context, name: str) -> dict[str, Any]:
    from skiff.sources.catalog_access import CatalogAccess
    from skiff.sources.source import saved_source

    try:
        tools = CatalogAccess(ctx, saved_source(ctx, name), refresh=True).count()
    except CancelledError:
        raise
    except (SkiffError, OSError, RecursionError) as error:
        hint = getattr(error, "hint", "")
        ctx.note(f"@{name}: failed")
        return {"name": name, "error": one_line(ctx.redact(str(error) + (hint and f" ({hint})")), 500)}
    finally:
        ctx.resources.close()
    ctx.note(f"@{name}: {count(tools, 'tool')}")
    return {"name": name, "tools": tools}


def _sources(ctx: Context) -> list[dict[str, Any]]:
    from concurrent.futures import ThreadPoolExecutor

    contexts = {name: Context(ctx.cwd, ctx.env, ctx.caller) for name in sorted(stores.SAVED_SOURCES.read(ctx))}
    for own in contexts.values():
        own.verbose = ctx.verbose
    if contexts:
        ctx.note(f"fetching {count(len(contexts), 'catalog')}")
    pool = ThreadPoolExecutor(_AT_ONCE)
    try:
        return list(pool.map(_fetch, contexts.values(), contexts))
    finally:
        # After Ctrl-C, this ends the servers that threads are still waiting for.
        pool.shutdown(wait=False, cancel_futures=True)
        for own in contexts.values():
            own.resources.open.pop("index", None)  # its thread may be using it
            own.resources.close()


def _as_text(report: dict[str, Any]) -> str:
    lines = [f"{count(report['skills'], 'skill')} ({count(report['read'], 'file')} read)"]
    lines += [f"skipped {each['path']}: {each['reason']}" for each in report["skipped"]]
    lines += [f"{each['name']}: {each['by']} hides {each['path']}" for each in report["shadowed"]]
    lines += [
        f"@{each['name']}: {each.get('error') or count(each['tools'], 'tool')}" for each in report.get("sources", ())
    ]
    return printable("\n".join(lines))


def sync(ctx: Context, args: Args) -> Reply:
    if force := args.get("force", False):
        with_index(ctx, Database.verify)
    report = with_index(ctx, lambda db: View(ctx, db).consult(_skills, thorough=True, force=force))
    if args.get("sources"):
        report["sources"] = _sources(ctx)
    failed = [f"@{each['name']}" for each in report.get("sources", ()) if "error" in each]
    error = SourceError(f"could not index {', '.join(failed)}", "the report gives each cause") if failed else None
    return Reply(report, text=_as_text(report), error=error)
