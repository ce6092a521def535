"""Names for sites that come without one."""

import re
import unicodedata
from collections.abc import Container
from itertools import count
from urllib.parse import unquote, urlsplit

_MAX_LENGTH = 60


def slug(text: str) -> str:
    """A valid name that resembles the text, or "" if none does."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^a-z0-9]+", "-", plain.lower())[:_MAX_LENGTH].strip("-")


def name_for_url(url: str) -> str:
    parts = urlsplit(url)
    path = re.sub(r"(/index)?\.\w{2,4}$", "", unquote(parts.path))
    return slug(f"{(parts.hostname or '').removeprefix('www.')} {path}") or "site"


def free_name(name: str, taken: Container[str]) -> str:
    numbered = (f"{name}-{number}" for number in count(2))
    return name if name not in taken else next(other for other in numbered if other not in taken)
