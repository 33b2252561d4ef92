"""The type of other people's JSON: a spec, a schema, arguments, a result. skiff's own data has named types."""

from typing import Any

Json = Any
JsonObject = dict[str, Json]
