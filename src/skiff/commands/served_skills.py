"""`--list-skills` and `--load-skill`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from skiff.base.text import printable
from skiff.commands.primitives import mcp_server
from skiff.operations.hits import hit_line, summary
from skiff.output.reply import Blob, Reply
from skiff.sources.mcp.skills import ServedSkills, files

if TYPE_CHECKING:
    from skiff.base.context import Args, Context


def _served(ctx: Context, args: Args) -> ServedSkills:
    connection, source = mcp_server(ctx, args)
    return ServedSkills(ctx, source, connection)


def listing(ctx: Context, args: Args) -> list[dict[str, Any]]:
    skills = _served(ctx, args).listed()
    return [{"name": skill.name, "description": skill.description, "uri": skill.uri} for skill in skills]


def listing_text(skills: list[dict[str, Any]], args: Args) -> str:
    return "\n".join(hit_line("", skill["name"], "", summary(skill["description"])) for skill in skills)


def load(ctx: Context, args: Args) -> Reply:
    served = _served(ctx, args)
    skill = served.find(args["load-skill"])
    data, media_type = served.read(skill, path := args.get("skill-file", "SKILL.md").removeprefix("./"))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return Reply(Blob(data, media_type))
    others = [file for file in files(skill) if file != "SKILL.md"]
    if others and path == "SKILL.md":
        ctx.note(f"--skill-file PATH reads its other files: {', '.join(others[:20])}{', …' * (len(others) > 20)}")
    loaded = {"name": skill.name, "uri": skill.uri, "files": others, "path": path, "text": text}
    return Reply(loaded, text=printable(text))
