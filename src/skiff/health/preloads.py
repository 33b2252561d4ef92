"""How many bytes of tool definitions and skill descriptions a host would put before its model."""

from __future__ import annotations

import os
from typing import Literal, NamedTuple

from skiff.base import jsonio
from skiff.base.context import Context
from skiff.base.errors import SkiffError
from skiff.base.text import encode
from skiff.hosts import known, servers
from skiff.operations.schemas import self_contained
from skiff.search import stored_catalogs
from skiff.search.database import Database, with_index
from skiff.skills import skill_file
from skiff.skills.library import report
from skiff.skills.roots import CUSTOM, OWN, SHARED
from skiff.skills.walking import ScanLog, skill_files
from skiff.sources.indexed import indexed
from skiff.sources.settings import all_saved


class Preload(NamedTuple):
    kind: Literal["server", "skill"]
    name: str
    place: str  # a server's host file, or a skill's root folder
    size: int | None  # None for a server that is not indexed
    tools: int = 0
    saved: str = ""  # the source that stands for a host's server


def _skill(name: str, description: str, root: str) -> Preload:
    return Preload("skill", name, root, len(encode(f"{name}: {description}\n")))


def _source(db: Database, name: str, stored: stored_catalogs.StoredCatalog | None) -> Preload:
    if stored is None:
        return Preload("server", name, "", None, saved=name)
    tools = [
        {"name": op.name, "description": op.description, "inputSchema": self_contained(op, op.schema)}
        for op in stored_catalogs.operations(db, stored, stored_catalogs.names(db, stored))
    ]
    return Preload("server", name, "", sum(len(encode(jsonio.dumps(tool))) for tool in tools), len(tools), name)


def catalog(ctx: Context) -> list[Preload]:
    """All that skiff offers."""
    saved = all_saved(ctx)
    sources = with_index(
        ctx, lambda db: [_source(db, name, stored) for name, stored in indexed(ctx, db, saved).items()]
    )
    return sources + [_skill(skill.name, skill.description, skill.root) for skill in report(ctx).offered]


def _servers(ctx: Context, offered: list[Preload]) -> dict[str, list[Preload]]:
    sources = {item.name: item for item in offered if item.kind == "server"}
    saved = {servers.likeness(settings): sources.get(name) for name, settings in servers.saved_settings(ctx).items()}
    found: dict[str, list[Preload]] = {}
    # A project's server replaces the user's of that name.
    in_use = {(each.file.host, each.name or each.file.path): each for each in servers.in_hosts(ctx, project=True)}
    for server in in_use.values():
        if not server.name:
            ctx.note(f"left out: {server.problem}")
        elif server.enabled and not server.is_skiff:
            item = (server.settings and saved.get(servers.likeness(server.settings))) or Preload("server", "", "", None)
            found.setdefault(server.file.host, []).append(item._replace(name=server.name, place=server.file.path))
    return found


def _skills(ctx: Context) -> dict[str, list[Preload]]:
    """The index has each skill once, under one host, so here each host's folders are read anew."""
    as_hosts_see_it = Context(ctx.cwd, ctx.env | {"SKIFF_SKILLS_PATH": ""}, ctx.caller)
    as_hosts_see_it.resources = ctx.resources
    library = report(as_hosts_see_it)
    hidden = {os.path.realpath(skill.path) for skill in library.skills if skill.opted_out}
    refused = {path for path, _ in library.skipped}
    found: dict[str, list[Preload]] = {}
    for root, host in library.roots:
        for path in skill_files(root, "", ScanLog()) if host not in (OWN, CUSTOM) else ():
            if path in refused or os.path.realpath(path) in hidden:
                continue
            try:
                skill = skill_file.SkillFile(skill_file.read_text(path), os.path.basename(os.path.dirname(path)))
            except SkiffError:
                continue
            if not skill.opted_out:
                found.setdefault(host, []).append(_skill(skill.name, skill.description, root))
    return found


def by_host(ctx: Context, offered: list[Preload]) -> dict[str, list[Preload]]:
    """What each host that has anything would preload here. `offered` is the `catalog`."""
    named, skills = _servers(ctx, offered), _skills(ctx)
    shared = skills.pop(SHARED, [])
    found = {}
    for host in sorted({*named, *skills}):
        own = [*(shared if known.named(host).reads_shared_skills else []), *skills.get(host, [])]
        found[host] = [*named.get(host, []), *{item.name: item for item in own}.values()]
    if shared and not any(known.named(host).reads_shared_skills for host in found):
        found[SHARED] = shared
    return found
