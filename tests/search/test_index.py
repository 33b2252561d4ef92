import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from skiff.search import stored_catalogs
from skiff.search.database import DEFINITION, FILENAME
from support.indexed import Home, tool


def index_file(home):
    return home.path / ".cache" / "skiff" / FILENAME


def test_the_index_is_private(home):
    home.find("anything")
    assert [path.stat().st_mode & 0o777 for path in (index_file(home), index_file(home).parent)] == [0o600, 0o700]


def test_a_catalog_comes_back_as_it_went_in(home):
    odd = "a\0b\ud800"
    first = tool(odd, odd, size={"$ref": f"#/$defs/{odd}"})
    held = home.store("@x", [first, tool("getItem"), tool("get_item")], definitions={odd: {"type": "integer"}})

    def check(db):
        assert stored_catalogs.names(db, held) == [odd, "getItem", "get_item"]
        assert stored_catalogs.entries(db, held)[0].signature == "(size?: int)"
        [found] = stored_catalogs.spelled(db, held, odd)
        assert found.description == odd
        assert found.schema == first.schema
        assert found.definition(odd) == {"type": "integer"}
        assert [op.name for op in stored_catalogs.spelled(db, held, "get-item")] == ["getItem", "get_item"]

    home.in_index(check)


def test_a_signature_gives_up_its_optional_parameters_from_the_end(home):
    move = tool("move", key={}, **{"new  name": {"enum": ["a, b?: {"]}}, to={"type": "array", "prefixItems": [{}, {}]})
    move.schema["required"] = ["key"]
    held = home.store("@x", [move, tool("stop", now={}), tool("wait")])
    entries = home.in_index(lambda db: stored_catalogs.entries(db, held))
    assert [list(entry.shorter_signatures()) for entry in entries] == [
        ['(key: any, new name?: "a, b?: {", +1 more)', "(key: any, +2 more)"],
        ["(+1 more)"],
        [],
    ]


def test_a_refetched_catalog_leaves_nothing_behind(home):
    home.add_source("api", [tool("old_one", "Polish brass"), tool("old_two", "Polish brass")])
    home.add_source("api", [tool("fresh", "Polish silver")])
    assert home.find("brass") == []
    assert home.find("polish") == ["fresh"]


def test_only_unsaved_catalogs_expire(home):
    for key in ("@saved", "old"):
        held = home.store(key, [tool("one")])
        home.in_index(lambda db, held=held: stored_catalogs.touch(db, held, fetched=0, retry=0))
    home.store("new", [tool("one")])
    assert [
        key for key in ("@saved", "old", "new") if home.in_index(lambda db, key=key: stored_catalogs.find(db, key, ""))
    ] == [
        "@saved",
        "new",
    ]


def run_sql(sql):
    def damage(path):
        connection = sqlite3.connect(path)
        connection.executescript(sql)
        connection.close()

    return damage


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b"not a database" * 500),
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        lambda path: path.write_bytes(path.read_bytes()[:8192].ljust(path.stat().st_size, b"\xff")),
        lambda path: shutil.rmtree(path.parent),
        lambda path: (path.unlink(), path.mkdir()),
        lambda path: (shutil.rmtree(path.parent), path.parent.write_text("a file")),
        run_sql("DROP TABLE items"),
        run_sql("DELETE FROM items"),
        run_sql("UPDATE items SET outline = x'00'"),
        run_sql("UPDATE views SET summary = NULL"),
    ],
)
def test_damage_heals(skiff, damage):
    skiff.add_skill("brass", "Polish brass")
    skiff("sync")
    damage(skiff.cache / FILENAME)
    result = skiff("query", "polish", "--json")
    assert [hit["name"] for hit in result.json] == ["brass"]
    assert result.err == ""


def test_damage_met_while_following_a_definition_heals(skiff):
    body = {"content": {"application/json": {"schema": {"properties": {"node": {"$ref": "#/components/schemas/N"}}}}}}
    node = {"properties": {"label": {"type": "string"}, "next": {"$ref": "#/components/schemas/N"}}}
    paths = {"/n": {"post": {"operationId": "add", "requestBody": body}}}
    spec = skiff.write("api.json", {"openapi": "3.0.0", "paths": paths, "components": {"schemas": {"N": node}}})
    skiff("bake", "create", "api", "--spec", spec, "--base-url", "http://127.0.0.1:9")
    whole = skiff("load", "@api", "add", "--json").json
    assert whole["inputSchema"]["$defs"]
    run_sql(f"UPDATE parts SET value = x'00' WHERE kind = {DEFINITION}")(skiff.cache / FILENAME)
    assert skiff("load", "@api", "add", "--json").json == whole


def test_the_cache_may_vanish_under_a_long_lived_process(home):
    home.add_skill("brass", "Polish brass")
    assert home.find("polish") == ["brass"]
    shutil.rmtree(index_file(home).parent)
    home.add_skill("silver", "Polish silver")
    assert home.find("polish") == ["brass", "silver"]
    assert index_file(home).exists()


# Root may write anywhere, so the child gives that up once it has imported all that it needs.
UNPRIVILEGED = """
import json, os, pathlib, sys
import skiff.search.recovery, skiff.sources.indexed, skiff.search.catalog_writer, skiff.search.spelling
import skiff.skills.scanning, skiff.sessions.wire, encodings.utf_8_sig, _blake2
from support.indexed import Home, tool
from skiff.hosts import known, rules
home = Home(pathlib.Path(sys.argv[1]))
for host in known.HOSTS:
    home.run(rules.rules_of, host)
if os.getuid() == 0:
    os.setuid(65534)
home.env["XDG_RUNTIME_DIR"] = sys.argv[2]
home.add_source("api", [tool("buff", "Polish floors")])
home.add_skill("brass", "Polish brass")
home.find("polish")
cache = home.path / ".cache" / "skiff"
for path in [*cache.iterdir(), cache]:
    path.chmod(0o500)
before = [path.read_bytes() for path in cache.iterdir()]
home.add_skill("silver", "Polish silver")
found = [sorted(home.find("polish")) for _ in range(2)]
print(json.dumps([found, before == [path.read_bytes() for path in cache.iterdir()]]))
cache.chmod(0o700)
"""


@pytest.mark.parametrize("runtime_is_usable", [True, False])
def test_a_read_only_cache_is_worked_around(runtime_is_usable):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        user = os.getuid() or 65534
        os.chown(folder, user, -1)
        os.chown(Home(Path(folder)).cwd, user, -1)
        if not runtime_is_usable:
            Path(folder, f"skiff-{user}").write_text("in the way")
        env = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
        done = subprocess.run([sys.executable, "-c", UNPRIVILEGED, folder, folder], env=env, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        found, is_untouched = json.loads(done.stdout)
        assert found == [["brass", "buff", "silver"]] * 2
        assert is_untouched
        assert len(list(Path(folder).glob("skiff-*/*/*.db"))) == runtime_is_usable


def test_first_commands_at_once_all_see_every_skill(skiff):
    for n in range(60):
        skiff.add_skill(f"metal-{n}", "Polish metal")
    children = [skiff.start("query", "polish", "--top", "100", "--json") for _ in range(8)]
    results = [child.communicate() for child in children]
    assert [err for _, err in results] == [b""] * 8
    assert [len(json.loads(out)) for out, _ in results] == [60] * 8


def test_threads_never_see_half_a_catalog(home):
    tools = [tool(f"polish_{n}", "Polish metal") for n in range(30)]
    home.add_source("api", tools)

    def step(n):
        if n % 4 == 0:
            home.add_source("api", tools) if n % 8 else home.add_skill(f"skill-{n}", "Something else")
        return len(home.find("polish", top=100))

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(step, range(80))) == {30}
