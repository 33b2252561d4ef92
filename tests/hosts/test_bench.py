import json
import math
import sys

from support.command import ROOT

REPORTER = {"command": sys.executable, "args": [str(ROOT / "tests" / "servers" / "reporter.py")]}


def tokens(*texts):
    return math.ceil(sum(len(text.encode()) for text in texts) / 4)


def test_each_host_is_charged_for_what_it_has_switched_on(skiff):
    marker = skiff.home / "started"
    skiff.write(".claude.json", {"mcpServers": {"rep": REPORTER, "door": {"command": "skiff", "args": ["mcp"]}}})
    skiff("bake", "import")
    skiff("sync", "--sources")
    later = {"off": REPORTER | {"disabled": True}, "new": {"command": "touch", "args": [str(marker)]}}
    skiff.write(".cursor/mcp.json", {"mcpServers": later})
    long = "Fill in forms. " * 60 + "é"
    both = skiff.add_skill("forms", long)
    (skiff.home / ".cursor/skills").symlink_to(both.parents[1])
    skiff.add_skill("shared", "Shared.", root=".agents/skills")
    skiff.add_skill("own", "Only skiff has it.", root=".config/skiff/skills")
    skiff.write(".claude/skills/manual/SKILL.md", "---\ndescription: x\ndisable-model-invocation: true\n---\nx")
    tools = [json.dumps(tool, separators=(",", ":")) for tool in skiff("@rep", "--list", "--json").json]
    forms, shared, own = f"forms: {long}\n", "shared: Shared.\n", "own: Only skiff has it.\n"

    found = skiff("bench", "--json").json
    assert found["hosts"] == [
        {"host": "claude-code", "tokens": tokens(*tools, forms), "tools": 3, "skills": 1, "unknown": []},
        {"host": "cursor", "tokens": tokens(forms, shared), "tools": 0, "skills": 2, "unknown": ["new"]},
    ]
    assert found["catalog"]["tokens"] == tokens(*tools, forms, shared, own)
    assert found["skiff"]["prompt"] == tokens(skiff("prompt").out.rstrip("\n"))
    advice = "\n".join(found["advice"])
    assert f"switch off rep in {skiff.home}/.claude.json" in advice
    assert f"move 1 skill from {skiff.home}/.claude/skills to {skiff.config}/skills" in advice
    assert "to measure new" in advice
    assert not marker.exists()


def test_no_saving_is_promised_where_there_is_none(skiff):
    skiff.add_skill("tiny", "Short.")
    skiff.write(".cursor/mcp.json", "{")
    result = skiff("bench", "--json")
    assert result.json["advice"] == []
    assert "mcp.json is not valid JSON" in result.err
