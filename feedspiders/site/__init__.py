"""A site's definition: its keys, and their validation."""

from feedspiders.site.model import (
    FIELD_ALIASES,
    KEYS,
    KNOWN_NAMESPACES,
    NAME,
    NAME_RULE,
    NOT_IN_DEFAULTS,
    SELECTOR_KEYS,
    Site,
    canonical_key,
    key_of,
)
from feedspiders.site.parsing import parse_site

__all__ = [
    "FIELD_ALIASES",
    "KEYS",
    "KNOWN_NAMESPACES",
    "NAME",
    "NAME_RULE",
    "NOT_IN_DEFAULTS",
    "SELECTOR_KEYS",
    "Site",
    "canonical_key",
    "key_of",
    "parse_site",
]
