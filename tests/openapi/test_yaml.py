import json

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from skiff.base import yamlio
from skiff.base.errors import LimitError


def load(text):
    return yamlio.load(text, "the file")


@pytest.mark.parametrize(
    "word", ["on", "no", "Y", "2024-01-31", "12:30", "1_000", "007", "=", ".inf", "1e999", "1.2.3"]
)
def test_what_json_has_no_value_for_stays_text(word):
    assert load(f"a: {word}") == {"a": word}


def test_scalars():
    text = "[~, null, true, False, -3, 0x1F, 1e3, .5, 9007199254740993, '1', !!str 2, !!int '3', !custom 4]"
    assert (
        json.dumps(load(text)) == '[null, null, true, false, -3, 31, 1000.0, 0.5, 9007199254740993, "1", "2", 3, "4"]'
    )


def test_keys_are_the_text_as_written():
    assert list(load("200: a\n1.10: b\ntrue: c\nnull: d\non: e")) == ["200", "1.10", "true", "null", "on"]


def test_own_keys_win_over_merged_ones_and_earlier_merges_over_later():
    found = load("a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2, w: 2}\nc: {x: 0, <<: [*a, *b], w: 0, '<<': 5}")
    assert found["c"] == {"x": 0, "y": 1, "z": 2, "w": 0, "<<": 5}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_as_editors_save_it(encoding):
    assert load("---\r\n# note\r\na: |\r\n  é\r\n---\r\n".encode(encoding)) == {"a": "é\n"}


@pytest.mark.parametrize("text", ["a: [", "a: *b", "a: &a [*a]", "{[a]: b}", "<<: 1", "a\n---\nb", "a: \0", b"a: \xff"])
def test_invalid(text):
    with pytest.raises(ValueError, match=r"line|byte|document"):
        load(text)


def test_nesting_limit():
    assert load("[" * 200 + "]" * 200)
    stacked = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200))
    for text in ("[" * 201 + "]" * 201, "[" * 1_000_000, "- " * 100_000, stacked):
        with pytest.raises(LimitError, match="200 levels"):
            load(text)


def test_alias_bomb():
    bomb = "a0: &a0 []\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12))
    with pytest.raises(LimitError, match=r"aliases.*128 MB"):
        load(bomb)


_TEXT = st.text(st.characters(codec="utf-8"))
_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | _TEXT,
    lambda inner: st.lists(inner) | st.dictionaries(_TEXT, inner),
    max_leaves=8,
)


@given(_VALUES)
def test_reads_back_what_pyyaml_wrote(value):
    assert load(yaml.safe_dump(value, default_style='"')) == value


@given(st.text("ab1 \n:-[]{},&*<!?|>'\"#%.", max_size=30))
def test_any_text_gives_json_or_a_value_error(text):
    try:
        value = load(text)
    except ValueError:
        return
    assert json.loads(json.dumps(value, allow_nan=False)) == value
