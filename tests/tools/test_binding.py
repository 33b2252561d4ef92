import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from skiff.base import jsonio
from skiff.base.errors import SkiffError, UsageError
from skiff.commands.registry import OPTIONS
from skiff.operations import description, names
from skiff.operations.binding import Flags
from skiff.operations.operation import Operation
from skiff.operations.signature import signature

STRING, INTEGER, NUMBER, BOOLEAN = ({"type": kind} for kind in ("string", "integer", "number", "boolean"))


def array(items):
    return {"type": "array", "items": items}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


TOOL = Operation(
    "t",
    "",
    record(
        text=STRING,
        n=INTEGER | {"minimum": -5, "maximum": 10**19},
        x=NUMBER,
        dryRun=BOOLEAN | {"default": True},
        tags=array(STRING),
        ids=array(INTEGER),
        state={"enum": ["open", "closed"]},
        level={"enum": [1, 2]},
        either={"type": ["string", "integer"]},
        limit={"anyOf": [INTEGER, {"const": "all"}, {"type": "null"}]},
        input=record(["title"], title=STRING, owner={"$ref": "#/$defs/Person"}),
        labels={"type": "object", "additionalProperties": INTEGER},
        anything={},
        notes={"anyOf": [{"type": "null"}, {"type": "object", "additionalProperties": STRING}]},
        hosts={"type": "object", "additionalProperties": record(port=INTEGER)},
        word={"anyOf": [STRING | {"minLength": 3}, INTEGER]},
        zod={"anyOf": [{"not": {}}, INTEGER]},
        pair={"type": "array", "prefixItems": [STRING, INTEGER]},
        counts={"type": "object", "patternProperties": {"^n": INTEGER}, "additionalProperties": False},
        code={"oneOf": [{"const": number} for number in range(250)]},
        user_id=STRING,
        userId=INTEGER,
        no_cache=BOOLEAN,
        **{"a.b": STRING},
    )
    | {"$defs": {"Person": record(age=INTEGER, boss={"$ref": "#/$defs/Person"})}},
)


def bind(*words, base=None, tool=TOOL):
    return Flags(tool, list(words), OPTIONS).arguments({} if base is None else base)


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        *(
            (["--text", text], {"text": text})
            for text in ("007", "true", "1.50", "-x", "@me", "null", "", "[1]", "--odd")
        ),
        (["--text=--n"], {"text": "--n"}),
        (["--n", "-5"], {"n": -5}),
        (["--n", "1234567890123456789"], {"n": 1234567890123456789}),
        (["--x", "5"], {"x": 5}),
        (["--x", "1.5e3"], {"x": 1500.0}),
        (["--dry-run"], {"dryRun": True}),
        (["--dryRun", "False", "--n=1"], {"dryRun": False, "n": 1}),
        (["--no-dry-run"], {"dryRun": False}),
        (["--no-cache"], {"no_cache": True}),
        (["--tags", "a,b"], {"tags": ["a,b"]}),
        (["--tags", "1", "--tags", '["2", "3"]', "--tags", "[WIP] x"], {"tags": ["1", "2", "3", "[WIP] x"]}),
        (["--pair", "1", "--pair", "1", "--counts.n1", "1"], {"pair": ["1", 1], "counts": {"n1": 1}}),
        (["--code", "249"], {"code": 249}),
        (["--tags", "[]"], {"tags": []}),
        (["--ids", "1", "--ids", "2"], {"ids": [1, 2]}),
        (["--level", "2", "--state", "open"], {"level": 2, "state": "open"}),
        (["--either", "007"], {"either": "007"}),
        (["--limit", "3"], {"limit": 3}),
        (["--limit", "all"], {"limit": "all"}),
        (["--limit", "null"], {"limit": None}),
        (
            ["--input.title", "5", "--input.owner.boss.age", "5"],
            {"input": {"title": "5", "owner": {"boss": {"age": 5}}}},
        ),
        (["--input.title", "b", "--input", '{"title": "a", "owner": {}}'], {"input": {"title": "b", "owner": {}}}),
        (["--labels.k8s.io", "1"], {"labels": {"k8s.io": 1}}),
        (["--anything", '{"a": 1}'], {"anything": {"a": 1}}),
        (["--anything.a.b", "1", "--anything.a.c", "[2]"], {"anything": {"a": {"b": "1", "c": [2]}}}),
        (["--notes.app.kubernetes.io/name", "x"], {"notes": {"app.kubernetes.io/name": "x"}}),
        (["--hosts.example.com.port", "80"], {"hosts": {"example.com": {"port": 80}}}),
        (["--word", "12", "--zod", "1", "--n", "1e3"], {"word": 12, "zod": 1, "n": 1000}),
        (["--word", "123"], {"word": "123"}),
        (["--anything", "5"], {"anything": "5"}),
        (["--user_id", "1", "--userId", "1"], {"user_id": "1", "userId": 1}),
        (["--a.b", "c"], {"a.b": "c"}),
        ([], {}),
    ],
)
def test_values_convert_by_schema(words, arguments):
    assert json.dumps(bind(*words), sort_keys=True) == json.dumps(arguments, sort_keys=True)


@pytest.mark.parametrize(
    ("words", "base", "said"),
    [
        (["--dry_run"], {}, "did you mean --dryRun?"),
        ([], {"dry_run": True}, "did you mean dryRun?"),
        ([], {"input": {"title": "t", "onwer": {}}}, "did you mean input.owner?"),
        (["--input.titel", "t"], {}, "did you mean --input.title"),
        (["--user-id", "1"], {}, "could mean user_id or userId"),
        (["--n", "1_0"], {}, "--n must be int"),
        (["--n", "-6"], {}, "n must be at least -5"),
        (["--x", "NaN"], {}, "--x must be num"),
        (["--x", "1e999"], {}, "--x must be num"),
        (["--state", "Open"], {}, 'must be "open"|"closed"'),
        (["--dry-run", "maybe"], {}, "must be bool"),
        (["--tags", '["a",'], {}, "--tags is not valid JSON"),
        (["--tags", "[bug,docs]"], {}, "--tags is not valid JSON"),
        (["--text", "--no-dry-run"], {}, "needs a value"),
        (["--text", "caf\udce9"], {}, "not valid UTF-8"),
        ([], {"x": float("inf")}, "too large"),
        ([], {"x": jsonio.loads("1e999", exact=True)}, "too large"),
        ([], {"n": jsonio.loads("1234567890123456789.5", exact=True)}, "n must be int"),
        (["--anything.a..b", "1"], {}, "unknown argument --anything.a..b"),
        (["--anything.a", "1", "--anything.a.b", "2"], {}, "--anything.a is not an object"),
        (["--word", "x"], {}, "word must have at least 3 characters, not 1"),
        ([], {"counts": {"x": 1}}, "unknown argument counts.x"),
        (["--input", "{title: 1}"], {}, "--input is not valid JSON"),
        (["--input", "{}"], {}, "missing input.title"),
        (["--text", "a", "--text", "b"], {}, "given twice"),
        (["--text"], {}, "needs a value"),
        (["--text", "--n", "1"], {}, "needs a value"),
        (["stray"], {}, "unexpected 'stray'"),
        ([], {"n": "5"}, 'n must be int, not "5"'),
        ([], {"n": True}, "n must be int, not true"),
        ([], {"ids": [1, "x"]}, "ids[1] must be int"),
        ([], {"input": {"title": None}}, "input.title must be str, not null"),
        ([], [], "one JSON object"),
    ],
)
def test_wrong_arguments_are_refused(words, base, said):
    with pytest.raises(UsageError) as refused:
        bind(*words, base=base)
    assert said in refused.value.message


def test_json_carries_nulls_and_extras_and_flags_win():
    assert bind("--n", "2", base={"n": 1, "text": None, "colour": "red"}) == {"n": 2, "text": None, "colour": "red"}
    closed = Operation("t", "", record(n=INTEGER) | {"additionalProperties": False})
    with pytest.raises(UsageError, match="unknown argument colour"):
        bind(base={"colour": "red"}, tool=closed)


def test_alternatives_each_keep_their_own_requirements():
    tool = Operation(
        "t", "", {"allOf": [record(["id"], id=INTEGER)], "oneOf": [record(["a"], a=STRING), record(["b"], b=INTEGER)]}
    )
    assert signature(tool) == "(id: int, a?: str, b?: int)"
    assert bind("--id", "1", "--b", "2", tool=tool) == {"id": 1, "b": 2}
    with pytest.raises(UsageError, match="missing a"):
        bind("--id", "1", tool=tool)


def test_a_recursive_union_is_checked_once_at_each_level():
    shapes = [record(left={"$ref": "#/$defs/e"}, tag=record(op={"const": op})) for op in "abcdef"]
    tool = Operation("t", "", record(e={"$ref": "#/$defs/e"}) | {"$defs": {"e": {"anyOf": [*shapes, NUMBER]}}})
    value = 1
    for _ in range(30):
        value = {"left": value, "tag": {"op": "f"}}
    assert bind(base={"e": value}, tool=tool) == {"e": value}


def test_signatures_show_nesting_required_marks_and_enums():
    edits = array(record(["oldText", "newText"], oldText=STRING, newText=STRING))
    tool = Operation(
        "t", "", record(["edits"], mode={"enum": ["a", "b"]}, edits=edits, ids=array({"type": ["string", "integer"]}))
    )
    assert signature(tool) == '(edits: {oldText: str, newText: str}[], mode?: "a"|"b", ids?: (str|int)[])'


def test_a_long_description_is_shortened_but_keeps_every_parameter():
    tool = Operation(
        "t", "Long. " * 500, record(**{f"p{n}": STRING | {"description": "Words. " * 50} for n in range(12)})
    )
    short = description.as_text(tool, "")
    assert len(short.encode()) <= 1500
    assert all(f"p{n}?: str" in short for n in range(12))
    assert description.as_text(tool, "", full=True).count("Words.") == 600


@pytest.mark.parametrize(
    ("name", "kebab"),
    [
        ("read_text_file", "read-text-file"),
        ("issues/create", "issues-create"),
        ("getHTTPStatus2", "get-http-status2"),
        ("ID", "id"),
    ],
)
def test_kebab_case(name, kebab):
    assert names.kebab(name) == kebab


KEYS = st.sampled_from(["a", "b", "aB", "a_b", "a.b", "help"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
KINDS = st.sampled_from(["string", "integer", "number", "boolean", "array", "object", "null", "odd"])
ODD_KEYWORDS = st.sampled_from(
    ["type", "properties", "required", "items", "enum", "allOf", "$ref", "minimum", "default"]
)
SCHEMAS = st.recursive(
    st.booleans()
    | st.dictionaries(ODD_KEYWORDS, VALUES, max_size=2)
    | st.fixed_dictionaries({"type": KINDS | st.lists(KINDS, max_size=3)})
    | st.fixed_dictionaries({"$ref": st.sampled_from(["#", "#/properties/a", "#/$defs/none", "http://elsewhere/x"])}),
    lambda inner: st.fixed_dictionaries(
        {},
        optional={
            "properties": st.dictionaries(KEYS, inner, max_size=3),
            "required": st.lists(KEYS, max_size=2),
            "items": inner,
            "additionalProperties": inner,
            **dict.fromkeys(["anyOf", "allOf"], st.lists(inner, max_size=2)),
        },
    ),
    max_leaves=8,
)


@given(
    st.dictionaries(KEYS, SCHEMAS, max_size=4),
    st.lists(KEYS.map("--{}".format) | VALUES.map(json.dumps) | st.text(max_size=4), max_size=4),
    VALUES,
)
def test_any_schema_and_any_words_give_arguments_or_a_clear_error(properties, words, base):
    tool = Operation("t", "", {"type": "object", "properties": properties})
    assert signature(tool).startswith("(")
    assert description.as_text(tool, "").startswith("t")
    try:
        assert isinstance(bind(*words, base=base if isinstance(base, dict) else {}, tool=tool), dict)
    except SkiffError as error:
        assert error.message


@given(st.text(), st.integers(-5, 10**19), st.lists(st.integers(), min_size=1, max_size=4))
def test_what_is_typed_is_what_is_sent(text, number, ids):
    words = [f"--text={text}", "--n", str(number), *(word for each in ids for word in ("--ids", str(each)))]
    assert bind(*words) == {"text": text, "n": number, "ids": ids}
