"""The options that say how any command's result is printed."""

from __future__ import annotations

from skiff.base.parameters import Parameter, Values

AGENT_BYTES = 64 * 1024
PART_BYTES = 30_000  # about the 10,000 tokens at which hosts begin to warn


class OutputOption(Parameter):
    def __init__(
        self,
        name: str,
        value: str,
        help: str,
        *,
        type: str = "string",
        uses_data: bool = False,
        excludes: tuple[str, ...] = (),
    ) -> None:
        super().__init__(name, value, help, type=type)
        self.uses_data = uses_data  # it prints from the result's JSON value rather than from its text
        self.excludes = excludes  # the options that cannot stand beside it


OUTPUT = (
    OutputOption("json", "", "Print exactly one JSON value", uses_data=True, excludes=("toon",)),
    OutputOption("agent", "", "JSON, less detail in lists, and spool what is over 64 KiB (or SKIFF_AGENT=1)"),
    OutputOption("envelope", "", "Print a call's wire result", uses_data=True),
    OutputOption("full", "", "The same as --envelope", uses_data=True),
    OutputOption("fields", "FIELDS", "Keep only these fields, as in 'id title user{login}'", uses_data=True),
    OutputOption("select", "JMESPATH", "Print this part of the result", uses_data=True),
    OutputOption("head", "N", "Keep the first N items or lines", type="integer"),
    OutputOption(
        "lines", "", "Print a list one item a line, with strings bare", uses_data=True, excludes=("json", "toon", "raw")
    ),
    OutputOption("toon", "", "Print TOON, which is shorter than JSON for tables", uses_data=True),
    OutputOption("pretty", "", "Indent JSON"),
    OutputOption(
        "raw", "", "Print the content's own bytes", excludes=("json", "toon", "fields", "select", "head", "max-bytes")
    ),
    OutputOption("max-bytes", "N", "Spool a larger result to a file, and print a pointer", type="integer"),
    OutputOption("inline", "", "Never spool"),
    OutputOption("verbose", "", "Say on stderr what is being done"),
)
NARROWING = ("fields", "select", "head")
BY_NAME = {option.name: option for option in OUTPUT}


class OutputOptions(Values):
    @staticmethod
    def among(values: Values) -> OutputOptions:
        return OutputOptions(values.only(BY_NAME).plain())

    def check(self) -> None:
        """Refuse what cannot be rendered, before the command does anything."""
        for name in self:
            for other in BY_NAME[name].excludes:
                if other in self:
                    from skiff.base.errors import UsageError

                    raise UsageError(f"give --{name} or --{other}, not both")
        if "select" in self:
            from skiff.output.selecting import compile_selection

            compile_selection(self.text("select"))

    def check_fields(self) -> None:
        """Apart from `check`, since a source that selects fields itself has a wider syntax."""
        if "fields" in self:
            from skiff.output.projecting import check_fields

            check_fields(self.text("fields"))

    @property
    def wants_data(self) -> bool:
        """Whether the output is made from a command's JSON value rather than from its text."""
        return any(BY_NAME[name].uses_data for name in self) or ("agent" in self and "raw" not in self)

    @property
    def wants_envelope(self) -> bool:
        return "envelope" in self or "full" in self

    @property
    def as_json(self) -> bool:
        return "json" in self or ("agent" in self and "toon" not in self and "lines" not in self)

    @property
    def is_exact(self) -> bool:
        """Whether they ask for a form that a program reads, which is never a view."""
        return bool(self.only(("json", "agent", "lines", "raw", "toon", "inline", "envelope", "full")))

    @property
    def narrows(self) -> bool:
        return bool(self.only(NARROWING))

    @property
    def for_a_file(self) -> OutputOptions:
        """Under `--save`, where `--json` and `--agent` shape only the report."""
        own = self.without("json", "agent", "max-bytes")
        return own if own.wants_data or own.narrows else own | {"raw": True}

    @property
    def spool_limit(self) -> int | None:
        """The size past which a result is spooled."""
        if "inline" in self:
            return None
        return self.integer("max-bytes") or (AGENT_BYTES if "agent" in self and "lines" not in self else None)

    @property
    def prints_lines_as_they_arrive(self) -> bool:
        """Otherwise a source must collect a stream of text, and hand over a Text."""
        return "raw" in self or not (self.wants_data or self.spool_limit)
