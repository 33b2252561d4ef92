"""`query`."""

from __future__ import annotations

from skiff.base import jsonio, stores
from skiff.base.errors import UsageError
from skiff.base.text import encode, one_line
from skiff.operations.hits import hit_line, summary
from skiff.search.database import with_index
from skiff.search.postings import Scope
from skiff.search.ranking import rank
from skiff.skills.library import View

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.search.database import Database
    from skiff.search.ranking import Hit

_TOP = 3
_BYTES_PER_TOOL = 296  # in JSON; optional parameters make way to keep the average under this
_TOOL_SUMMARY, _SKILL_SUMMARY, _SHORT_SUMMARY = 100, 240, 80
_FAR_BEHIND = 0.6


def _shown(hit: Hit, sources: dict[int, str]) -> dict[str, Any]:
    score = round(hit.score, 1 if hit.score >= 1 else 4)
    if not hit.catalog:
        name, description, _ = hit.entry
        return {"name": name, "kind": "skill", "description": one_line(description, _SKILL_SUMMARY), "score": score}
    name, signature, description = hit.entry
    shown = {"name": name, "kind": "tool", "description": summary(description, _TOOL_SUMMARY), "score": score}
    return shown | {"source": sources[hit.catalog], "signature": signature}


def _without_last_option(signature: str) -> str:
    """The signature with one more optional parameter counted instead of shown; unchanged if it shows none."""
    head, _, last = signature[1:-1].rpartition(", ")
    has_count = last.startswith("+") and last.endswith(" more") and last[1:-5].isdigit()
    shown, hidden = (head, int(last[1:-5])) if has_count else (signature[1:-1], 0)
    at = len(shown)
    while at > 0 and signature.endswith(")"):
        at = max(shown.rfind(", ", 0, at), 0)
        pieces = shown[at:].replace('\\"', "").split('"')
        unquoted = "".join(pieces[::2])
        if len(pieces) % 2 and unquoted.count("{") == unquoted.count("}"):
            if unquoted.partition(": ")[0].endswith("?"):
                return f"({shown[:at]}{', ' * bool(at)}+{hidden + 1} more)"
            break
    return signature


def _fit(tools: list[dict[str, Any]]) -> None:
    """Give up optional parameters, then words of summaries, then the ends of signatures; the worst hit's first."""

    def size(value: object) -> int:
        return len(encode(jsonio.dumps(value)))

    over = size(tools) - _BYTES_PER_TOOL * max(len(tools), _TOP)

    def shorten(tool: dict[str, Any], field: str, text: str) -> None:
        nonlocal over
        over -= size(tool[field]) - size(text)
        tool[field] = text

    for tool in reversed(tools):
        while over > 0 and (shorter := _without_last_option(tool["signature"])) != tool["signature"]:
            shorten(tool, "signature", shorter)
    # The best hit always shows all that it requires.
    for field, least, among in (("description", 40, tools), ("signature", 80, tools[1:])):
        for tool in reversed(among):
            if over > 0:
                shorten(tool, field, one_line(tool[field], max(len(tool[field]) - over - 2, least)))


def query(ctx: Context, args: Args) -> list[dict[str, Any]]:
    text = args["text"] if isinstance(args["text"], str) else " ".join(args["text"])
    if not text.strip():
        raise UsageError("the query is empty", "say what you want to do; `skiff list` shows all there is")
    if "source" in args and args.get("kind") == "skill":
        raise UsageError("a source has tools, not skills", "give --source or --kind skill, not both")
    saved = {} if args.get("kind") == "skill" else stores.SAVED_SOURCES.read(ctx)
    if "source" in args:
        from skiff.sources.source import saved_source

        source = saved_source(ctx, args["source"])
        saved = {source.name: source.saved}
    scope, top = Scope(), args.get("top", _TOP)
    scope.read_only = "read-only" in args

    def among_skills(view: View) -> tuple[list[Hit], bool]:
        scope.skills, scope.skill_words = view.offered, lambda: view.column("vocabulary")
        hits, is_weak = rank(view.db, scope, text, top)
        for hit in hits:
            if not hit.catalog:
                view.confirm(hit.id, hit.entry[2])
        return hits, is_weak

    def search(db: Database) -> tuple[list[dict[str, Any]], bool]:
        sources: dict[int, str] = {}
        if saved:
            from skiff.sources.indexed import searchable

            held = searchable(ctx, db, saved)
            sources = {catalog.id: name for name, catalog in held.items()}
            scope.catalogs = {catalog.id: catalog.count for catalog in held.values()}
        if "source" in args or args.get("kind") == "tool":
            hits, is_weak = db.read(lambda: rank(db, scope, text, top))
        else:
            hits, is_weak = View(ctx, db).consult(among_skills)
        return [_shown(hit, sources) for hit in hits], is_weak

    found, is_weak = with_index(ctx, search)
    if not scope.size and not saved:
        ctx.note("nothing to search yet: add skills (~/.agents/skills/NAME/SKILL.md), or a source (skiff bake create)")
    elif is_weak and scope.size:
        words = "the API's own words" if scope.catalogs else "other words"
        listing = f", or: skiff @{min(saved)} --list --compact" if "source" in args and scope.size <= 100 else ""
        ctx.note(f"{'weak match; if none fits,' if found else 'no match;'} try {words}{listing}")
    _fit([hit for hit in found if "signature" in hit])
    return found


def query_text(hits: list[dict[str, Any]], args: Args) -> str:
    """A hit far behind the best is seldom the one, so it gets no more than is needed to `load` it."""
    lines = []
    for hit in hits:
        signature, about = hit.get("signature", ""), hit["description"]
        if hit["score"] < _FAR_BEHIND * hits[0]["score"]:
            signature, about = signature if signature == "()" else signature and "(…)", one_line(about, _SHORT_SUMMARY)
        lines.append(hit_line(f"@{hit['source']} " if "source" in hit else "load ", hit["name"], signature, about))
    return "\n".join(lines)
