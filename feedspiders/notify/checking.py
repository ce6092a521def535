"""Finding out whether a site's receivers work, before there is anything to tell."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from feedspiders.errors import UsageError
from feedspiders.history.messages import Message
from feedspiders.notify.sending import SendError, masked, send, service_of
from feedspiders.site import Site
from feedspiders.site.variables import UnsetVariable, expand

_KEYS = ("notify", "notify_health")


class Delivery(NamedTuple):
    key: str
    # Masked.
    receiver: str
    # Empty when the message was taken.
    error: str = ""


def receiver_problems(site: Site) -> dict[str, str]:
    """What is wrong with the site's URLs, by key. Those with an unset variable cannot be judged."""
    return _causes(site, service_of, SendError)


def unset_variables(site: Site) -> dict[str, str]:
    return _causes(site, expand, UnsetVariable)


def send_test(site: Site) -> list[Delivery]:
    """One message to each receiver of either key."""
    keys = {receiver: key for key in reversed(_KEYS) for receiver in getattr(site, key)}
    if not keys:
        raise UsageError(f'site "{site.name}" has nobody to tell; give it "notify" or notify_health')
    text = f'This is a test. Messages about "{site.name}" will come here.'
    message = Message("test", time.time(), f"{site.title or site.name}: a test from feedspiders", (text,))

    def deliver(receiver: str) -> Delivery:
        try:
            send(receiver, message)
        except SendError as error:
            return Delivery(keys[receiver], masked(receiver), str(error))
        return Delivery(keys[receiver], masked(receiver))

    with ThreadPoolExecutor(len(keys)) as pool:
        return list(pool.map(deliver, dict.fromkeys((*site.notify, *site.notify_health))))


def _causes(site: Site, attempt: Callable[[str], object], kind: type[Exception]) -> dict[str, str]:
    causes: dict[str, str] = {}
    for key in _KEYS:
        for number, receiver in enumerate(getattr(site, key), 1):
            try:
                attempt(receiver)
            except (SendError, UnsetVariable) as error:
                if isinstance(error, kind):
                    causes.setdefault(key, f"URL {number} ({masked(receiver)}): {error}")
    return causes
