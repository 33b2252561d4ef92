"""`completion`, and the `__complete` that its scripts call. That reads the registry and the index, and nothing else."""

from __future__ import annotations

from skiff.base import stores
from skiff.base.errors import SkiffError
from skiff.base.text import first_sentence, one_line
from skiff.commands.parameters import CALL, OUTPUT, SESSION, SOURCE
from skiff.commands.registry import BY_NAME, CAPABILITIES, all_options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

    from skiff.base.context import Args, Context
    from skiff.commands.parameters import Parameter
    from skiff.commands.registry import Capability
    from skiff.sources.catalog_access import CatalogAccess

    Found = dict[str, str] | None  # candidates with their descriptions; None leaves it to the shell's file names

_OPTIONS = all_options()
_SOURCES = ("mcp", "mcp-stdio", "spec", "graphql", "session")
_FILE_VALUES = ("FILE", "FILE|URL", "DIR", "CMD")
_COMMANDS = [each for each in CAPABILITIES if "cli" in each.surfaces and each.name[0] != "-" and each.name != "call"]
_GROUPS = {"bake": "Save and manage sources", "auth": "Manage keys and logins"}
_MOST_DESCRIBED = 200


def script(ctx: Context, args: Args) -> dict[str, str]:
    from skiff.cli.completion.scripts import SCRIPTS

    args.pop("agent", None)  # a shell that exports SKIFF_AGENT still needs the script itself
    return {"shell": args["shell"], "script": SCRIPTS[args["shell"]]}


def script_text(made: dict[str, str], args: Args) -> str:
    return made["script"]


class _Line:
    """The finished words of a line, read as the parser would read them, but never refused."""

    def __init__(self, ctx: Context, finished: list[str]) -> None:
        self.ctx = ctx
        self.options: dict[str, str] = {}
        self.words: list[str] = []
        self.saved = self.tool = self.pending = ""  # `pending` is the option whose value comes next
        self.flags: list[str] = []
        for at, word in enumerate(finished):
            if self.pending:
                self.options[self.pending], self.pending = word, ""
            elif word.startswith("-"):
                name, equals, value = word.lstrip("-").partition("=")
                self.options[name] = value
                self.pending = name if name in _OPTIONS and _OPTIONS[name].value and not equals else ""
            elif not self.words and not self.saved and word.startswith("@"):
                self.saved = word[1:]
            elif not self.words and self.has_source:
                self.tool, self.flags = word, finished[at + 1 :]
                break
            else:
                self.words.append(word)

    @property
    def has_source(self) -> bool:
        return bool(self.saved) or any(name in self.options for name in _SOURCES)

    @property
    def command(self) -> Capability | None:
        names = [" ".join(self.words[:length]) for length in (1, 2)] if self.words else []
        return next((BY_NAME[name] for name in names + [f"--{each}" for each in self.options] if name in BY_NAME), None)

    def tools(self, saved: str = "") -> CatalogAccess:
        from skiff.sources.catalog_access import CatalogAccess
        from skiff.sources.source import Source, saved_source

        if name := saved or self.saved or self.options.get("session"):
            return CatalogAccess(self.ctx, saved_source(self.ctx, name), offline=True)
        given = {each.name: each for each in SOURCE if each.name in self.options}
        settings: dict[str, Any] = {
            name: [self.options[name]] if each.repeats else self.options[name] or True
            for name, each in given.items()
            if each.type != "number"
        }
        if not any(isinstance(settings.get(kind), str) for kind in _SOURCES):
            raise SkiffError("no source")
        return CatalogAccess(self.ctx, Source(self.ctx, "", {}, settings), offline=True)


def _saved(ctx: Context, prefix: str) -> dict[str, str]:
    sources = stores.SAVED_SOURCES.read(ctx)
    return {prefix + name: str(sources[name].get("description", "")) for name in sorted(sources)}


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


def _offered(parameters: Iterable[Parameter], line: _Line) -> dict[str, str]:
    usable = [each for each in parameters if not each.positional and (each.repeats or each.name not in line.options)]
    return {f"--{each.name}": each.help for each in usable} | {"--help": "Show help"}


def _options(line: _Line) -> dict[str, str]:
    if command := line.command:
        return _offered(command.parameters, line)
    choosers = [each for each in CAPABILITIES if each.name[0] == "-"]
    if line.has_source:
        return _offered([*(each.own[0] for each in choosers if each.source), *CALL, *SOURCE, *OUTPUT], line)
    first = [*SOURCE, SESSION, *(each.own[0] for each in choosers if not each.source)]
    return _offered([] if line.words else first, line) | {"--version": "Show the version"}


def _value(line: _Line, name: str, begun: str) -> Found:
    parameter = _OPTIONS[name]
    if parameter.value in _FILE_VALUES:
        return None
    if name == "source":
        return _saved(line.ctx, "@" * begun.startswith("@"))
    if name in ("session", "session-stop"):
        return _sessions(line.ctx)
    if name == "unset":
        return {each.name: each.help for each in SOURCE}
    if name in ("describe", "include", "exclude"):
        return _tool_names(line.tools(line.words[2] if len(line.words) > 2 else ""), begun)
    return dict.fromkeys(parameter.choices, "")


def _commands(words: list[str]) -> dict[str, str]:
    names = [(each.name.split(), each.summary) for each in _COMMANDS]
    return {
        name[len(words)]: summary if len(name) == len(words) + 1 else _GROUPS.get(name[0], "")
        for name, summary in names
        if name[:-1][: len(words)] == words
    }


def _word(line: _Line, begun: str) -> dict[str, str]:
    command = line.command
    if command is None:
        if line.has_source and not line.words:
            return _tool_names(line.tools(), begun)
        return _commands(line.words) | ({} if line.words else _saved(line.ctx, "@"))
    given = line.words[len(command.name.split()) :]
    wanted = [each for each in command.own if each.positional][len(given) :]
    if not wanted:
        return {}
    if command.name == "load" and given:
        return _tool_names(line.tools(given[0]), begun) if given[0].startswith("@") else {}
    if command.name == "load":
        return _saved(line.ctx, "@") | ({} if begun.startswith("@") else _skills(line.ctx))
    if wanted[0].name == "name" and command.name != "bake create":
        return _saved(line.ctx, "@" * (wanted[0].value[0] == "@" or begun.startswith("@")))
    return dict.fromkeys(wanted[0].choices, "")


def _after_tool(line: _Line, pending: str, begun: str) -> Found:
    from skiff.cli.completion import flags
    from skiff.operations.binding import TRAILING_OPTIONS

    found = line.tools().spelled(line.tool)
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
    trailing = [each for each in (*CALL, *OUTPUT) if each.name in TRAILING_OPTIONS]
    return own or _offered(trailing, line)


def _found(ctx: Context, finished: list[str], begun: str) -> Found:
    line = _Line(ctx, finished)
    flag, equals, value = begun.partition("=")
    if equals and flag.startswith("--") and not line.pending:
        if line.tool:
            values = _after_tool(line, flag[2:], value)
        else:
            values = _value(line, flag[2:], value) if flag[2:] in _OPTIONS else {}
        return values and {f"{flag}={each}": about for each, about in values.items()}
    if line.tool:
        return _after_tool(line, "", begun)
    if line.pending:
        return _value(line, line.pending, begun)
    return _options(line) if begun.startswith("-") else _word(line, begun)


def candidates(ctx: Context, args: Args) -> dict[str, Any]:
    """Bash sends its whole line as one word, and in SKIFF_BASH_PIECE the end of it that it will replace."""
    args.pop("agent", None)
    words, piece = args.get("words", [""]), ctx.env.get("SKIFF_BASH_PIECE")
    line = words[0]
    if piece is not None:
        from skiff.cli.completion import bash

        words = bash.split(line)[0][1:] or [""]
    try:
        found = _found(ctx, words[:-1], words[-1])
    except SkiffError:
        found = {}
    fitting = [(value, about) for value, about in (found or {}).items() if value.startswith(words[-1])]
    fitting = [(value, about) for value, about in fitting if value and value.isprintable()]
    if piece is not None:
        fitting = [(value, "") for value in bash.replacements(line, piece, [value for value, _ in fitting])]
    is_few = len(fitting) <= _MOST_DESCRIBED
    described = {value: one_line(first_sentence(about), 70) if is_few else "" for value, about in fitting}
    return {"kind": "files" if found is None else "words", "candidates": described}


def candidates_text(found: dict[str, Any], args: Args) -> str:
    lines = [f"{value}\t{about}" if about else value for value, about in found["candidates"].items()]
    return "\n".join([found["kind"], *lines])
