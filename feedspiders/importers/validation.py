"""From a translation to a definition that is valid, literal, and means the same in any home."""

from base64 import b64encode
from collections.abc import Collection, Mapping
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from feedspiders.errors import DefinitionError
from feedspiders.importers.translation import CREDENTIALS, TranslatedSite
from feedspiders.site import KEYS, canonical_key, parse_site
from feedspiders.site.secret_arguments import hide_arguments
from feedspiders.site.variables import literal

# The defaults that an imported site follows. They say when and how it is fetched and published, not what it lists.
_HOUSE_RULES = frozenset(
    {"formats", "public_url", "channel", "namespaces", "retention", "interval", "stale_after", "enabled", "private"}
    | {"allow_empty", "max_pages", "dynamic", "headers", "proxy", "robots", "verify_tls", "delay", "timeout"}
    | {"allow_private_hosts", "schedule", "tags", "notify", "notify_health", "auto_repair"}
)
_KEYS_WITH_VARIABLES = ("headers", "cookies", "proxy", "body", "login", "notify", "notify_health")
# A host that never resolves.
_NO_ADDRESS = "https://address.invalid/"


def make_literal(site: TranslatedSite) -> None:
    """No value may read an environment variable, and no password may stay in an address, which is published."""
    if not site.members:
        url = site.keys.get("url", "").strip().replace("${", "%24%7B")
        if found := CREDENTIALS.match(url, url.find("://") + 3):
            url = url[: found.start()] + url[found.end() :]
            user, _, password = unquote_to_bytes(found[1]).partition(b":")
            site.put("headers", "Authorization", "Basic " + b64encode(user + b":" + password).decode())
        site.keys["url"] = url
    for key in site.keys.keys() & _KEYS_WITH_VARIABLES:
        site.keys[key] = _escaped(site.keys[key])


def _escaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _escaped(member) for name, member in value.items()}
    if isinstance(value, list):
        return list(map(_escaped, value))
    return literal(value) if isinstance(value, str) else value


def make_valid(site: TranslatedSite, allowed: Collection[str] = KEYS) -> None:
    """Take out each key that is not allowed or that sites.json would refuse, and pause the site if any is missing."""
    make_literal(site)
    for key in [key for key in site.keys if key not in allowed]:
        del site.keys[key]
        site.missing.append(f"{key}: can be set only in sites.json")
    while problems := _problems(site.keys):
        path, cause = next(iter(problems.items()))
        site.missing.append(f"{path}: {cause}")
        _take_out(site.keys, path)
    if site.missing:
        site.keys["enabled"] = False
    site.keys = {key: site.keys[key] for key in KEYS if key in site.keys}


def _problems(keys: Mapping[str, Any]) -> dict[str, str]:
    try:
        parse_site("imported", keys)
    except DefinitionError as error:
        return error.problems
    return {}


def _take_out(keys: dict[str, Any], path: str) -> None:
    key, _, member = path.partition(".")
    if key == "url":
        keys["url"] = _NO_ADDRESS + quote(hide_arguments(keys["url"]), safe="")
    elif key not in keys:
        # Only a JSON source requires another key, its item_selector.
        keys[key] = "@"
    elif isinstance(keys[key], dict) and member in keys[key] and len(keys[key]) > 1:
        del keys[key][member]
    else:
        del keys[key]


def under_defaults(keys: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """The definition, with null for each default that would change what the site lists."""
    given = {canonical_key(key): value for key, value in defaults.items() if value not in (None, "")}
    cancelled = given.keys() - _HOUSE_RULES
    if "namespaces" in keys and "channel" in given:
        # The default elements may need the default prefixes.
        cancelled.add("channel")
    if keys.get("source") in ("feed", "json") and given.get("dynamic", False) not in (False, "auto"):
        cancelled.add("dynamic")
    return {**keys, **{key: None for key in KEYS if key in cancelled and key not in keys}}
