"""Reading and writing bash's words. Bash cuts them at `@`, `:` and `=`, and inserts a candidate without quoting it."""

from __future__ import annotations


def split(line: str) -> tuple[list[str], str]:
    """The words of an unfinished line, of which the last may be empty, and the quote that is still open."""
    words, quote, escaped, begun = [""], "", False, False
    for letter in line:
        if escaped:
            kept = "\\" if quote and letter not in '$`"\\\n' else ""
            words[-1] += kept + letter.replace("\n", "")
            escaped, begun = False, begun or letter != "\n"
        elif letter == "\\" and quote != "'":
            escaped = True
        elif letter == quote or (letter in "'\"" and not quote):
            quote, begun = "" if quote else letter, True
        elif letter in " \t\n" and not quote:
            if begun:
                words.append("")
            begun = False
        else:
            words[-1] += letter
            begun = True
    return words, quote


def _quoted(text: str, quote: str) -> str:
    if not quote:
        return "".join(c if c.isalnum() or c in "_-./:@+=,%" else f"\\{c}" for c in text)
    if quote == "'":
        text = text.replace("'", "'\\''")
    else:
        text = "".join('"\\!"' if c == "!" else f"\\{c}" if c in '$`"\\' else c for c in text)
    return text + quote if text.endswith(quote) else text  # readline would take that one for the closing quote


def replacements(line: str, piece: str, candidates: list[str]) -> list[str]:
    """What bash must put in place of `piece`, the end of the line, for the last word to become each candidate."""
    words, quote = split(line.removesuffix(piece))
    return [_quoted(candidate[len(words[-1]) :], quote) for candidate in candidates]
