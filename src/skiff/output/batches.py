"""What is printed of the outcomes of `--each`."""

from skiff.base.context import Context
from skiff.base.json_types import Json
from skiff.output.kept import keep, results_of
from skiff.output.narrowing import narrowed
from skiff.output.options import NARROWING, OutputOptions
from skiff.output.reply import Batch


class _Quiet(Context):
    """Keeps its notes to itself."""

    def __init__(self, ctx: Context) -> None:
        super().__init__(ctx.cwd, ctx.env, ctx.caller)
        self.resources = ctx.resources
        self.notes: list[str] = []

    def note(self, message: str) -> None:
        self.notes.append(message)


def _narrowed(ctx: Context, batch: Batch, options: OutputOptions) -> list[Json]:
    """A selection may well find nothing in some results, so that is told only if it is so of all."""
    quiet, options = _Quiet(ctx), options.only(NARROWING) | {"json": True}
    notes = quiet.notes
    outcomes, results, noted = [], 0, 0
    for outcome in batch.content:
        if outcome["ok"] and outcome["result"] is not None:
            before = len(notes)
            outcome = outcome | {"result": narrowed(quiet, outcome["result"], options, lambda: keep(ctx, batch))}
            results, noted = results + 1, noted + (len(notes) > before)
        outcomes.append(outcome)
    if notes and noted == results:
        ctx.note(f"in each result, {notes[0]}")
    return outcomes


def shown(ctx: Context, batch: Batch, options: OutputOptions) -> Json:
    """For a program, every outcome. Otherwise the result or the error of each call that was made."""
    outcomes = _narrowed(ctx, batch, options) if options.narrows else batch.content
    return results_of(outcomes) if batch.is_viewed or "lines" in options else outcomes
