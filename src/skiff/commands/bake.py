"""`bake create`, `list`, `show`, `update` and `remove`."""

from __future__ import annotations

from skiff.base import stores
from skiff.base.errors import CancelledError, SkiffError, UsageError
from skiff.base.text import count, one_line, shell_word
from skiff.commands.parameters import SOURCE
from skiff.commands.source_choice import given_settings
from skiff.sources.settings import check_given, masked
from skiff.sources.source import kind_of, saved_source, usable_sources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.sources.source import Settings


def _given(args: Args) -> Settings:
    return given_settings(args) | ({"description": args["description"]} if "description" in args else {})


def _index(ctx: Context, name: str) -> dict[str, Any]:
    from skiff.sources.catalog_access import CatalogAccess

    try:
        tools = CatalogAccess(ctx, saved_source(ctx, name), refresh=True).count()
    except CancelledError:
        raise
    except SkiffError as error:
        ctx.note(f"@{name} is saved but not indexed: {one_line(error.message, 500)}")
        ctx.note(f"{error.hint or 'mend that'}; its first call, or `skiff sync --sources`, will index it")
        tools = None
    return {"name": name, "tools": tools}


def _check_files(settings: Settings) -> None:
    import os

    for option in ("spec", "schema", "cwd"):
        if "://" not in settings.get(option, "://") and not os.path.exists(settings[option]):
            raise UsageError(f"--{option}: no such {'folder' if option == 'cwd' else 'file'}: {settings[option]}")


def create(ctx: Context, args: Args) -> dict[str, Any]:
    from skiff.sessions import directory
    from skiff.sources import saving

    name = saving.check_name(args["name"])
    check_given(_given(args), {})
    if any(session["name"] == name != session["saved"] for session in directory.live(ctx)):
        raise UsageError(f"a session named {name} is running", f"end it with: skiff --session-stop {name}")
    settings = saving.anchored(ctx, _given(args))
    _check_files(settings)
    if not saving.save(ctx, name, settings, replace=args.get("force", False)):
        raise UsageError(f"@{name} exists", f"change it with `skiff bake update {name}`, or replace it with --force")
    return _index(ctx, name)


def create_text(saved: dict[str, Any], args: Args) -> str:
    return f"saved @{saved['name']}" + ("" if saved["tools"] is None else f": {count(saved['tools'], 'tool')}")


def update(ctx: Context, args: Args) -> dict[str, Any]:
    from skiff.sources import saving

    source, given = saved_source(ctx, args["name"]), _given(args)
    unset = [option.lstrip("-") for option in args.get("unset", [])]
    for option in unset:
        if option == source.kind or option not in ("description", *(parameter.name for parameter in SOURCE)):
            raise UsageError(f"--unset takes an option other than the source itself, not '{option[:40]}'")
    if not given and not unset:
        raise UsageError("nothing to change", f"give options, as in: skiff bake update {source.name} --timeout 30")
    check_given(given, {} if kind_of(given) else source.saved)
    given = saving.anchored(ctx, given)
    _check_files(given)
    saving.update(ctx, source.name, given, unset)
    return _index(ctx, source.name)


update_text = create_text


def remove(ctx: Context, args: Args) -> dict[str, Any]:
    from skiff.sources import saving

    name = args["name"].removeprefix("@")
    if name not in stores.SAVED_SOURCES.read(ctx):
        saved_source(ctx, name)  # raises, with suggestions
    saving.remove(ctx, name)
    return {"name": name, "removed": True}


def remove_text(removed: dict[str, Any], args: Args) -> str:
    return f"removed @{removed['name']}"


def listing(ctx: Context, args: Args) -> list[dict[str, Any]]:
    return [
        {"name": name, "type": kind_of(settings), "target": masked(settings).get(kind_of(settings), "")}
        for name, settings in sorted(usable_sources(ctx).items())
    ]


def listing_text(sources: list[dict[str, Any]], args: Args) -> str:
    return "\n".join(f"@{source['name']}  --{source['type']} {source['target']}" for source in sources)


def show(ctx: Context, args: Args) -> dict[str, Any]:
    source = saved_source(ctx, args["name"])
    return {"name": source.name, **masked(source.saved)}


def show_text(shown: dict[str, Any], args: Args) -> str:
    lines = [f"@{shown['name']}"]
    for option, value in shown.items():
        if option == "origin":
            lines.append(f"  # credentials go to {value} only")
        elif option != "name":
            for each in value if isinstance(value, list) else [value]:
                lines.append(f"  --{option}" + ("" if each is True else f" {shell_word(str(each))}"))
    return "\n".join(lines)
