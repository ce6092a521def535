"""The random keys that each open one private feed. They are made when first asked for, and lie in state/keys/."""

import secrets
from contextlib import suppress

from feedspiders.errors import StoreError
from feedspiders.files import read_if_present, replace_file
from feedspiders.store.paths import Home
from feedspiders.store.privacy import OWNER_ONLY

_LOCK = "_keys"
_RANDOM_BYTES = 24


def key_of_feed(home: Home, name: str) -> str | None:
    """None in a home that cannot be written. The service's password still opens the feed then."""
    with suppress(StoreError):
        if key := _stored_key(home, name):
            return key
        with home.locked(_LOCK):
            return _stored_key(home, name) or _new_key(home, name)
    return None


def key_query(home: Home, name: str) -> str:
    """What follows the address of a private feed to open it. Empty if no key could be stored."""
    key = key_of_feed(home, name)
    return f"?key={key}" if key else ""


def replace_key(home: Home, name: str) -> str:
    with home.locked(_LOCK):
        return _new_key(home, name)


def opens_feed(home: Home, name: str, given: str) -> bool:
    """It takes the same time however much of the key is right."""
    key = ""
    with suppress(StoreError):
        key = _stored_key(home, name)
    return secrets.compare_digest(given.encode(errors="replace"), key.encode()) and bool(key)


def _stored_key(home: Home, name: str) -> str:
    return (read_if_present(home.key_file(name)) or b"").decode("ascii", "ignore").strip()


def _new_key(home: Home, name: str) -> str:
    key = secrets.token_urlsafe(_RANDOM_BYTES)
    replace_file(home.key_file(name), key.encode(), OWNER_ONLY)
    return key
