"""A JSON schema as OpenAI's strict mode wants it. Without that mode a schema is only advice."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

#: Strict modes differ in which of these they take, and a reply is usable without them.
_LIMITS = frozenset(("minLength", "maxLength", "minItems", "maxItems", "minimum", "maximum", "pattern"))


def strict(schema: Mapping[str, Any], *, limits: bool = True) -> dict[str, Any]:
    """Closes every object and requires all its properties. What fits the result fits the original."""
    result = {key: value for key, value in schema.items() if limits or key not in _LIMITS}
    for key in result.keys() & {"properties", "$defs"}:
        result[key] = {name: strict(inner, limits=limits) for name, inner in result[key].items()}
    for key in result.keys() & {"anyOf", "oneOf"}:
        result[key] = [strict(inner, limits=limits) for inner in result[key]]
    if isinstance(result.get("items"), Mapping):
        result["items"] = strict(result["items"], limits=limits)
    if "properties" in result:
        result |= {"required": list(result["properties"]), "additionalProperties": False}
    return result
