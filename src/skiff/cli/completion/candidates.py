"""`completion`, and the `__complete` that its scripts call. That reads the registry and the index, and nothing else."""

from __future__ import annotations

from skiff.base.errors import SkiffError
from skiff.base.text import first_sentence, one_line
from skiff.cli.line import Line
from skiff.cli.parsing import command_of, words_after
from skiff.commands.capability import SCRIPT, SESSION
from skiff.commands.registry import BY_NAME, CAPABILITIES, OPTIONS
from skiff.output.reply import Reply
from skiff.sources import options, settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from skiff.base.context import Context
    from skiff.base.parameters import Parameter, Value
    from skiff.commands.input import Input
    from skiff.sources.catalog_access import CatalogAccess

    Found = dict[str, str] | None  # candidates with their descriptions; None leaves it to the shell's file names

_COMMANDS = [each for each in CAPABILITIES if not each.hidden and each.name[0] != "-" and each.name != SCRIPT]
_GROUPS = {"bake": "Save and manage sources", "auth": "Manage keys and logins"}
_MOST_DESCRIBED = 200


def _for_a_shell(given: Input, data: object, text: str) -> Reply:
    """A shell that exports SKIFF_AGENT still needs the text itself."""
    return Reply(data, text=text, options=given.output.without("agent"))


def script(ctx: Context, given: Input) -> Reply:
    from skiff.cli.completion.scripts import SCRIPTS

    shell = given.text("shell")
    return _for_a_shell(given, {"shell": shell, "script": SCRIPTS[shell]}, SCRIPTS[shell])


def _tools(ctx: Context, line: Line) -> CatalogAccess:
    from skiff.sources.catalog_access import CatalogAccess
    from skiff.sources.source import Source, saved_source

    command = command_of(line)
    words = words_after(line, command) if command and not line.has_tool else []
    if name := line.session(automatic=True) or line.saved or "".join(words[:1]):
        return CatalogAccess(ctx, saved_source(ctx, name, offline=True))
    values: dict[str, Value] = {}
    for option, text in line.options:
        if (record := options.BY_NAME.get(option)) and record.affects != options.CALL:
            values[option] = True if text is None else [text] if record.repeats else text
    if not (given := settings.Settings(values)).kind:
        raise SkiffError("no source")
    return CatalogAccess(ctx, Source(ctx, "", settings.Settings(), given, offline=True))


def _saved(ctx: Context, prefix: str) -> dict[str, str]:
    return {prefix + name: saved.text("description") for name, saved in sorted(settings.all_saved(ctx).items())}


def _tool_names(tools: CatalogAccess, begun: str) -> dict[str, str]:
    described = {entry.name: entry.description for entry in tools.entries()}
    if any(name.startswith(begun) for name in described):
        return described
    from skiff.operations.names import kebab

    return {kebab(name): about for name, about in described.items()}


def _sessions(ctx: Context) -> dict[str, str]:
    from skiff.sessions.directory import live

    return {session["name"]: session["source"] for session in live(ctx)}


def _skills(ctx: Context) -> dict[str, str]:
    from skiff.skills.library import report

    return {skill.name: skill.description for skill in report(ctx).offered}


def _offered(parameters: Iterable[Parameter], line: Line) -> dict[str, str]:
    given = dict(line.options)
    usable = [
        each for each in parameters if not (each.positional or each.hidden) and (each.repeats or each.name not in given)
    ]
    return {f"--{each.name}": each.help for each in usable} | {"--help": "Show help"}


def _options(line: Line) -> dict[str, str]:
    if command := command_of(line):
        return _offered(command.parameters, line)
    choosers = [each for each in CAPABILITIES if each.name[0] == "-"]
    if line.has_source:
        of_a_call = [each for each in BY_NAME[SCRIPT].parameters if each is not SESSION]
        return _offered([*(each.own[0] for each in choosers if each.source), *of_a_call], line)
    first = [*options.SOURCE, SESSION, *(each.own[0] for each in choosers if not each.source)]
    return _offered([] if line.words else first, line) | {"--version": "Show the version"}


def _value(ctx: Context, line: Line, parameter: Parameter, begun: str) -> Found:
    match parameter.suggests:
        case "files":
            return None
        case "sources":
            return _saved(ctx, "@" if parameter.value.startswith("@") or begun.startswith("@") else "")
        case "skills":
            return _saved(ctx, "@") | ({} if begun.startswith("@") else _skills(ctx))
        case "sessions":
            return _sessions(ctx)
        case "options":
            return {each.name: each.help for each in options.SOURCE}
        case "tools":
            return _tool_names(_tools(ctx, line), begun)
    return dict.fromkeys(parameter.choices, "")


def _commands(words: list[str]) -> dict[str, str]:
    names = [(each.name.split(), each.summary) for each in _COMMANDS]
    return {
        name[len(words)]: summary if len(name) == len(words) + 1 else _GROUPS.get(name[0], "")
        for name, summary in names
        if name[:-1][: len(words)] == words
    }


def _word(ctx: Context, line: Line, begun: str) -> Found:
    command = command_of(line)
    if line.has_source and not line.words and (command is None or line.verb):
        return _tool_names(_tools(ctx, line), begun)
    if line.verb:
        return _saved(ctx, "@")
    if command is None:
        return _commands(line.words) | ({} if line.words else _saved(ctx, "@"))
    wanted = [each for each in command.own if each.positional][len(words_after(line, command)) :]
    return _value(ctx, line, wanted[0], begun) if wanted else {}


def _after_tool(ctx: Context, line: Line, pending: str, begun: str) -> Found:
    from skiff.cli.completion import flags

    found = _tools(ctx, line).spelled(line.words[0])
    if len(found) != 1:
        return {}
    last = line.flags[-1] if line.flags and line.flags[-1].startswith("--") else ""
    if not pending and flags.needs_value(found[0], last[2:]):
        pending = last[2:]
    if pending:
        return None if flags.takes_file(found[0], pending) else dict.fromkeys(flags.values(found[0], pending), "")
    if begun and not begun.startswith("-"):
        return dict.fromkeys(flags.values(found[0], last[2:]), "")
    own = flags.flags(found[0], begun, [flag.partition("=")[0] for flag in line.flags])
    return own or _offered([each for each in BY_NAME[line.verb or SCRIPT].parameters if each is not SESSION], line)


def _option(line: Line, name: str) -> Parameter:
    """Two commands' options of one name may have different choices."""
    command = command_of(line)
    return command.options.get(name, OPTIONS[name]) if command else OPTIONS[name]


def _found(ctx: Context, line: Line, begun: str) -> Found:
    flag, equals, value = begun.partition("=")
    if equals and flag.startswith("--") and not line.pending:
        if line.has_tool:
            values = _after_tool(ctx, line, flag[2:], value)
        else:
            values = _value(ctx, line, _option(line, flag[2:]), value) if flag[2:] in OPTIONS else {}
        return values and {f"{flag}={each}": about for each, about in values.items()}
    if line.has_tool:
        return _after_tool(ctx, line, "", begun)
    if line.pending:
        return _value(ctx, line, _option(line, line.pending), begun)
    return _options(line) if begun.startswith("-") else _word(ctx, line, begun)


def candidates(ctx: Context, given: Input) -> Reply:
    """Bash sends its whole line as one word, and in SKIFF_BASH_PIECE the end of it that it will replace."""
    words, piece = given.texts("words") or [""], ctx.env.get("SKIFF_BASH_PIECE")
    line = words[0]
    if piece is not None:
        from skiff.cli.completion import bash

        words = bash.split(line)[0][1:] or [""]
    try:
        found = _found(ctx, Line(words[:-1]), words[-1])
    except SkiffError:
        found = {}
    fitting = [(value, about) for value, about in (found or {}).items() if value.startswith(words[-1])]
    fitting = [(value, about) for value, about in fitting if value and value.isprintable()]
    if piece is not None:
        fitting = [(value, "") for value in bash.replacements(line, piece, [value for value, _ in fitting])]
    is_few = len(fitting) <= _MOST_DESCRIBED
    described = {value: one_line(first_sentence(about), 70) if is_few else "" for value, about in fitting}
    kind = "files" if found is None else "words"
    lines = [f"{value}\t{about}" if about else value for value, about in described.items()]
    return _for_a_shell(given, {"kind": kind, "candidates": described}, "\n".join([kind, *lines]))
