"""`query`."""

from __future__ import annotations

from skiff.base import jsonio
from skiff.base.errors import UsageError
from skiff.base.text import encode, one_line
from skiff.operations.hits import hit_line, summary, verb
from skiff.output.reply import Reply, report
from skiff.search.database import with_index
from skiff.search.items import SkillEntry, ToolEntry
from skiff.search.postings import Scope
from skiff.search.ranking import Hit, rank
from skiff.skills.library import View
from skiff.sources import settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Literal, NotRequired, TypedDict

    from skiff.base.context import Context
    from skiff.commands.input import Input
    from skiff.search.database import Database
    from skiff.search.stored_catalogs import StoredCatalog

    class ShownHit(TypedDict):
        name: str
        kind: Literal["skill", "tool"]
        description: str
        score: float
        verb: NotRequired[str]  # only a tool has these three
        source: NotRequired[str]
        signature: NotRequired[str]


_TOP = 3
_BYTES_PER_TOOL = 296  # in JSON; optional parameters make way to keep the average under this
_TOOL_SUMMARY, _SKILL_SUMMARY, _SHORT_SUMMARY = 100, 240, 80
_LEAST_SUMMARY, _LEAST_SIGNATURE = 40, 80
_FAR_BEHIND = 0.6


def _shown(hit: Hit, sources: dict[int, str]) -> ShownHit:
    entry, score = hit.entry, round(hit.score, 1 if hit.score >= 1 else 4)
    if isinstance(entry, SkillEntry):
        about = one_line(entry.description, _SKILL_SUMMARY)
        return {"name": entry.name, "kind": "skill", "description": about, "score": score}
    return {
        "name": entry.name,
        "kind": "tool",
        "description": summary(entry.description, _TOOL_SUMMARY),
        "score": score,
        "verb": verb(hit.read_only),
        "source": sources[hit.catalog],
        "signature": entry.signature,
    }


def _size(value: object) -> int:
    return len(encode(jsonio.dumps(value)))


def _fitted(hits: list[Hit], sources: dict[int, str]) -> list[ShownHit]:
    """Give up optional parameters, then words of summaries, then the ends of signatures; the worst hit's first."""
    shown = [_shown(hit, sources) for hit in hits]
    entries = {at: hit.entry for at, hit in enumerate(hits) if isinstance(hit.entry, ToolEntry)}
    worst_first = list(reversed(entries))
    over = _size([shown[at] for at in entries]) - _BYTES_PER_TOOL * max(len(entries), _TOP)

    def replace(at: int, shorter: ShownHit) -> None:
        nonlocal over
        over -= _size(shown[at]) - _size(shorter)
        shown[at] = shorter

    def clipped(text: str, least: int) -> str:
        return one_line(text, max(len(text) - over - 2, least))

    for at in worst_first:
        for signature in entries[at].shorter_signatures():
            if over > 0:
                replace(at, {**shown[at], "signature": signature})
    for at in worst_first:
        if over > 0:
            replace(at, {**shown[at], "description": clipped(shown[at]["description"], _LEAST_SUMMARY)})
    for at in worst_first[:-1]:  # the best hit always shows all that it requires
        if over > 0:
            replace(at, {**shown[at], "signature": clipped(shown[at]["signature"], _LEAST_SIGNATURE)})
    return shown


def _with_defaults(db: Database, hit: Hit, catalog: StoredCatalog, defaults: dict[str, str]) -> Hit:
    if not defaults or not isinstance(hit.entry, ToolEntry):
        return hit
    from skiff.search.stored_catalogs import with_defaults

    return Hit(hit.id, hit.score, with_defaults(db, catalog, hit.entry, defaults))


class _Found:
    def __init__(self, db: Database, scope: Scope, text: str, top: int) -> None:
        self.scope = scope
        self.hits, self.is_weak = rank(db, scope, text, top)


def find(
    ctx: Context, text: str, *, source: str | None = None, kind: str = "", top: int = _TOP, read_only: bool = False
) -> list[ShownHit]:
    """The best skills and tools, or only those of one `kind`. Notes what to try if they are poor."""
    if not text.strip():
        raise UsageError("the query is empty", "say what you want to do; `skiff list` shows all there is")
    if source is not None and kind == "skill":
        raise UsageError("a source has tools, not skills", "give --source or --kind skill, not both")
    saved = {} if kind == "skill" else settings.all_saved(ctx)
    if source is not None:
        name = source.removeprefix("@")
        saved = {name: settings.saved(ctx, name)}

    def with_skills(view: View, sizes: dict[int, int]) -> _Found:
        scope = Scope(sizes, skills=view.offered, skill_words=view.stored.vocabulary, read_only=read_only)
        found = _Found(view.db, scope, text, top)
        for hit in found.hits:
            if isinstance(hit.entry, SkillEntry):
                view.confirm(hit.id, hit.entry.path)
        return found

    def search(db: Database) -> tuple[_Found, dict[int, str]]:
        catalogs = {}
        if saved:
            from skiff.sources.indexed import searchable

            catalogs = searchable(ctx, db, saved)
        sizes = {catalog.id: catalog.count for catalog in catalogs.values()}
        if source is not None or kind == "tool":
            found = db.read(lambda: _Found(db, Scope(sizes, read_only=read_only), text, top))
        else:
            found = View(ctx, db).consult(lambda view: with_skills(view, sizes))
        names = {catalog.id: name for name, catalog in catalogs.items()}
        for at, hit in enumerate(found.hits):
            if name := names.get(hit.catalog):
                found.hits[at] = _with_defaults(db, hit, catalogs[name], saved[name].defaults)
        return found, names

    found, sources = with_index(ctx, search)
    if not found.scope.size and not saved:
        ctx.note("nothing to search yet: add skills (~/.agents/skills/NAME/SKILL.md), or a source (skiff bake create)")
    elif found.is_weak and found.scope.size:
        words = "the API's own words" if found.scope.catalogs else "other words"
        listing = f", or: skiff load @{min(saved)}" if source is not None else ""
        ctx.note(f"{'weak match; if none fits,' if found.hits else 'no match;'} try {words}{listing}")
    return _fitted(found.hits, sources)


def hits_text(hits: list[ShownHit]) -> str:
    """A hit far behind the best is seldom the one, so it gets no more than is needed to `load` it."""
    lines = []
    for hit in hits:
        signature, about = hit.get("signature", ""), hit["description"]
        if hit["score"] < _FAR_BEHIND * hits[0]["score"]:
            signature, about = signature if signature == "()" else signature and "(…)", one_line(about, _SHORT_SUMMARY)
        prefix = f"{hit['verb']} @{hit['source']} " if "source" in hit else "load "
        lines.append(hit_line(prefix, hit["name"], signature, about))
    return "\n".join(lines)


def query(ctx: Context, given: Input) -> Reply:
    hits = find(
        ctx,
        " ".join(given.texts("text")),
        source=given.text("source") if "source" in given else None,
        kind=given.text("kind"),
        top=given.integer("top") or _TOP,
        read_only="read-only" in given,
    )
    return Reply(hits) if given.output.wants_data else report(hits, hits_text(hits))
