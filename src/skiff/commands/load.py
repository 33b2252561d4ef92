"""`load`: a skill, a tool, or what a saved source is."""

from __future__ import annotations

from skiff.base.errors import NotFoundError, UsageError
from skiff.output.reply import Reply

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context


def _unknown(ctx: Context, name: str) -> NotFoundError:
    from skiff.base import stores
    from skiff.base.text import shell_word
    from skiff.operations.names import did_you_mean
    from skiff.search import stored_catalogs
    from skiff.search.database import Database, with_index
    from skiff.skills.library import report
    from skiff.sources import indexed

    def elsewhere(db: Database) -> list[str]:
        sources = indexed.indexed(ctx, db, stores.SAVED_SOURCES.read(ctx))
        having = [source for source, held in sources.items() if held and stored_catalogs.spelled(db, held, name)]
        return [f"@{source} {shell_word(name)}" for source in having] + [f"@{name}"] * (name in sources)

    skills = report(ctx)
    for path, reason in skills.skipped:
        if name in path.split("/")[-2:]:
            return NotFoundError(f"the skill {name[:80]} was skipped: {reason}", f"mend {path}")
    hints = [did_you_mean(name, [skill.name for skill in skills.offered])]
    hints += [f"not a skill, but there is: skiff load {words}" for words in with_index(ctx, elsewhere)[:1]]
    return NotFoundError(
        f"no skill is named {name[:80]}", " ".join(filter(None, hints)) or "find one: skiff query TEXT"
    )


def _skill(ctx: Context, args: Args) -> dict[str, Any]:
    from skiff.skills import reading

    found = reading.locate(ctx, args["name"])
    if found is None:
        raise _unknown(ctx, args["name"])
    name, description, path = found.name, found.description, found.path
    body = reading.body(path)
    if "section" in args:
        body = reading.section(body, args["section"])
    return {"name": name, "description": description, "path": path, "body": body, "files": reading.files_beside(path)}


def _spooled(ctx: Context, args: Args) -> Reply:
    from skiff.output import spool

    if "\0" in args["name"] or not (path := spool.spooled_path(ctx, args["name"])):
        raise UsageError("load takes a skill's name, @NAME TOOL, or the path of a spooled result")
    text, parts = spool.read_part(path, part := args.get("part", 1))
    if part < parts:
        ctx.note(f"part {part} of {parts}")
    return Reply({"part": part, "parts": parts, "text": text}, text=text)


def load(ctx: Context, args: Args) -> Any:
    if args["name"].startswith("/") or "part" in args:
        return _spooled(ctx, args)
    if not args["name"].startswith("@"):
        if "tool" in args:
            raise UsageError("load takes one skill, or @NAME TOOL", "a saved source's name starts with @")
        return _skill(ctx, args)
    if "section" in args:
        raise UsageError("--section is for skills")
    from skiff.sources.source import saved_source

    source = saved_source(ctx, args["name"], {"read-only": True} if "read-only" in args else None)
    if "tool" not in args:
        from skiff.commands.inventory import sources

        return sources(ctx, {source.name: source.saved})[0]
    from skiff.commands.describe import find_operation
    from skiff.sources.catalog_access import CatalogAccess

    return find_operation(CatalogAccess(ctx, source, offline=True), args["tool"])


def load_text(loaded: Any, args: Args) -> str:
    if "tool" in args:
        from skiff.commands.describe import describe_text

        return describe_text(loaded, args | {"saved": args["name"][1:]})
    if "body" not in loaded:
        source = args["name"]
        ways = f"skiff query TEXT --source {source[1:]}, or skiff {source} --list --compact"
        return f"{source}  # {loaded['description']}\nits tools: {ways}"
    lines = [loaded["body"].rstrip(), "", f"[skill folder: {loaded['path'].rpartition('/')[0]}]"]
    return "\n".join(lines + [f"[files: {', '.join(loaded['files'])}]"] * bool(loaded["files"]))


def load_json(loaded: Any, args: Args) -> Any:
    if "tool" not in args:
        return loaded
    from skiff.commands.describe import describe_json

    return describe_json(loaded, args)
