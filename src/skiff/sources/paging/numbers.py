"""Page numbers, offsets and sizes, however they are written."""

from skiff.base.json_types import Json


def whole_number(value: Json | bytes) -> int | None:
    """Bytes are a value's JSON."""
    if isinstance(value, bytes):
        value = value.decode("latin-1").strip('" ')
    if isinstance(value, str):
        return int(value) if value.isascii() and value.isdigit() and len(value) < 19 else None
    return int(value) if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0 else None
