"""A site's definition: its keys, and their validation."""

from feedspiders.site.model import (
    BUILT_IN_NAMES,
    FIELD_ALIASES,
    KEYS,
    KNOWN_NAMESPACES,
    LIST_SELECTOR_KEYS,
    NAME,
    NAME_RULE,
    NOT_IN_DEFAULTS,
    SELECTOR_KEYS,
    URL_FIELDS,
    Site,
    canonical_key,
    key_of,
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
    "NOT_IN_DEFAULTS",
    "SELECTOR_KEYS",
    "URL_FIELDS",
    "Site",
    "canonical_key",
    "key_of",
    "parse_site",
    "with_canonical_keys",
]
