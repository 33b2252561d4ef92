"""`--list-skills` and `--load-skill`."""

from __future__ import annotations

from skiff.base.context import Context
from skiff.commands.input import Input
from skiff.commands.primitives import mcp_server
from skiff.operations.hits import hit_line, summary
from skiff.output.reply import Blob, Reply, report
from skiff.sources.mcp.skills import ServedSkills, files


def _served(ctx: Context, given: Input) -> ServedSkills:
    connection, source = mcp_server(ctx, given)
    return ServedSkills(ctx, source, connection)


def listing(ctx: Context, given: Input) -> Reply:
    skills = _served(ctx, given).listed()
    rows = [{"name": skill.name, "description": skill.description, "uri": skill.uri} for skill in skills]
    return report(rows, "\n".join(hit_line("", skill.name, "", summary(skill.description)) for skill in skills))


def load(ctx: Context, given: Input) -> Reply:
    served = _served(ctx, given)
    skill = served.find(given.text("load-skill"))
    data, media_type = served.read(skill, path := given.text("skill-file", "SKILL.md").removeprefix("./"))
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return Reply(Blob(data, media_type))
    others = [file for file in files(skill) if file != "SKILL.md"]
    if others and path == "SKILL.md":
        ctx.note(f"--skill-file PATH reads its other files: {', '.join(others[:20])}{', …' if others[20:] else ''}")
    loaded = {"name": skill.name, "uri": skill.uri, "files": others, "path": path, "text": text}
    return report(loaded, text)
