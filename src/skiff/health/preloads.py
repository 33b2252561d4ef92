"""How many bytes of tool definitions and skill descriptions a host would put before its model."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, NamedTuple

from skiff.base import jsonio, stores
from skiff.base.context import Context
from skiff.base.errors import SkiffError
from skiff.base.text import encode
from skiff.hosts import servers
from skiff.operations.schemas import self_contained
from skiff.search import stored_catalogs
from skiff.search.database import with_index
from skiff.skills import skill_file
from skiff.skills.library import report
from skiff.skills.walking import Findings
from skiff.sources.indexed import indexed

if TYPE_CHECKING:
    from skiff.search.database import Database

_SHARED = "agents"
_WITHOUT_SHARED = ("claude-code", "claude-desktop")


class Item(NamedTuple):
    kind: str  # server or skill
    name: str
    place: str  # a server's host file, or a skill's root folder
    size: int | None  # None for a server that is not indexed
    tools: int = 0
    saved: str = ""  # the source that stands for a host's server


def _skill(name: str, description: str, root: str) -> Item:
    return Item("skill", name, root, len(encode(f"{name}: {description}\n")))


def _source(db: Database, name: str, held: stored_catalogs.StoredCatalog | None) -> Item:
    if held is None:
        return Item("server", name, "", None, saved=name)
    tools = [
        {"name": op.name, "description": op.description, "inputSchema": self_contained(op, op.schema)}
        for op in stored_catalogs.operations(db, held, stored_catalogs.names(db, held))
    ]
    return Item("server", name, "", sum(len(encode(jsonio.dumps(tool))) for tool in tools), len(tools), name)


def catalog(ctx: Context) -> list[Item]:
    """All that skiff offers."""
    saved = stores.SAVED_SOURCES.read(ctx)
    sources = with_index(ctx, lambda db: [_source(db, name, held) for name, held in indexed(ctx, db, saved).items()])
    return sources + [_skill(skill.name, skill.description, skill.root) for skill in report(ctx).offered]


def _servers(ctx: Context, known: list[Item]) -> dict[str, list[Item]]:
    sources = {item.name: item for item in known if item.kind == "server"}
    saved = {servers.likeness(settings): sources.get(name) for name, settings in servers.saved_settings(ctx).items()}
    found: dict[str, list[Item]] = {}
    # A project's server replaces the user's of that name.
    in_use = {(each.file.host, each.name or each.file.path): each for each in servers.in_hosts(ctx, project=True)}
    for server in in_use.values():
        if not server.name:
            ctx.note(f"left out: {server.problem}")
        elif server.enabled and not server.is_skiff:
            item = (server.settings and saved.get(servers.likeness(server.settings))) or Item("server", "", "", None)
            found.setdefault(server.file.host, []).append(item._replace(name=server.name, place=server.file.path))
    return found


def _skills(ctx: Context) -> dict[str, list[Item]]:
    """The index has each skill once, under one host, so here each host's folders are read anew."""
    as_hosts_see_it = Context(ctx.cwd, ctx.env | {"SKIFF_SKILLS_PATH": ""}, ctx.caller)
    as_hosts_see_it.resources = ctx.resources
    known = report(as_hosts_see_it)
    hidden = {os.path.realpath(skill.path) for skill in known.skills if skill.opted_out}
    refused = {path for path, _ in known.skipped}
    found: dict[str, list[Item]] = {}
    for root, host in known.roots:
        for path in Findings().walk(root, "") if host not in ("skiff", "custom") else ():
            if path in refused or os.path.realpath(path) in hidden:
                continue
            try:
                skill = skill_file.Document(skill_file.read_text(path), os.path.basename(os.path.dirname(path)))
            except SkiffError:
                continue
            if not skill.opted_out:
                found.setdefault(host, []).append(_skill(skill.name, skill.description, root))
    return found


def by_host(ctx: Context, known: list[Item]) -> dict[str, list[Item]]:
    """What each host that has anything would preload here. `known` is the `catalog`."""
    named, skills = _servers(ctx, known), _skills(ctx)
    shared = skills.pop(_SHARED, [])
    found = {}
    for host in sorted({*named, *skills}):
        own = [*([] if host in _WITHOUT_SHARED else shared), *skills.get(host, [])]
        found[host] = [*named.get(host, []), *{item.name: item for item in own}.values()]
    if shared and all(host in _WITHOUT_SHARED for host in found):
        found[_SHARED] = shared
    return found
