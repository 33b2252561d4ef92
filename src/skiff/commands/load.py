"""`load`: a skill, a tool, or what a saved source is."""

from __future__ import annotations

from skiff.base.errors import NotFoundError, UsageError
from skiff.commands.input import SAVED
from skiff.output.reply import Reply, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input


def _unknown(ctx: Context, name: str) -> NotFoundError:
    from skiff.base.text import shell_word
    from skiff.operations.names import did_you_mean
    from skiff.search import stored_catalogs
    from skiff.search.database import Database, with_index
    from skiff.skills import library
    from skiff.sources import indexed, settings

    def elsewhere(db: Database) -> list[str]:
        sources = indexed.indexed(ctx, db, settings.all_saved(ctx))
        having = [source for source, held in sources.items() if held and stored_catalogs.spelled(db, held, name)]
        return [f"@{source} {shell_word(name)}" for source in having] + ([f"@{name}"] if name in sources else [])

    skills = library.report(ctx)
    for path, reason in skills.skipped:
        if name in path.split("/")[-2:]:
            return NotFoundError(f"the skill {name[:80]} was skipped: {reason}", f"mend {path}")
    hints = [did_you_mean(name, [skill.name for skill in skills.offered])]
    hints += [f"not a skill, but there is: skiff load {words}" for words in with_index(ctx, elsewhere)[:1]]
    return NotFoundError(
        f"no skill is named {name[:80]}", " ".join(filter(None, hints)) or "find one: skiff query TEXT"
    )


def _skill(ctx: Context, given: Input) -> Reply:
    from skiff.skills import reading

    found = reading.locate(ctx, given.text("name"))
    if found is None:
        raise _unknown(ctx, given.text("name"))
    name, description, path = found.name, found.description, found.path
    body, files = reading.body(path), reading.files_beside(path)
    if "section" in given:
        body = reading.section(body, given.text("section"))
    lines = [body.rstrip(), "", f"[skill folder: {path.rpartition('/')[0]}]"]
    if files:
        lines.append(f"[files: {', '.join(files)}]")
    loaded = {"name": name, "description": description, "path": path, "body": body, "files": files}
    return report(loaded, "\n".join(lines))


def _spooled(ctx: Context, name: str, part: int) -> Reply:
    from skiff.output import spool

    if "\0" in name or not (path := spool.spooled_path(ctx, name)):
        raise UsageError("load takes a skill's name, @NAME TOOL, or the path of a spooled result")
    text, parts = spool.read_part(path, part)
    if part < parts:
        ctx.note(f"part {part} of {parts}")
    return Reply({"part": part, "parts": parts, "text": text}, text=text)


def _of_source(ctx: Context, given: Input, name: str, tool: str | None) -> Reply:
    from skiff.commands.source_choice import given_settings
    from skiff.sources.source import saved_source

    if "section" in given:
        raise UsageError("--section is for skills")
    source = saved_source(ctx, name, given_settings(given), offline=True)
    if tool is None:
        from skiff.commands.inventory import descriptions

        about = descriptions(ctx, {name: source.saved})[name]
        ways = f"skiff query TEXT --source {name}, or skiff @{name} --list --compact"
        return report({"name": name, "kind": "source", "description": about}, f"@{name}  # {about}\nits tools: {ways}")
    from skiff.commands.describe import described, find_operation
    from skiff.sources.catalog_access import CatalogAccess

    return described(find_operation(CatalogAccess(ctx, source), tool), given | {SAVED: name})


def load(ctx: Context, given: Input) -> Reply:
    name = given.text("name")
    if given.saved and "part" not in given:
        return _of_source(ctx, given, given.saved, name)
    if name.startswith("/") or "part" in given:
        return _spooled(ctx, name, given.integer("part") or 1)
    if name.startswith("@"):
        return _of_source(ctx, given, name.removeprefix("@"), given.text("tool") if "tool" in given else None)
    if "tool" in given:
        raise UsageError("load takes one skill, or @NAME TOOL", "a saved source's name starts with @")
    return _skill(ctx, given)
