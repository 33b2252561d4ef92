"""Changing the saved sources, so that a crash at any point leaves each one whole."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from skiff.base import stores
from skiff.base.errors import UsageError
from skiff.base.urls import origin
from skiff.sources import logins
from skiff.sources.references import LITERAL, split_reference
from skiff.sources.settings import APPLIES_TO, masked
from skiff.sources.source import SECRET_OPTIONS, kind_of

if TYPE_CHECKING:
    from collections.abc import Callable

    from skiff.base.context import Context
    from skiff.sources.source import Settings

_SECRET_LISTS = {"auth-header": ":", "spec-header": ":", "env": "="}
_ADDRESSES = ("mcp", "spec", "graphql", "base-url")
# A login lasts only while these stay as they were.
_LOGIN_TERMS = (*_ADDRESSES, "oauth-client-id", "oauth-scope", "oauth-flow")


def check_name(name: str) -> str:
    name = name.removeprefix("@")
    if not (name.isascii() and name[:1].isalnum() and len(name) <= 64 and all(c.isalnum() or c in "_.-" for c in name)):
        rule = "use up to 64 letters, digits, '-', '_' and '.', starting with a letter or digit"
        raise UsageError(f"'{name[:80]}' cannot be a name", rule)
    return name


def _map_secrets(settings: Settings, change: Callable[[str], str]) -> Settings:
    changed = {option: change(settings[option]) for option in SECRET_OPTIONS if option in settings}
    lists = {
        option: [
            name + mark + (rest and change(rest)) for name, mark, rest in (e.partition(mark) for e in settings[option])
        ]
        for option, mark in _SECRET_LISTS.items()
        if option in settings
    }
    return settings | changed | lists


def anchored(ctx: Context, given: Settings) -> Settings:
    """The options with their relative paths made absolute, so that they work from any folder."""

    def anchor_file(value: str) -> str:
        scheme, kind, path = split_reference(value) or ("", "", "")
        return f"{scheme}file:{ctx.path(path)}" if kind == "file" else value

    settings = _map_secrets(given, anchor_file)
    paths = []
    for option in ("spec", "schema", "cwd"):
        if "://" not in settings.get(option, "://") and not settings[option].startswith("/"):
            settings[option] = ctx.path(settings[option])
            paths.append(settings[option])
    if "mcp-stdio" in settings:
        from skiff.sources.command_lines import anchor_paths

        settings["mcp-stdio"], words = anchor_paths(ctx, settings["mcp-stdio"], settings.get("cwd", ctx.cwd))
        paths += words
    for at, (name, _, value) in enumerate(entry.partition("=") for entry in settings.get("env", ())):
        if value.startswith(("./", "../")):
            paths.append(ctx.path(os.path.join(settings.get("cwd", ctx.cwd), value)))
            settings["env"][at] = f"{name}={paths[-1]}"
    if paths:
        ctx.note(f"saved with absolute paths: {', '.join(paths)}")
    return settings


def _has_moved(before: Settings, after: Settings) -> bool:
    if "origin" in before and "origin" in after:
        return bool(before["origin"] != after["origin"])
    return any(before.get(option) != after.get(option) for option in _ADDRESSES)


def _spec_host(settings: Settings) -> list[str]:
    return str(settings.get("spec", "")).split("/")[:3] if "://" in settings.get("spec", "") else []


def _change(ctx: Context, name: str, edit: Callable[[Settings | None], Settings | None]) -> None:
    """Replace a source's options by what `edit` makes of them; None stands for no such source.

    Literal secrets move to the credential store under new ids. That file is written first and tidied last,
    so every reference in baked.json resolves at every moment.
    """
    with stores.lock(ctx):
        sources, credentials = stores.SAVED_SOURCES.read(ctx), stores.CREDENTIALS.read(ctx)
        before = sources.get(name)
        settings = edit(before)
        held = credentials.get(name, {})
        entry: dict[str, Any] = dict(held) if before else {}
        values = found if isinstance(found := entry.pop("values", None), dict) else {}
        kept: dict[str, str] = {}
        if before and settings and _has_moved(before, settings) and entry.pop("key", None):
            ctx.note(f"the stored key was for another address and is forgotten; run: skiff auth set-key @{name}")

        def store(value: str) -> str:
            _, kind, key = split_reference(value) or ("", "", "")
            if kind == "stored" and key in values:
                kept[key] = values[key]
            if kind or (settings and settings.get("variables") and "${" in value):
                return value
            key = os.urandom(6).hex()
            kept[key] = value.removeprefix(LITERAL)
            return f"stored:{key}"

        def write_credentials(entry: dict[str, Any]) -> None:
            entry = {key: value for key, value in entry.items() if value}
            if entry != credentials.get(name, {}):
                credentials[name] = entry
                stores.CREDENTIALS.write(ctx, {source: held for source, held in credentials.items() if held})

        if settings is None:
            sources.pop(name, None)
        else:
            sources[name] = _map_secrets(settings, store)
            write_credentials(entry | {"values": values | kept})
        stores.SAVED_SOURCES.write(ctx, sources)
        write_credentials(entry | {"values": kept} if settings else {})
    if before and any(before.get(option) != (settings or {}).get(option) for option in _LOGIN_TERMS):
        logins.forget(ctx, name)


def _with_origin(settings: Settings) -> Settings:
    """Tie the credentials to the API that the options name. A spec's own server is only known once it is read."""
    url = settings.get("base-url") or settings.get("mcp") or settings.get("graphql")
    return settings | ({"origin": origin(url)} if url and "${" not in url else {})


def _retire(ctx: Context, name: str) -> None:
    """End what was running or cached under a source's old options."""
    from skiff.search import catalog_writer
    from skiff.search.database import with_index
    from skiff.sessions import directory

    directory.stop(ctx, name, of_source=True)
    with_index(ctx, lambda db: catalog_writer.remove(db, f"@{name}"))


def save(ctx: Context, name: str, settings: Settings, *, replace: bool) -> bool:
    """Save a source, whose secrets may be literals. False if the name is taken and is not to be replaced."""
    previous: list[Settings | None] = []

    def edit(before: Settings | None) -> Settings | None:
        previous.append(before)
        return _with_origin(settings) if before is None or replace else before

    _change(ctx, name, edit)
    if previous[0] is not None and replace:
        _retire(ctx, name)
    return previous[0] is None or replace


def update(ctx: Context, name: str, given: Settings, unset: list[str]) -> None:
    def edit(saved: Settings | None) -> Settings | None:
        if saved is None:
            return None
        settings = _with_origin(_merged(saved, given, unset))
        moved = {"auth-header": _has_moved(saved, settings), "spec-header": _spec_host(saved) != _spec_host(settings)}
        left = [option for option in moved if moved[option] and option in saved and option not in unset]
        for option in left:
            if option not in given:
                shown = ", ".join(masked(saved)[option])
                ctx.note(f"dropped --{option} {shown}, which was for another address; give it again if it holds there")
        return _with_origin(_merged(saved, given, unset + left))

    _change(ctx, name, edit)
    _retire(ctx, name)


def remove(ctx: Context, name: str) -> None:
    _change(ctx, name, lambda _: None)
    _retire(ctx, name)


def pin_origin(ctx: Context, name: str, found: str) -> str:
    """The origin that a source's credentials are tied to. The first one found for it stays."""
    with stores.lock(ctx):
        sources = stores.SAVED_SOURCES.read(ctx)
        if name in sources and "origin" not in sources[name]:
            sources[name]["origin"] = found
            stores.SAVED_SOURCES.write(ctx, sources)
        return str(sources.get(name, {}).get("origin", found))


def _merged(saved: Settings, given: Settings, unset: list[str]) -> Settings:
    """The options after `bake update`. Headers and variables are replaced by name, exclusions add up."""
    kind = kind_of(given) or kind_of(saved)
    dropped = {*unset, *([kind_of(saved)] if kind_of(given) else [])}
    # Another spec is no reason to trust the server that it names.
    if "base-url" in unset or (kind_of(given) and not kind == kind_of(saved) == "spec"):
        dropped.add("origin")
    settings = {
        key: value for key, value in saved.items() if key not in dropped and kind in APPLIES_TO.get(key, [kind])
    }
    lists = {}
    for option, mark in _SECRET_LISTS.items():
        if entries := settings.get(option, []) + given.get(option, []):
            fold = str if option == "env" else str.lower
            lists[option] = list({fold(entry.partition(mark)[0].strip()): entry for entry in entries}.values())
    if "exclude" in given:
        lists["exclude"] = list(dict.fromkeys(settings.get("exclude", []) + given["exclude"]))
    return settings | given | lists
