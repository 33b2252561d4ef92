import json

import pytest

from skiff.commands.query import hits_text
from skiff.operations.operation import Operation
from support.indexed import tool


def spec(*summaries, **more):
    paths = {
        f"/{n}": {"get": {"operationId": summary.lower().replace(" ", "/"), "summary": summary, **more}}
        for n, summary in enumerate(summaries)
    }
    return {"openapi": "3.0.3", "info": {"title": "Shop"}, "servers": [{"url": "http://127.0.0.1:9"}], "paths": paths}


@pytest.fixture
def shop(skiff):
    skiff.add_skill("refunds", "Refund orders kindly")
    size = {"name": "size", "in": "query", "required": True, "schema": {"type": "integer"}}
    skiff("bake", "create", "shop", "--spec", skiff.write("shop.json", spec("List orders", parameters=[size])))
    return skiff


def test_query_load_and_list(shop):
    first, second = shop("query", "list", "orders", "--json").json
    assert first.pop("score") > second.pop("score") > 0
    assert first == {
        "name": "list/orders",
        "kind": "tool",
        "description": "List orders",
        "verb": "read",
        "source": "shop",
        "signature": "(size: int)",
    }
    assert second == {"name": "refunds", "kind": "skill", "description": "Refund orders kindly"}
    lines = shop("query", "list orders").out.splitlines()
    assert lines == ["read @shop list/orders (size: int)  # List orders", "load refunds  # Refund orders kindly"]
    assert shop("load", "@shop", "list-orders").out == "read " + shop("@shop", "--describe", "list/orders").out
    assert "1 tool: list/orders" in shop("load", "@shop").out
    assert "skiff load @shop list/orders" in shop("load", "list/orders", status=2).err
    assert [(each["name"], each["kind"]) for each in shop("list", "--json").json] == [
        ("refunds", "skill"),
        ("shop", "source"),
    ]
    assert shop("list", "--kind", "skill").out == "refunds  # Refund orders kindly\n"
    assert [each["name"] for each in shop("list", "--kind", "source", "--json").json] == ["shop"]


def test_a_hit_says_whether_to_read_or_to_call(home):
    home.add_source("api", [tool("cancel", "Cancel orders"), Operation("show", "Show orders", {}, read_only=True)])
    assert sorted(hits_text(home.query("orders")).splitlines()) == [
        "call @api cancel ()  # Cancel orders",
        "read @api show ()  # Show orders",
    ]


def test_narrowing(home):
    home.add_skill("refunds", "Refund orders")
    home.add_source("one", [tool("first", "Show orders")])
    home.add_source("two", [tool("second", "Show orders")])
    assert home.find("orders", kind="skill") == ["refunds"]
    assert home.find("orders", kind="tool") == ["first", "second"]
    assert home.find("orders", source="two") == home.find("orders", source="@two") == ["second"]


def test_read_only_leaves_out_the_tools_that_may_change_something(home):
    home.add_skill("refunds", "Refund orders")
    home.add_source("api", [tool("orders", "Cancel orders"), Operation("show", "Show orders", {}, read_only=True)])
    assert sorted(home.find("orders", **{"read-only": True})) == ["refunds", "show"]


def test_only_current_catalogs_of_saved_sources_are_searched(home):
    for name in ("kept", "removed", "changed"):
        home.add_source(name, [tool(name, "Show orders")])
    home.store("unsaved", [tool("unsaved", "Show orders")])
    sources = {"kept": {"mcp": "never-run-kept"}, "changed": {"mcp": "another"}}
    home.write(".config/skiff/baked.json", json.dumps({"version": 1, "sources": sources}))
    assert home.find("orders", top=9) == ["kept"]
    assert home.notes == ["skiff: not indexed yet: @changed; run: skiff sync --sources\n"]


def test_a_changed_local_spec_is_picked_up_and_a_broken_one_left_out(shop):
    shop.write("shop.json", spec("Count parcels"))
    assert shop("query", "parcels").out.startswith("read @shop count/parcels")
    shop.write("shop.json", "{")
    result = shop("query", "refund parcels")
    assert result.out == "load refunds  # Refund orders kindly\n"
    assert "@shop is left out" in result.err


def test_nothing_is_fetched_or_started_without_being_asked(shop, serve):
    server, marker = serve(), shop.home / "started"
    shop.write("shop.json", spec("List orders", parameters=[{"$ref": f"{server.url}/parameter.json"}]))
    saved = json.loads((shop.config / "baked.json").read_text())
    saved["sources"] |= {"web": {"spec": f"{server.url}/spec.json"}, "local": {"mcp-stdio": f"touch {marker}"}}
    shop.write(".config/skiff/baked.json", saved)
    result = shop("query", "list orders")
    assert result.out.startswith("read @shop list/orders (size: int)")
    assert "using the last catalog of @shop" in result.err
    assert "not indexed yet: @web, @local" in result.err
    for command in (["list"], ["sync"], ["load", "@shop", "list/orders"], ["load", "@web"]):
        shop(*command)
    assert "sync --sources" in shop("load", "@local", "anything", status=2).err
    assert server.requests == []
    assert not marker.exists()


def test_sync_carries_on_past_a_source_that_fails(shop):
    shop("bake", "create", "broken", "--mcp-stdio", "false")
    result = shop("sync", "--sources", "--json", status=1)
    broken, working = result.json["sources"]
    assert broken["name"] == "broken"
    assert broken["error"]
    assert working == {"name": "shop", "tools": 1}
    assert "@shop: 1 tool" in result.err
    assert "could not index @broken" in result.err


def test_three_hits_fit_in_900_bytes_and_keep_what_is_required(home):
    tools = []
    for n in range(3):
        options = {f"option_{at}": {"enum": ["a, b?: {", "c"]} for at in range(20)}
        tools.append(tool(f"organisations/update-the-settings-{n}", "Update settings " * 9, key={}, **options))
        tools[-1].schema["required"] = ["key"]
    home.add_source("api", tools)
    hits = home.query("update settings")
    assert len(json.dumps(hits, separators=(",", ":"), ensure_ascii=False).encode()) < 900
    assert len(hits_text(hits).encode()) < 900
    for hit in hits:
        shown, _, more = hit["signature"].rpartition("+")
        assert shown.startswith("(key: any, ")
        assert shown.count("option_") + int(more.removesuffix(" more)")) == 20
