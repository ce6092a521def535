"""The JSON Schema of sites.json, which gives editors completion and checks."""

from typing import Any

from pydantic.alias_generators import to_camel

from feedspiders.site import KEYS, NAME, Site, Trait, keys_with
from feedspiders.site.channel import Channel


def sites_schema() -> dict[str, Any]:
    model = Site.model_json_schema()
    keys = {key: _as_typed(schema) for key, schema in model["properties"].items() if key in KEYS}
    elements: dict[str, Any] = {name: {} for name in Channel.model_fields if name != "prefixed"}
    words = {"type": ["array", "string", "object", "null"], "items": {"type": ["string", "number"]}}
    keys |= {
        "channel": {"type": ["object", "null"], "properties": elements},
        "include": words,
        "exclude": words,
        "cookies": {"type": ["object", "string", "null"]},
    }
    keys |= {to_camel(key): {"$ref": f"#/$defs/site/properties/{key}"} for key in KEYS if "_" in key}
    site = {"type": "object", "properties": keys, "additionalProperties": False}
    one_site = {"$ref": "#/$defs/site", "anyOf": [{"required": ["url"]}, {"required": ["merge"]}]}
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "feedspiders sites.json",
        "type": "object",
        "properties": {
            "$schema": {"type": "string"},
            "defaults": {"$ref": "#/$defs/site", "propertyNames": {"not": {"enum": sorted(keys_with(Trait.PER_SITE))}}},
            "sites": {
                "type": "object",
                "propertyNames": {"pattern": f"^{NAME.pattern}$"},
                "additionalProperties": one_site,
            },
        },
        "additionalProperties": False,
        "$defs": {"site": site, **model["$defs"]},
    }


def _as_typed(schema: dict[str, Any]) -> dict[str, Any]:
    """Widen a key's schema to what the file may hold: one value for a list of one, and null for "not set"."""
    default = {"default": schema["default"]} if schema.get("default") not in (None, []) else {}
    bare = {name: value for name, value in schema.items() if name not in ("title", "default")}
    options = [option for option in bare.get("anyOf", [bare]) if option != {"type": "null"}]
    options += [option["items"] for option in options if option.get("type") == "array"]
    return {"anyOf": [*options, {"enum": [None, ""]}], **default}
