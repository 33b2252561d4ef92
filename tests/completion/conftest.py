import tempfile

import pytest

from support.command import Skiff

ODD = 'odd $(touch pwned) `touch pwned` it\'s "x" a\\b *!'


def query(name, schema, description=""):
    return {"name": name, "in": "query", "schema": schema, "description": description}


def spec():
    label = {"type": "object", "properties": {"color": {"enum": ["red", "green"]}}}
    body = {"content": {"application/json": {"schema": {"type": "object", "properties": {"label": label}}}}}
    upload = {"type": "object", "properties": {"photo": {"type": "string", "format": "binary"}}}
    parameters = [
        query("state", {"enum": ["open", "in review", "scope:all", ODD, "two\nlines"]}, "Which issues. Any."),
        query("per_page", {"type": "integer"}),
        query("tags", {"type": "array", "items": {"enum": ["bug", "docs"]}}),
        query("draft", {"type": "boolean"}),
    ]
    operations = {
        "get": {"operationId": "issues/list", "summary": "List issues: $(touch pwned)", "parameters": parameters},
        "post": {"operationId": "issues/create", "summary": "Create an issue", "requestBody": body},
        "put": {"operationId": "upload_photo", "requestBody": {"content": {"multipart/form-data": {"schema": upload}}}},
    }
    return {"openapi": "3.0.3", "servers": [{"url": "https://api.example.com"}], "paths": {"/issues": operations}}


@pytest.fixture(scope="package")
def stocked(tmp_path_factory):
    """The command, with a skill, an indexed source and one that is not."""
    with tempfile.TemporaryDirectory(dir="/tmp") as runtime:
        skiff = Skiff(tmp_path_factory.mktemp("home"), runtime)
        skiff.odd = ODD
        skiff.add_skill("pdf-forms", "Fill in PDF forms.")
        skiff.write(".claude/skills/hidden/SKILL.md", "---\ndescription: x\ndisable-model-invocation: true\n---\nx")
        skiff("bake", "create", "tracker", "--spec", skiff.write("work/my spec.json", spec()))
        skiff.write(".cursor/mcp.json", {"mcpServers": {"lazy": {"command": "touch", "args": ["pwned"]}}})
        skiff("bake", "import")
        yield skiff
        assert not (skiff.cwd / "pwned").exists()
