"""Matching a command line against its usage with docopt-ng.

docopt never sees a value, only a numbered placeholder, so it cannot echo a secret or mistake a value for an option.
Its answer then depends on the line's shape alone, and is remembered: importing docopt takes longer than a query.
"""

from __future__ import annotations

import marshal

from skiff.base import files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.base.parameters import Parameter

    Matched = dict[str, str | bool | list[str]]  # by the parameter's name

_MOST_SHAPES = 200
_known: dict[str, Matched] = {}


def _usage_word(parameter: Parameter) -> str:
    text = f"<{parameter.name}>" if parameter.positional else f"--{parameter.name}{parameter.value and '=<value>'}"
    text = text if parameter.required else f"[{text}]"
    return f"{text}..." if parameter.repeats else text


def _ask_docopt(usage: str, shape: list[str]) -> Matched | None:
    from docopt import DocoptExit, docopt

    try:
        return {key.strip("<->"): value for key, value in docopt(usage, shape, default_help=False).items() if value}
    except DocoptExit:
        return None


def _answer(ctx: Context, usage: str, shape: list[str]) -> Matched | None:
    key = " ".join([usage, "|", *shape])
    if answer := _known.get(key):
        return answer
    path = f"{ctx.cache_dir}/shapes"
    try:
        with open(path, "rb", buffering=0) as file:
            _known.update(marshal.loads(file.read()))
    except (OSError, ValueError, EOFError, TypeError):
        pass
    answer = _known.get(key)
    if answer is None and (answer := _ask_docopt(usage, shape)) is not None:
        if len(_known) >= _MOST_SHAPES:
            _known.clear()
        _known[key] = answer
        try:
            files.write_atomically(path, [marshal.dumps(dict(_known), 4)], durable=False)
        except OSError:  # a read-only cache only costs time
            pass
    return answer


def match(
    ctx: Context, parameters: dict[str, Parameter], options: list[tuple[str, str | None]], words: list[str]
) -> Matched | None:
    """The values by parameter name, still as text; None if the line does not fit."""
    given = {name for name, _ in options}
    needed = [each for name, each in parameters.items() if each.positional or each.required or name in given]
    values = [*words, *(value or "" for _, value in options)]
    shape = [str(at) for at in range(len(words))]
    shape += [
        f"--{name}" if value is None else f"--{name}={at}" for at, (name, value) in enumerate(options, len(words))
    ]
    answer = _answer(ctx, " ".join(["usage: skiff", *map(_usage_word, needed)]), shape) if needed or shape else {}
    if answer is None:
        return None
    return {
        name: at if at is True else [values[int(each)] for each in at] if isinstance(at, list) else values[int(at)]
        for name, at in answer.items()
    }
