"""`bake create`, `update` and `remove`."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.base.errors import CancelledError, SkiffError, UsageError
from skiff.base.text import count, one_line
from skiff.commands.input import Input
from skiff.commands.source_choice import given_settings
from skiff.operations.names import did_you_mean, spelled
from skiff.operations.needs import parameters
from skiff.output.reply import Reply, report
from skiff.sessions import directory
from skiff.sources import options, saving, settings
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.settings import Settings
from skiff.sources.source import saved_source
from skiff.sources.validation import check_given, check_name


def _note_idle_defaults(ctx: Context, catalog: CatalogAccess) -> None:
    defaults = catalog.source.saved.defaults
    operations = catalog.operations(catalog.names()) if defaults else []
    filled = {name for operation in operations for name in operation.filled}
    needed = {name for operation in operations for name in parameters(operation)[1]}
    for name in defaults:
        if not spelled(name, needed):
            hint = did_you_mean(name, needed)
            ctx.note(f"--default {name[:80]} fills nothing: no tool requires it{hint and '; '}{hint}")
        elif not spelled(name, filled):
            ctx.note(f"--default {name[:80]} fills nothing: its value fits no tool that requires it")


def _indexed(ctx: Context, name: str, *, refresh: bool = True) -> Reply:
    try:
        source = saved_source(ctx, name, offline=not refresh)
        catalog = CatalogAccess(ctx, source, refresh=refresh)
        tools = catalog.count()
        _note_idle_defaults(ctx, catalog)
    except CancelledError:
        raise
    except SkiffError as error:
        ctx.note(f"@{name} is saved but not indexed: {one_line(ctx.redact(error.message), 500)}")
        ctx.note(f"{error.hint or 'mend that'}; its first call, or `skiff sync --sources`, will index it")
        return report({"name": name, "tools": None}, f"saved @{name}")
    return report({"name": name, "tools": tools}, f"saved @{name}: {count(tools, 'tool')}")


def create(ctx: Context, given: Input) -> Reply:
    name, flags = check_name(given.text("name")), given_settings(given)
    check_given(flags, Settings())
    if any(session["name"] == name != session["saved"] for session in directory.live(ctx)):
        raise UsageError(f"a session named {name} is running", f"end it with: skiff --session-stop {name}")
    flags = saving.anchored(ctx, flags)
    saving.check_files(flags)
    if not saving.save(ctx, name, flags, replace="force" in given):
        raise UsageError(f"@{name} exists", f"change it with `skiff bake update {name}`, or replace it with --force")
    return _indexed(ctx, name)


def update(ctx: Context, given: Input) -> Reply:
    source, flags = saved_source(ctx, given.text("name")), given_settings(given)
    unset = [option.lstrip("-") for option in given.texts("unset")]
    droppable = [each.name for each in (*options.SOURCE, options.DESCRIPTION) if each is not source.kind]
    for option in unset:
        if option not in droppable:
            raise UsageError(f"--unset takes an option other than the source itself, not '{option[:40]}'")
    if not flags and not unset:
        raise UsageError("nothing to change", f"give options, as in: skiff bake update {source.name} --timeout 30")
    check_given(flags, Settings() if flags.kind else source.saved)
    flags = saving.anchored(ctx, flags)
    saving.check_files(flags)
    saving.update(ctx, source.name, flags, unset)
    return _indexed(ctx, source.name, refresh=not saving.changes_only_defaults(flags, unset))


def remove(ctx: Context, given: Input) -> Reply:
    name = given.text("name").removeprefix("@")
    if name not in settings.all_saved(ctx):
        settings.saved(ctx, name)  # raises, with suggestions
    saving.remove(ctx, name)
    return report({"name": name, "removed": True}, f"removed @{name}")
