"""`bake list` and `bake show`."""

from __future__ import annotations

from skiff.base.text import shell_word
from skiff.output.reply import Reply, report
from skiff.sources import settings
from skiff.sources.secret_settings import masked, masked_target

TYPE_CHECKING = False
if TYPE_CHECKING:
    from skiff.base.context import Context
    from skiff.commands.input import Input


def listing(ctx: Context, given: Input) -> Reply:
    rows = [
        {"name": name, "type": saved.kind and saved.kind.name, "target": masked_target(saved)}
        for name, saved in sorted(settings.all_usable(ctx).items())
    ]
    return report(rows, "\n".join("@{name}  --{type} {target}".format(**row) for row in rows))


def show(ctx: Context, given: Input) -> Reply:
    name = given.text("name").removeprefix("@")
    shown = masked(settings.saved(ctx, name))
    lines = [f"@{name}"]
    for option, value in shown.items():
        if option == "origin":
            lines.append(f"  # credentials go to {value} only")
        else:
            for each in value if isinstance(value, list) else [value]:
                lines.append(f"  --{option}" + ("" if each is True else f" {shell_word(str(each))}"))
    return report({"name": name, **shown.plain()}, "\n".join(lines))
