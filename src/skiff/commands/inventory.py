"""`list`."""

from __future__ import annotations

from skiff.base.text import count, one_line
from skiff.operations.hits import hit_line, summary
from skiff.output.reply import Reply, report
from skiff.search.database import with_index
from skiff.skills import library
from skiff.sources import settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input


def descriptions(ctx: Context, saved: dict[str, settings.Settings]) -> dict[str, str]:
    """What each saved source is, in its owner's words or else its own."""
    from skiff.sources.indexed import indexed

    found = {}
    for name, held in sorted(with_index(ctx, lambda db: indexed(ctx, db, saved)).items()):
        size, kind = count(held.count, "tool") if held else "not indexed yet", saved[name].kind
        about = saved[name].text("description") or (summary(held.description) if held else "")
        found[name] = about or f"{kind.noun if kind else 'source'}, {size}"
    return found


def inventory(ctx: Context, given: Input) -> Reply:
    kind = given.text("kind")
    skills = [] if kind == "source" else library.report(ctx).offered
    items = [{"name": each.name, "kind": "skill", "description": each.description} for each in skills]
    if kind != "skill" and (saved := settings.all_saved(ctx)):
        items += [
            {"name": name, "kind": "source", "description": about} for name, about in descriptions(ctx, saved).items()
        ]
    if not items and kind == "source":
        ctx.note("no saved sources yet; `skiff bake create` saves one")
    elif not items:
        ctx.note(
            f"no skills{'' if kind else ' or saved sources'} yet; `skiff doctor` shows where skills are looked for"
        )
    if given.output.wants_data:
        return Reply(items)
    lines = (
        hit_line("@" if item["kind"] == "source" else "", item["name"], "", one_line(item["description"], 100))
        for item in items
    )
    return report(items, "\n".join(lines))
