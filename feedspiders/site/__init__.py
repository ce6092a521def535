"""A site's definition: its keys, and their validation."""

from feedspiders.site.model import (
    BUILT_IN_NAMES,
    FIELD_ALIASES,
    KEYS,
    KNOWN_NAMESPACES,
    LIST_SELECTOR_KEYS,
    NAME,
    NAME_RULE,
    SELECTOR_KEYS,
    SOURCES,
    URL_FIELDS,
    Site,
    Trait,
    canonical_key,
    field_of,
    key_of,
    keys_with,
    with_canonical_keys,
)
from feedspiders.site.parsing import parse_site

__all__ = [
    "BUILT_IN_NAMES",
    "FIELD_ALIASES",
    "KEYS",
    "KNOWN_NAMESPACES",
    "LIST_SELECTOR_KEYS",
    "NAME",
    "NAME_RULE",
    "SELECTOR_KEYS",
    "SOURCES",
    "URL_FIELDS",
    "Site",
    "Trait",
    "canonical_key",
    "field_of",
    "key_of",
    "keys_with",
    "parse_site",
    "with_canonical_keys",
]
