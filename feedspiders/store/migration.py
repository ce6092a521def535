"""What the stores of earlier releases need. Each is brought up to date as it is read, and saved by its next crawl."""

import re

import msgspec

from feedspiders.history.model import History
from feedspiders.site.secret_arguments import hidden_arguments, hide_arguments

_ADDRESS_IN_JSON = re.compile(r'https?://[^\s"\\]+\?[^\s"\\]*[^\s"\\;,.]')


def migrated(history: History) -> History:
    return _without_keys_of_addresses(history)


def _without_keys_of_addresses(history: History) -> History:
    """Up to release 1.1, a key in a site's address stood in its notes, its links and some of its guids."""
    # A merged feed has no choices, and links to its first member's page.
    addresses = history.notes.choices or [history.about.link if history.about else ""]
    if not (hidden := hidden_arguments(addresses)):
        return history
    stored = msgspec.json.encode(history)
    for written in sorted(hidden, key=len, reverse=True):
        stored = stored.replace(written.encode(), hidden[written].encode())
    return msgspec.json.decode(stored, type=History)


def health_without_keys(stored: bytes) -> bytes:
    """The same for the health feed's store, whose entries quote addresses. Later ones record their `subjects`."""
    if b'"subjects":' in stored:
        return stored

    def hide(found: re.Match[str]) -> str:
        address = found[0].replace("&amp;", "&")
        hidden = hide_arguments(address)
        return found[0] if hidden == address else hidden

    return _ADDRESS_IN_JSON.sub(hide, stored.decode(errors="surrogateescape")).encode(errors="surrogateescape")
