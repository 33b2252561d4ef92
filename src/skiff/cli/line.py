"""The one reading of a command line, for running it, completing it and handing it to a session.

The front door uses this, so it stays bare.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.parameters import Parameter

VERBS = ("read", "call")  # the commands that stand before a source and a tool
_ABOUT = {"-h": "help", "--help": "help", "-V": "version", "--version": "version"}


def _option(name: str) -> Parameter | None:
    from skiff.output.options import BY_NAME

    if name in BY_NAME:  # most lines for a session have no others, and so need not wait for the registry
        return BY_NAME[name]
    from skiff.commands.registry import OPTIONS

    return OPTIONS.get(name)


def _is_known(token: str) -> bool:
    return token == "--help" or (token.startswith("--") and _option(token[2:]) is not None)


def _is_option(token: str) -> bool:
    return token.startswith("-") and token[1:2] not in "0123456789" and " " not in token.partition("=")[0]


class Line:
    """A command line, cut into skiff's options, its words, and the flags that follow a tool's name, or misfits."""

    def __init__(self, argv: list[str]) -> None:
        self.options: list[tuple[str, str | None]] = []
        self.words: list[str] = []
        self.flags: list[str] = []
        self.verb = ""
        self.saved = ""
        self.has_tool = False
        self.wants = ""  # "help" or "version"
        self.misfits: list[str] = []  # options as they were written, that are unknown or have or lack a value wrongly
        self.pending = ""  # the option at the line's end whose value would come next
        rest = argv[::-1]
        only_words = False
        while rest:
            token = rest.pop()
            if not only_words and token == "--":
                only_words = True
            elif not only_words and _is_option(token):
                self._read_option(token, rest)
            elif not self.words and not self.saved and token.startswith("@") and len(token) > 1:
                self.saved = token[1:]
            elif not (self.words or self.verb) and token in VERBS and not self.has_source:
                self.verb = token
            elif self.verb and not self.has_source:
                self.saved = token
            elif not self.words and self.has_source:
                self.words, self.flags, self.has_tool = [token], rest[::-1], True
                return
            else:
                self.words.append(token)

    def _read_option(self, token: str, rest: list[str]) -> None:
        flag, equals, value = token.partition("=")
        if flag in _ABOUT:
            self.wants = _ABOUT[flag]
            return
        name = flag[2:] if flag.startswith("--") else ""
        option = _option(name)
        if not option or (equals and not option.value):
            self.misfits.append(flag)
        elif not option.value:
            self.options.append((name, None))
        elif equals or (rest and not _is_known(rest[-1])):
            self.options.append((name, value if equals else rest.pop()))
        elif rest[-1:] == ["--help"]:
            self.options.append((name, ""))
        else:
            self.misfits.append(flag)
            self.pending = "" if rest else name

    @property
    def has_source(self) -> bool:
        if self.saved or not self.options:
            return bool(self.saved)
        from skiff.sources.options import KINDS

        return not {"session", *(kind.name for kind in KINDS)}.isdisjoint(name for name, _ in self.options)

    def session(self, *, automatic: bool) -> str:
        """The name of the session that would run it. A saved source has its own, if those are `automatic`."""
        options = dict(self.options)
        # The caller itself writes a file, with its own rights, and so gets a session's result as a typed reply.
        named = {*options, *(flag[2:].partition("=")[0] for flag in self.flags if flag.startswith("--"))}
        if self.misfits or "no-session" in named or "save" in named:
            return ""
        return (options.get("session") or "").removeprefix("@") or (self.saved if automatic else "")
