"""Keeping a home's secrets from an address that came through the web pages or the API."""

from collections.abc import Mapping
from typing import Any

from feedspiders.site.model import KEYS, PLAIN_HEADERS, Trait, keys_with, with_canonical_keys

# A site from the pages may inherit these. Content-Type is not among them, since the body that it describes is not.
_HARMLESS_HEADERS = set(PLAIN_HEADERS) - {"content-type"}
# The secrets that go to the site's own server. Those in `notify` and `proxy` go only to the addresses that they name.
_SENT_TO_SERVER = [key for key in KEYS if key not in {*keys_with(Trait.SHOWN), *keys_with(Trait.EDITABLE), "proxy"}]


def secrets_for_server(definition: Mapping[str, Any]) -> list[str]:
    """The keys whose values go to the site's server and may be secret."""
    return [key for key in _SENT_TO_SERVER if (definition.get(key) or None) != _harmless(key, definition.get(key))]


def without_inherited_secrets(defaults: Mapping[str, Any], own: Mapping[str, Any]) -> dict[str, Any]:
    """The keys that a site needs in order to inherit no such secret."""
    defaults = with_canonical_keys(defaults)
    return {key: _harmless(key, defaults[key]) for key in secrets_for_server(defaults) if key not in own}


def _harmless(key: str, value: Any) -> dict[str, Any] | None:
    pairs = value.items() if key == "headers" and isinstance(value, dict) else ()
    plain = {name: text for name, text in pairs if name.strip().lower() in _HARMLESS_HEADERS and "${" not in str(text)}
    return plain or None
