"""`load SKILL`."""

from __future__ import annotations

from skiff.base.errors import NotFoundError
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


def load_skill(ctx: Context, given: Input) -> Reply:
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
