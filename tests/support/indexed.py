"""Skills and catalogs in an index, driven in this process."""

import threading

from skiff.base.context import Context
from skiff.base.stores import SAVED_SOURCES
from skiff.commands.input import Input
from skiff.commands.query import query
from skiff.operations.operation import Catalog, Operation
from skiff.search import catalog_writer
from skiff.search.database import with_index
from skiff.skills.library import report
from skiff.sources.settings import Settings


class _Notes(list):
    def note(self, message):
        self.append(f"skiff: {message}\n")


def tool(name, description="", **properties):
    return Operation(name, description, {"type": "object", "properties": properties})


class Home:
    """A home folder. Each `run` is one command, with a context of its own."""

    def __init__(self, path):
        self.path = path
        self.cwd = path / "work"
        self.cwd.mkdir(parents=True, exist_ok=True)
        self.env = {"HOME": str(path), "XDG_RUNTIME_DIR": str(path)}
        self.notes = _Notes()
        self._saving = threading.Lock()  # a store takes one writer at a time

    def write(self, name, content):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def add_skill(self, name, description, body="Do it.", root=".claude/skills", front=""):
        text = f"---\nname: {name}\ndescription: {description}\n{front}---\n{body}\n"
        return self.write(f"{root}/{name}/SKILL.md", text)

    def run(self, work, *arguments, **traits):
        ctx = Context(str(self.cwd), self.env, self.notes, **traits)
        try:
            return work(ctx, *arguments)
        finally:
            ctx.resources.close()

    def in_index(self, work):
        return self.run(with_index, work)

    def store(self, key, operations, mark="", **traits):
        return self.in_index(lambda db: catalog_writer.replace(db, key, mark, Catalog(operations, **traits), ""))

    def add_source(self, name, operations):
        """Save a source, with this catalog as if it had been fetched."""
        settings = {"mcp": f"never-run-{name}"}
        self.write(".config/skiff/.keep", "")
        with self._saving:
            self.run(lambda ctx: SAVED_SOURCES.write(ctx, SAVED_SOURCES.read(ctx) | {name: settings}))
        return self.store(f"@{name}", operations, Settings(settings).fingerprint)

    def command(self, handler, values, **traits):
        """A command's JSON value."""
        return self.run(handler, Input(values), **traits).content

    def query(self, text, **options):
        return self.command(query, {"text": [text], **options})

    def find(self, text, **options):
        return [hit["name"] for hit in self.query(text, **options)]

    def report(self):
        return self.run(report)

    def names(self):
        return [skill.name for skill in self.report().offered]
