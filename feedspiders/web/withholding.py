"""Keeping secrets from an address that was typed into the form."""

from collections.abc import Mapping
from typing import Any

_HARMLESS_HEADERS = ("user-agent", "accept", "accept-language", "referer")


def secret_keys(definition: Mapping[str, Any]) -> list[str]:
    """The keys whose values go to the site's server and may be secret. A proxy's password goes only to the proxy."""
    keys = [key for key in ("cookies", "body") if definition.get(key)]
    headers = definition.get("headers")
    return ["headers", *keys] if headers and headers != _harmless(headers) else keys


def cancelling(defaults: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that a site needs in order to inherit no secret."""
    inherited = (key for key in secret_keys(defaults) if key not in own)
    return {key: (_harmless(defaults[key]) if key == "headers" else None) or None for key in inherited}


def _harmless(headers: Any) -> dict[str, Any]:
    pairs = headers.items() if isinstance(headers, dict) else ()
    return {name: text for name, text in pairs if name.strip().lower() in _HARMLESS_HEADERS and "${" not in str(text)}
