"""What a signature spends its room on."""

from skiff.operations.operation import Operation
from skiff.operations.signature import signature

TEXT = {"type": "string"}


def order(names, read_only=False, **schemas):
    schema = {"properties": {name: schemas.get(name, TEXT) for name in names.split()}}
    text = signature(Operation("t", "", schema, read_only=read_only), 600)
    return " ".join(part.partition("?")[0] for part in text[1:].split(", "))


def test_telling_parameters_come_first_and_the_rest_keep_their_order():
    assert order("milestone due_date state body ref Title") == "Title body state milestone due_date ref"


def test_an_alphabetical_order_says_nothing():
    author = {"properties": {"email": TEXT}}
    assert order("assignees author base due_date head title", author=author) == (
        "title base head due_date assignees author"
    )


def test_a_read_shows_its_filters_before_paging_and_sorting():
    assert order("per_page sortBy after creator q", read_only=True) == "q creator per_page sortBy after"
    assert order("page after", read_only=True, after=TEXT | {"format": "date-time"}) == "after page"
    assert order("limit creator") == "limit creator"


def test_what_is_deprecated_comes_last():
    assert order("title ref", title=TEXT | {"deprecated": True}) == "ref title"
