"""From a command line to a capability and its input."""

from __future__ import annotations

from skiff.base.errors import UsageError
from skiff.cli import grammar
from skiff.commands.registry import BY_NAME, all_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.commands.parameters import Parameter
    from skiff.commands.registry import Capability

_SOURCE_OPTIONS = ("mcp", "mcp-stdio", "spec", "graphql", "session")
_OPTIONS = all_options()
_LARGEST = 2**31


def _suggestion(given: str, known: list[str], prefix: str = "") -> str:
    from skiff.operations.names import did_you_mean

    return did_you_mean(given, known, prefix) or "see skiff --help"


class Line:
    """A command line, cut into skiff's options, its words, and the flags that follow a tool's name."""

    def __init__(self, argv: list[str]) -> None:
        self.options: list[tuple[str, str | None]] = []
        self.words: list[str] = []
        self.flags: list[str] = []
        self.saved = ""
        self.has_tool = False
        self.wants = ""  # "help" or "version"
        rest = argv[::-1]
        only_words = False
        while rest:
            token = rest.pop()
            if not only_words and token == "--":
                only_words = True
            elif (
                not only_words
                and token.startswith("-")
                and token[1:2] not in "0123456789"
                and " " not in token.partition("=")[0]
            ):
                self._read_option(token, rest)
            elif not self.words and not self.saved and token.startswith("@") and len(token) > 1:
                self.saved = token[1:]
            elif not self.words and (self.saved or any(name in _SOURCE_OPTIONS for name, _ in self.options)):
                self.words, self.flags, self.has_tool = [token], rest[::-1], True
                return
            else:
                self.words.append(token)

    def _read_option(self, token: str, rest: list[str]) -> None:
        flag, equals, value = token.partition("=")
        name = flag[2:] if flag.startswith("--") else ""
        if flag in ("-h", "--help", "-V", "--version"):
            self.wants = "help" if flag in ("-h", "--help") else "version"
        elif name not in _OPTIONS:
            hint = _suggestion(flag, list(_OPTIONS), "--")
            if self.saved and not self.words:
                hint += " A tool's own flags go after its name." if hint.endswith("?") else ""
            raise UsageError(f"unknown option {flag[:60]}", hint)
        elif not _OPTIONS[name].value:
            if equals:
                raise UsageError(f"{flag} takes no value")
            self.options.append((name, None))
        elif equals or (rest and not (rest[-1].startswith("--") and rest[-1][2:] in (*_OPTIONS, "help"))):
            self.options.append((name, value if equals else rest.pop()))
        elif rest[-1:] == ["--help"]:
            self.options.append((name, ""))
        else:
            raise UsageError(f"{flag} needs a value: {flag} {_OPTIONS[name].value}")

    def capability(self) -> Capability | None:
        """The command that the line names, whose own words are then taken off; None if it names none."""
        if self.words and not self.has_tool:
            for length in (1, 2):
                name = " ".join(self.words[:length])
                if name in BY_NAME and name != "call" and not name.startswith("-"):
                    del self.words[:length]
                    return BY_NAME[name]
        chosen = list(dict.fromkeys(f"--{name}" for name, _ in self.options if f"--{name}" in BY_NAME))
        if len(chosen) > 1 and set(chosen) != {"--list", "--search"}:
            raise UsageError(f"give {chosen[0]} or {chosen[1]}, not both")
        if len(chosen) > 1:  # a list narrowed by a search is a search
            self.options.remove(("list", None))
            return BY_NAME["--search"]
        return BY_NAME[chosen[0]] if chosen else BY_NAME["call"] if self.has_tool else None

    def unknown_command(self) -> UsageError:
        if not self.words:
            return UsageError("nothing to do", "after a source, give a tool, --list, --search TEXT or --describe TOOL")
        first = self.words[0]
        if group := [name.partition(" ")[2] for name in BY_NAME if name.startswith(f"{first} ")]:
            return UsageError(f"{first} needs one of: {', '.join(group)}")
        commands = [name for name, each in BY_NAME.items() if each.surfaces and name[0] != "-" and name != "call"]
        hint = "call a tool as: skiff @NAME TOOL" if first == "call" else _suggestion(first, commands)
        return UsageError(f"unknown command '{first[:60]}'", hint)


def _typed(parameter: Parameter, text: str) -> Any:
    label = parameter.value if parameter.positional else f"--{parameter.name}"
    if parameter.choices and text not in parameter.choices:
        raise UsageError(f"{label} takes {', '.join(parameter.choices)}, not '{text[:60]}'")
    if parameter.type == "string":
        return text
    digits = text.replace(".", "", 1) if parameter.type == "number" else text
    if digits.isascii() and digits.isdigit():
        number = min(float(text), _LARGEST)
        if number > 0 or parameter.name == "cache-ttl":
            return int(number) if number == int(number) else number
    wanted = "a whole number from 1" if parameter.type == "integer" else "a positive number of seconds"
    raise UsageError(f"{label} takes {wanted}, not '{text[:60]}'")


def _misfit(line: Line, capability: Capability, parameters: dict[str, Parameter]) -> UsageError:
    from skiff.cli.help import usage

    names = [name for name, _ in line.options]
    hint = f"usage: {usage(capability)}"
    if twice := [name for name in names if names.count(name) > 1 and not parameters[name].repeats]:
        return UsageError(f"--{twice[0]} is given twice")
    wanted = [parameter for parameter in capability.own if parameter.positional]
    if len(line.words) < len(wanted):
        return UsageError(f"{capability.name} needs {wanted[len(line.words)].value}", hint)
    return UsageError(f"too many words for {capability.name}; quote a value that has spaces", hint)


def parse(ctx: Context, line: Line, capability: Capability) -> Args:
    """The capability's input. A parameter that was not given is absent."""
    parameters = {parameter.name: parameter for parameter in capability.parameters}
    for name, _ in line.options:
        if name not in parameters or parameters[name].positional:
            command = "a call" if capability.name == "call" else capability.name
            raise UsageError(f"--{name} does not apply to {command}", f"see skiff {capability.name} --help")
    if line.saved and not capability.source and capability.name != "--session-stop":
        raise UsageError(f"{capability.name} takes no source")
    # Saying a switch twice, as a wrapper and its caller may, is saying it once.
    options = [
        option for at, option in enumerate(line.options) if option[1] is not None or option not in line.options[:at]
    ]
    args = grammar.match(ctx, parameters, options, line.words)
    if args is None:
        raise _misfit(line, capability, parameters)
    for name, value in args.items():
        if isinstance(value, str):
            args[name] = _typed(parameters[name], value)
    if line.saved:
        args["saved"] = line.saved
    if line.flags:
        args["flags"] = line.flags
    return args
