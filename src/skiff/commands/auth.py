"""`auth set-key`, `login`, `logout` and `status`."""

from __future__ import annotations

import time
from typing import NotRequired, TypedDict

from skiff.base import stores
from skiff.base.errors import CancelledError, NotFoundError, SkiffError, UsageError
from skiff.base.text import count
from skiff.output.reply import Reply, report
from skiff.sessions import directory
from skiff.sources import logins, saving
from skiff.sources.catalog_access import CatalogAccess
from skiff.sources.settings import Settings, all_saved
from skiff.sources.source import Source, saved_source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input

_LONGEST_KEY = 16_384  # more than servers take in a header


def _http_source(ctx: Context, name: str) -> Source:
    source = saved_source(ctx, name)
    if not source.has("http"):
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


def set_key(ctx: Context, given: Input) -> Reply:
    source = _http_source(ctx, given.text("name"))
    key = _read_secret(ctx, f"API key for {source.label}: ", "key")
    if not key.isascii() or len(key) > _LONGEST_KEY:
        raise UsageError(f"a key must be ASCII, and at most {_LONGEST_KEY:,} characters long")
    _store_key(ctx, source.name, key)
    directory.stop(ctx, source.name, of_source=True)
    return report({"name": source.name, "key": True}, f"stored the key for @{source.name}")


def _index(ctx: Context, source: Source) -> int | None:
    try:
        # What a server offers may depend on who asks; a spec's text does not.
        return CatalogAccess(ctx, source, refresh=not source.has("spec")).count()
    except CancelledError:
        raise
    except SkiffError as error:
        ctx.note(f"could not index {source.label}: {error.message}" + (error.hint and f"; {error.hint}"))
        return None


def login(ctx: Context, given: Input) -> Reply:
    from skiff.sources.oauth.saved import login_of

    if ("finish" in given) and ("no-browser" in given):
        raise UsageError("give --no-browser to begin, then --finish in a second command")
    source = _http_source(ctx, given.text("name"))
    if "finish" in given:
        address = _read_secret(ctx, "The address that the browser ended at: ", "address")
        login_of(ctx, source).finish(address)
    elif url := login_of(ctx, source).log_in(use_browser="no-browser" not in given):
        ctx.note("open this address in any browser and log in; the page that it ends at will not load")
        ctx.note(f"then give that page's address to: skiff auth login {source.label} --finish")
        return report({"name": source.name, "url": url}, url)
    if not source.saved.uses_oauth:
        saving.update(ctx, source.name, Settings({"oauth": True}), [])
    directory.stop(ctx, source.name, of_source=True)  # a server may know its connection as someone else's
    tools = _index(ctx, saved_source(ctx, source.name))
    size = "" if tools is None else f": {count(tools, 'tool')}"
    return report({"name": source.name, "tools": tools}, f"logged in to @{source.name}{size}")


def _entries(ctx: Context, owner: str) -> list[logins.Entry]:
    return [entry for entry in logins.read(ctx).values() if logins.owner(entry) == owner]


def logout(ctx: Context, given: Input) -> Reply:
    is_saved = "://" not in given.text("name")
    source = (
        saved_source(ctx, given.text("name"))
        if is_saved
        else Source(ctx, "", Settings(), Settings({"mcp": given.text("name")}))
    )
    name = source.name or logins.owner({"url": given.text("name")})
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
    forgotten = {"name": name, "key": had_key, "login": bool(entries), "revoked": revoked}
    what = " and ".join(part for part in ("key", "login") if forgotten[part])
    text = f"forgot the {what} of {_label(name)}" if what else f"{_label(name)} has no key or login"
    if entries:
        text += "; the server revoked its tokens" if revoked else "; the server did not revoke its tokens"
    return report(forgotten, text)


def _label(name: str) -> str:
    return name if "://" in name else f"@{name}"


class Status(TypedDict):
    name: str
    key: bool
    login: str  # none, active or expired
    issuer: NotRequired[str]
    scopes: NotRequired[list[str]]
    expires: NotRequired[int | None]
    renews: NotRequired[bool]


def _status(ctx: Context, name: str, has_key: bool) -> Status:
    states = [state for entry in _entries(ctx, name) for state in logins.states(entry)]
    if not states:
        return {"name": name, "key": has_key, "login": "none"}
    state = max(states, key=lambda state: state["tokens"]["issued_at"])
    tokens = state["tokens"]
    end = tokens.get("expires_at")
    is_renewable = bool(tokens.get("refresh_token")) or state["is_granted"]
    is_refused = (state.get("failure") or {}).get("kind") == "authorization_required"
    is_expired = is_refused or (end is not None and end <= time.time() and not is_renewable)
    return {
        "name": name,
        "key": has_key,
        "login": "expired" if is_expired else "active",
        "issuer": tokens["authorization_server"]["issuer"],
        "scopes": tokens["scopes"],
        "expires": end and int(end),
        "renews": is_renewable and not is_refused,
    }


def statuses(ctx: Context, only: str | None = None) -> list[Status]:
    with_key = {name for name, entry in stores.CREDENTIALS.read(ctx).items() if "key" in entry}
    if only is None:
        names = {name for name, saved in all_saved(ctx).items() if saved.uses_oauth or name in with_key}
        names |= {logins.owner(entry) for entry in logins.read(ctx).values() if logins.states(entry)}
    else:
        names = {saved_source(ctx, only).name}
    return [_status(ctx, name, name in with_key) for name in sorted(names)]


def _status_line(held: Status) -> str:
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


def status(ctx: Context, given: Input) -> Reply:
    found = statuses(ctx, given.text("name") if "name" in given else None)
    return report(found, "\n".join(map(_status_line, found)) or "no source has a key or a login")
