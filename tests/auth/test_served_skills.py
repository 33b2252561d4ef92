"""`--list-skills` and `--load-skill`."""

import base64
import hashlib

import pytest

ROOT = "skill://team/pdf/"
FILES = {"SKILL.md": b"---\nname: pdf\ndescription: Fill forms\n---\nSee logo.png\n", "logo.png": b"\x89PNG\xff"}
ENTRY = {
    "uri": f"{ROOT}SKILL.md",
    "frontmatter": {"name": "pdf", "description": "Fill forms"},
    "resources": [
        {"uri": ROOT + path, "size": len(data), "digest": f"sha256:{hashlib.sha256(data).hexdigest()}"}
        for path, data in FILES.items()
    ],
}


@pytest.fixture
def server(serve, save):
    def respond(request):
        method, params = request.json["method"], request.json["params"]
        if method == "server/discover":
            extensions = {"io.modelcontextprotocol/skills": {}}
            result = {"supportedVersions": ["2026-07-28"], "capabilities": {"resources": {}, "extensions": extensions}}
        elif method == "skills/list":
            result = {"skills": [ENTRY]} if "cursor" in params else {"skills": [{"uri": 1}], "nextCursor": "2"}
        else:
            data = server.files[params["uri"].removeprefix(ROOT)]
            result = {"contents": [{"uri": params["uri"], "blob": base64.b64encode(data).decode()}]}
        common = {"resultType": "complete", "ttlMs": 0, "cacheScope": "public"}
        return {"jsonrpc": "2.0", "id": request.json["id"], "result": result | common}

    server = serve(respond)
    server.files = dict(FILES)
    save(mcp=server.url)
    return server


def test_files_are_read_when_asked_for_and_checked(skiff, server):
    skiff.use_sessions()
    assert skiff("@it", "--list-skills").out == "pdf  # Fill forms\n"
    assert "did you mean" in skiff("@it", "--load-skill", "pdfs", status=2).err.lower()
    assert "has no file" in skiff("@it", "--load-skill", "pdf", "--skill-file", "../other", status=2).err
    assert "resources/read" not in [request.json["method"] for request in server.requests]

    loaded = skiff("@it", "--load-skill", "pdf")
    assert loaded.bytes == FILES["SKILL.md"]
    assert "logo.png" in loaded.err
    assert skiff("@it", "--raw", "--load-skill", ENTRY["uri"], "--skill-file", "logo.png").bytes == FILES["logo.png"]

    server.files["SKILL.md"] = FILES["SKILL.md"].replace(b"See", b"Run")
    refused = skiff("@it", "--load-skill", "pdf", status=1)
    assert "digest" in refused.err
    assert refused.out == ""
