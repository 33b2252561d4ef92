"""Write docs/reference.md from the registry: `.venv/bin/python packaging/reference.py`."""

from pathlib import Path

from skiff.cli.help import SOURCE_LINE, label, meaning, usage
from skiff.commands.capability import SCRIPT, SESSION
from skiff.commands.registry import CAPABILITIES
from skiff.output.options import OUTPUT
from skiff.sources.options import SOURCE

PATH = Path(__file__).resolve().parents[1] / "docs" / "reference.md"
SHARED = (*SOURCE, SESSION, *OUTPUT)


def table(parameters):
    rows = [(f"`{label(each)}`", meaning(each)) for each in parameters if not each.hidden]
    lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in rows]
    return ["\n".join(["| Input | Meaning |", "|---|---|", *lines])] if rows else []


def section(capability):
    own = [each for each in capability.own if each not in SHARED and f"--{each.name}" != capability.name]
    facts = [f"{capability.summary}."]
    if SOURCE[0] in capability.parameters:
        facts.append("Takes the [source options](#source-options).")
    elif capability.saved_only:
        facts.append(f"Takes {', '.join(f'`--{each.name}`' for each in capability.parameters if each in SOURCE)}.")
    if capability.mcp:
        facts.append("Also a tool of `skiff mcp`.")
    title = "A call from a script" if capability.name == SCRIPT else f"`{capability.name}`"
    return [f"### {title}", f"    {usage(capability)}", " ".join(facts), *table(own)]


def reference():
    parts = [
        "# Command reference",
        "<!-- Generated from the registry by packaging/reference.py. -->",
        f"{SOURCE_LINE} Every command takes the [output options](#output-options) and `--help`."
        " Options work after a tool's name too, unless the tool has a parameter of that name.",
        "Exit status: 0 success, 1 failure, 2 usage, 130 interrupted.",
        "## Commands",
        *(part for capability in CAPABILITIES if not capability.hidden for part in section(capability)),
        "## Source options",
        "`bake create` and `bake update` save all but `--session`.",
        *table([*SOURCE, SESSION]),
        "## Output options",
        *table(OUTPUT),
    ]
    return "\n\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(reference(), encoding="utf-8")
