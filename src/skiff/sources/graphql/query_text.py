"""The document that a call sends. Arguments only ever travel as variables."""

from __future__ import annotations

from skiff.base.errors import UsageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from skiff.sources.connection import Call


def outline_key(type_name: str) -> str:
    """Where a type's fields and arguments are among the catalog's definitions; no GraphQL name has a space."""
    return f"outline {type_name}"


class Plan:
    """A document, and under `--paginate` how to ask it for the next page."""

    def __init__(self, document: str, cursor: str = "", path: Iterable[str] = ()) -> None:
        self.document = document
        self.cursor = cursor  # the variable that takes the cursor; empty if there is nothing to follow
        self.path = list(path)  # the keys from the field's value to the connection


def write(invoke: dict[str, Any], arguments: Iterable[str], selection: str, declaration: str = "") -> str:
    """`declaration` is one more variable, for the selection to use."""
    declared = ", ".join(filter(None, [*(f"${name}: {invoke['variables'][name]}" for name in arguments), declaration]))
    passed = ", ".join(f"{name}: ${name}" for name in arguments)
    field = f"{invoke['field']}{passed and f'({passed})'} {selection}".rstrip()
    return f"{invoke['kind']}{declared and f'({declared})'} {{ {field} }}"


def root_plan(call: Call, selection: str, paginate: bool) -> Plan:
    """The plan that pages the field itself, if that is asked for and it is a connection."""
    invoke = call.operation.invoke
    if not (paginate and invoke["pages"]):
        return Plan(write(invoke, call.arguments, selection))
    if call.arguments.get("last") is not None:
        raise UsageError("--paginate goes forwards", "give --first instead of --last")
    return Plan(write(invoke, call.arguments | {"after": None}, selection), "after")


def plan(call: Call, paginate: bool) -> Plan:
    operation = call.operation
    if call.fields is not None:
        from skiff.sources.graphql.fields import plan_with_fields

        return plan_with_fields(call, paginate)
    if operation.invoke["selection"] is None:
        result = operation.facts["returnType"].strip("[]!")
        message = f"nothing was sent: skiff cannot tell which fields of {result} are results, and which mutations"
        raise UsageError(message, f"choose with --fields; --describe {result} lists them")
    return root_plan(call, operation.invoke["selection"], paginate)
