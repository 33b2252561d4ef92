"""`auth set-key`, `login`, `logout` and `status`."""

from __future__ import annotations

import time

from skiff.base import stores
from skiff.base.errors import CancelledError, NotFoundError, SkiffError, UsageError
from skiff.base.text import count
from skiff.sessions import directory
from skiff.sources import logins
from skiff.sources.source import Source, saved_source, uses_oauth

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context

_LONGEST_KEY = 16_384  # more than servers take in a header


def _http_source(ctx: Context, name: str) -> Source:
    source = saved_source(ctx, name)
    if source.kind == "mcp-stdio":
        hint = f"give it a variable instead: skiff bake update {source.name} --env KEY=env:VAR"
        raise UsageError(f"{source.label} is a stdio server, which takes no key or login", hint)
    return source


def _read_secret(ctx: Context, prompt: str, what: str) -> str:
    """One line, typed without echo or piped in."""
    try:
        text = ctx.caller.ask(prompt, True) if ctx.caller.interactive else ctx.caller.read_stdin().decode("utf-8-sig")
    except EOFError:
        text = ""
    except UnicodeDecodeError:
        raise UsageError(f"the {what} is not UTF-8 text") from None
    if not (text := text.strip()):
        raise UsageError(f"the {what} is empty", "pipe it to stdin, or run this on a terminal to be asked")
    if not text.isprintable():
        raise UsageError(f"the {what} has a line break or a control character in it")
    return text


def _store_key(ctx: Context, name: str, key: str | None) -> bool:
    """Replace or drop a source's key; says whether it had one."""
    with stores.lock(ctx):
        saved_source(ctx, name)  # it may have been removed while the key was being typed
        credentials = stores.CREDENTIALS.read(ctx)
        entry = credentials.setdefault(name, {})
        had_key = entry.pop("key", None) is not None
        if key:
            entry["key"] = key
        if key or had_key:
            stores.CREDENTIALS.write(ctx, {source: held for source, held in credentials.items() if held})
    return had_key


def set_key(ctx: Context, args: Args) -> dict[str, Any]:
    source = _http_source(ctx, args["name"])
    key = _read_secret(ctx, f"API key for {source.label}: ", "key")
    if not key.isascii() or len(key) > _LONGEST_KEY:
        raise UsageError(f"a key must be ASCII, and at most {_LONGEST_KEY:,} characters long")
    _store_key(ctx, source.name, key)
    directory.stop(ctx, source.name, of_source=True)
    return {"name": source.name, "key": True}


def set_key_text(stored: dict[str, Any], args: Args) -> str:
    return f"stored the key for @{stored['name']}"


def _index(ctx: Context, source: Source) -> int | None:
    from skiff.sources.catalog_access import CatalogAccess

    try:
        # What a server offers may depend on who asks; a spec's text does not.
        return CatalogAccess(ctx, source, refresh=source.kind != "spec").count()
    except CancelledError:
        raise
    except SkiffError as error:
        ctx.note(f"could not index {source.label}: {error.message}" + (error.hint and f"; {error.hint}"))
        return None


def login(ctx: Context, args: Args) -> dict[str, Any]:
    from skiff.sources import saving
    from skiff.sources.oauth.saved import login_of

    if args.get("finish") and args.get("no-browser"):
        raise UsageError("give --no-browser to begin, then --finish in a second command")
    source = _http_source(ctx, args["name"])
    if args.get("finish"):
        address = _read_secret(ctx, "The address that the browser ended at: ", "address")
        login_of(ctx, source).finish(address)
    elif url := login_of(ctx, source).log_in(use_browser=not args.get("no-browser")):
        ctx.note("open this address in any browser and log in; the page that it ends at will not load")
        ctx.note(f"then give that page's address to: skiff auth login {source.label} --finish")
        return {"name": source.name, "url": url}
    if not uses_oauth(source.saved):
        saving.update(ctx, source.name, {"oauth": True}, [])
    directory.stop(ctx, source.name, of_source=True)  # a server may know its connection as someone else's
    return {"name": source.name, "tools": _index(ctx, saved_source(ctx, source.name))}


def login_text(done: dict[str, Any], args: Args) -> str:
    if "url" in done:
        return str(done["url"])
    return f"logged in to @{done['name']}" + ("" if done["tools"] is None else f": {count(done['tools'], 'tool')}")


def _entries(ctx: Context, owner: str) -> list[logins.Entry]:
    return [entry for entry in logins.LOGINS.read(ctx).values() if logins.owner(entry) == owner]


def logout(ctx: Context, args: Args) -> dict[str, Any]:
    is_saved = "://" not in args["name"]
    source = saved_source(ctx, args["name"]) if is_saved else Source(ctx, "", {}, {"mcp": args["name"]})
    name = source.name or logins.owner({"url": args["name"]})
    entries = [entry for entry in _entries(ctx, name) if logins.states(entry)]
    if not is_saved and not _entries(ctx, name):
        raise NotFoundError(f"there is no login for {name}", "`skiff auth status` shows the logins")
    had_key = is_saved and _store_key(ctx, name, None)
    revoked = False
    try:
        if is_saved:
            directory.stop(ctx, name, of_source=True)
        if entries:
            from skiff.sources.oauth.saved import revoke

            revoked = all([revoke(ctx, source, entry["url"]) for entry in entries])  # noqa: C419 - try every one
    finally:
        logins.forget(ctx, name)
    return {"name": name, "key": had_key, "login": bool(entries), "revoked": revoked}


def _label(name: str) -> str:
    return name if "://" in name else f"@{name}"


def logout_text(forgotten: dict[str, Any], args: Args) -> str:
    label = _label(forgotten["name"])
    if not (what := " and ".join(part for part in ("key", "login") if forgotten[part])):
        return f"{label} has no key or login"
    revocation = "; the server revoked its tokens" if forgotten["revoked"] else "; the server did not revoke its tokens"
    return f"forgot the {what} of {label}" + (revocation if forgotten["login"] else "")


def _login_status(entries: list[logins.Entry]) -> dict[str, Any]:
    states = [state for entry in entries for state in logins.states(entry)]
    if not states:
        return {"login": "none"}
    state = max(states, key=lambda state: state["tokens"]["issued_at"])
    tokens = state["tokens"]
    end = tokens.get("expires_at")
    is_renewable = bool(tokens.get("refresh_token")) or state["is_granted"]
    is_refused = (state.get("failure") or {}).get("kind") == "authorization_required"
    is_expired = is_refused or (end is not None and end <= time.time() and not is_renewable)
    return {
        "login": "expired" if is_expired else "active",
        "issuer": tokens["authorization_server"]["issuer"],
        "scopes": tokens["scopes"],
        "expires": end and int(end),
        "renews": is_renewable and not is_refused,
    }


def status(ctx: Context, args: Args) -> list[dict[str, Any]]:
    credentials = stores.CREDENTIALS.read(ctx)
    if "name" in args:
        names = {saved_source(ctx, args["name"]).name}
    else:
        saved = stores.SAVED_SOURCES.read(ctx)
        names = {name for name in saved if uses_oauth(saved[name]) or "key" in credentials.get(name, {})}
        names |= {logins.owner(entry) for entry in logins.LOGINS.read(ctx).values() if logins.states(entry)}
    return [
        {"name": name, "key": "key" in credentials.get(name, {}), **_login_status(_entries(ctx, name))}
        for name in sorted(names)
    ]


def _status_line(held: dict[str, Any]) -> str:
    parts = ["key stored"] if held["key"] else []
    if held["login"] == "active":
        parts.append(f"logged in at {held['issuer']}")
        if held["scopes"]:
            parts.append(f"scopes: {' '.join(held['scopes'])}")
        if held["expires"] and not held["renews"]:
            parts.append(time.strftime("until %Y-%m-%d %H:%M UTC", time.gmtime(min(held["expires"], 2**33))))
    elif held["login"] == "expired":
        parts.append("login expired")
    return f"{_label(held['name'])}  {'; '.join(parts) or 'no key or login'}"


def status_text(statuses: list[dict[str, Any]], args: Args) -> str:
    return "\n".join(map(_status_line, statuses)) or "no source has a key or a login"
