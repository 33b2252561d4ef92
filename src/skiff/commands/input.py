"""What a command is given, whichever surface it came through."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.base.parameters import Values
from skiff.output.options import OutputOptions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.parameters import Parameter, Value

# Two values belong to no parameter.
SAVED = "saved"  # the name in `@NAME`
FLAGS = "flags"  # the words after a tool's name, which only its schema can make sense of
_LARGEST = 2**31


class Input(Values):
    @property
    def output(self) -> OutputOptions:
        return OutputOptions.among(self)

    @property
    def saved(self) -> str:
        return self.text(SAVED)


def value_of(parameter: Parameter, text: str) -> Value:
    """What a parameter's text stands for."""
    label = parameter.value if parameter.positional else f"--{parameter.name}"
    if parameter.choices and text not in parameter.choices:
        raise UsageError(f"{label} takes {', '.join(parameter.choices)}, not '{text[:60]}'")
    if parameter.type in ("string", "object", "items"):
        return text
    digits = text if parameter.type == "integer" else text.replace(".", "", 1)
    if digits.isascii() and digits.isdigit():
        number = min(float(text), _LARGEST)
        if number > 0 or parameter.type == "age":
            return int(number) if number == int(number) else number
    wanted = "a whole number from 1" if parameter.type == "integer" else "a positive number of seconds"
    raise UsageError(f"{label} takes {wanted}, not '{text[:60]}'")
