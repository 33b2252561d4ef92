"""An offset goes with a connection's first page only."""

import graphql
import pytest

SDL = """
    type Query { orders(first: Int, offset: Int, after: String): Orders, customer(offset: Int): Customer }
    type Customer { at: Int, orders(first: Int, offset: Int, after: String): Orders }
    type Orders { nodes: [Order], pageInfo: PageInfo }
    type PageInfo { hasNextPage: Boolean, endCursor: String }
    type Order { id: Int }
"""
ROWS = [{"id": n} for n in range(30)]


def orders(info, first, offset=0, after=None):
    start = int(after or 0) + offset
    end = start + first
    return {"nodes": ROWS[start:end], "pageInfo": {"hasNextPage": end < len(ROWS), "endCursor": str(end)}}


@pytest.mark.parametrize("kind", ["Int", "Int!"])
def test_an_offset_skips_rows_once(skiff, serve, kind):
    schema = graphql.build_schema(SDL.replace("offset: Int", f"offset: {kind}"))
    root = {"orders": orders, "customer": lambda info, offset: {"at": offset, "orders": orders}}

    def respond(request):
        body = request.json
        return graphql.graphql_sync(schema, body["query"], root, variable_values=body["variables"]).formatted

    command = ("--graphql", serve(respond).url, "--paginate")
    assert skiff(*command, "orders", "--offset", "5", "--first", "7").json["nodes"] == ROWS[5:]
    inner = skiff(*command, "--fields", "at orders(first:5,offset:2){nodes{id}}", "customer", "--offset", "3").json
    assert inner["orders"]["nodes"] == ROWS[2:] and inner["at"] == 3
