import json

import pytest

from skiff.base.context import Context
from skiff.base.errors import UnfitError, UsageError
from skiff.output import narrowing
from skiff.output.options import OutputOptions
from skiff.output.reply import Text
from skiff.output.slips import has_quoted_string, slip_in
from skiff.output.unwrapping import unwrapped
from support.callers import Buffers

ISSUES = [
    {
        "number": 300 + at,
        "state": "open" if at < 20 else "closed",
        "user": {"id": at, "login": "apple" if at < 4 else "pear"},
        "labels": [{"id": 1, "name": "bug"}] if at < 7 else [],
        "assignee": {"login": "pear"} if at < 5 else None,
    }
    for at in range(30)
]
RUN = {"s": "run"}


def narrowed(value, **options):
    ctx = Context("/", {}, Buffers())
    result = narrowing.narrowed(ctx, Text(json.dumps(value)), OutputOptions(options), lambda: "load r:1")
    return result, ctx.caller.err.decode()


@pytest.mark.parametrize("around", ["{}", "length({})", "{}|length(@)"])
@pytest.mark.parametrize(
    ("written", "mended", "count"),
    [
        ("[?labels[].name=='bug']", "[?contains(labels[].name,'bug')]", 7),
        ("[?labels[].name!='bug']", "[?!contains(labels[].name,'bug')]", 23),
        ("[?labels.name=='bug']", "[?contains(labels[].name,'bug')]", 7),
        ("[?labels=='bug']", "[?contains(labels[].name,'bug')]", 7),
        ("[?contains(labels,'bug')]", "[?contains(labels[].name,'bug')]", 7),
        ("[?!asignee]", "[?!assignee]", 25),
        ("[?stat!='closed']", "[?state!='closed']", 20),
        ("[?number=='300']", "[?number==`300`]", 1),
        ("[?user=='apple']", "[?user.login=='apple']", 4),
        ("[?'apple'==user]", "[?'apple'==user.login]", 4),
        ("[?user=='apple' && number!='300']", "[?user.login=='apple' && number!=`300`]", 3),
    ],
)
def test_a_wrong_count_is_noted_and_mended(around, written, mended, count):
    assert f"; try {around.format(mended)}; " in narrowed(ISSUES, select=around.format(written))[1]
    assert narrowed(ISSUES, select=f"length({mended})") == (count, "")


def test_the_advice_allows_for_a_null_list():
    note = narrowed([*ISSUES, {"labels": None}], select="[?labels[].name=='bug']")[1]
    assert "try [?contains(labels[].name || `[]`,'bug')]" in note


@pytest.mark.parametrize("expression", ["[?labels.name=='x']", "length([?number=='9'])", '[?state=="merged"]'])
def test_what_finds_nothing_is_not_suggested(expression):
    note = narrowed(ISSUES, select=expression)[1]
    assert note
    assert "try" not in note


def test_a_sound_filter_with_no_match_gets_a_short_note():
    assert narrowed(ISSUES, select="[?state=='x']") == ([], "skiff: --select: 0 of 30 match; whole result: load r:1\n")


def test_sides_that_sometimes_share_a_type_get_no_note():
    assert narrowed([{"a": 1}, {"a": "1"}, {}], select="length([?a=='1'])") == (1, "")


@pytest.mark.parametrize(
    ("value", "way"),
    [
        ({"ok": True, "data": ISSUES}, "data"),
        ({"totalCount": 30, "nodes": ISSUES, "pageInfo": {"end": "c"}}, "nodes"),
        ({"data": {"issues": ISSUES}}, "data.issues"),
    ],
)
def test_counting_a_wrappers_keys(value, way):
    assert f"that counts keys; try length({way});" in narrowed(value, select="length(@)")[1]
    assert narrowed(value, select=f"length({way})") == (30, "")
    assert narrowed(value, select="length(keys(@))") == (len(value), "")


def test_a_things_keys_are_counted_with_no_note():
    assert narrowed(ISSUES[0], select="length(@)") == (5, "")


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ({"select": "count_by(@,user.login)"}, "try count_by(@,&user.login)"),
        ({"select": "[?number>'320']"}, "try [?number>`320`]"),
        ({"select": "[?state=open]"}, "try [?state=='open']"),
        ({"select": ".[] | select(.a==.b)"}, "try [?a==b]"),
        ({"fields": "login"}, "did you mean user.login?"),
    ],
)
def test_hints(options, hint):
    with pytest.raises((UsageError, UnfitError)) as failed:
        narrowed(ISSUES, **options)
    assert failed.value.hint == hint


def test_a_nested_field_is_suggested():
    assert (
        "did you mean commit.message?" in narrowed([{"sha": "a", "commit": {"message": "m"}}], fields="sha message")[1]
    )


def test_a_record_that_looks_like_a_text_block_keeps_its_fields():
    block = {"type": "text", "text": '{"a":1}'}
    assert narrowed([block | {"id": 7, "author": "bob"}], fields="id author") == ([{"id": 7, "author": "bob"}], "")
    assert unwrapped([block | {"annotations": {}, "_meta": {}}]) == [{"a": 1}]


@pytest.mark.parametrize(
    ("expression", "value", "words", "is_quoted"),
    [
        ('s != "run"', RUN, "try s != 'run'", True),
        ('s == "done"', {"result": json.dumps(RUN)}, "try s == 'done'", True),
        ('s == "done"', RUN | {"counts": {"done": 1}}, "try s == 'done'", True),
        ('[?s=="done"]', [RUN], "try [?s=='done']", True),
        ("s == done", RUN, "try s == 'done'", False),
        ("status != 'run'", RUN, "no field status", False),
        ("n == '5'", {"n": 1}, "try n == `5`", False),
        ("[].{n:numbr}", ISSUES, "try [].{n:number}", False),
    ],
)
def test_slip_in(expression, value, words, is_quoted):
    assert words in slip_in(expression, value)
    assert has_quoted_string(expression, value) == is_quoted


@pytest.mark.parametrize(
    ("expression", "value"),
    [("s == 'done'", RUN), ('"s" == \'"x"\'', RUN), ("[?state=='x']", ISSUES), ("a", []), ("s=='x'", {"s": None})],
)
def test_no_slip(expression, value):
    assert slip_in(expression, value) == ""
    assert not has_quoted_string(expression, value)
