import json

import graphql
import pytest

SDL = 'type Query { "Un café" coffee: Int }'
INTROSPECTED = json.dumps(graphql.introspection_from_schema(graphql.build_schema(SDL)), ensure_ascii=False)


def listing(skiff, data, status=0):
    return skiff("--graphql", "https://api.test", "--schema", skiff.write("schema", data), "--list", status=status)


@pytest.mark.parametrize("text", [SDL, INTROSPECTED], ids=["sdl", "json"])
@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32"])
def test_a_wide_schema_file_works_like_a_clean_one(skiff, text, encoding):
    assert "Un café" in listing(skiff, text.encode(encoding)).out


def test_a_schema_file_in_another_encoding_is_refused_with_the_cause(skiff):
    assert "not valid UTF-8" in listing(skiff, SDL.encode("latin-1"), status=2).err
