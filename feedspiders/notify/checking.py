"""Finding out whether a site's receivers work, before there is anything to tell."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec.structs import replace

from feedspiders.errors import UsageError
from feedspiders.history.messages import Message
from feedspiders.history.record import Record
from feedspiders.markup.text import digest
from feedspiders.notify.sending import SendError, apprise_service, masked, send
from feedspiders.problems import joined, key, problem
from feedspiders.site import Site
from feedspiders.site.secrets import VARIABLE, UnsetVariable, expand

_KEYS = ("notify", "notify_health")


class Delivery(NamedTuple):
    key: str
    # Masked.
    receiver: str
    # Empty when the message was taken.
    error: str = ""


def receiver_problems(site: Site) -> dict[str, str]:
    """What is wrong with the site's URLs, by key. Those with an unset variable cannot be judged."""
    return _causes(site, apprise_service, SendError)


def unset_variables(site: Site) -> dict[str, str]:
    return _causes(site, expand, UnsetVariable)


def has_unchecked_receivers(site: Site, record: Record) -> bool:
    return _receivers_digest(site) != record.receivers


def with_checked_receivers(site: Site, record: Record) -> Record:
    """The record with what is wrong with the site's URLs. That loads Apprise, so it is done once for each edit."""
    if not has_unchecked_receivers(site, record):
        return record
    causes = _causes(site, apprise_service, Exception).items()
    faults = (problem("wrong-receiver", "{key}: {why}", key=key(name, quoted=True), why=why) for name, why in causes)
    return replace(record, receivers=_receivers_digest(site), receiver_fault=joined(*faults) or "")


def send_test(site: Site) -> list[Delivery]:
    """One message to each receiver of either key."""
    keys = {receiver: name for name in reversed(_KEYS) for receiver in getattr(site, name)}
    if not keys:
        advice = "give it {key.notify!r} or {key.notify_health}"
        raise UsageError(problem("no-receiver", "site {name:site} has nobody to tell", advice, name=site.name))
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


def _receivers_digest(site: Site) -> str:
    """It also changes with the variables that they name."""
    receivers = (*site.notify, *site.notify_health)
    values = [os.environ.get(name) for receiver in receivers for name in VARIABLE.findall(receiver)]
    return digest(receivers, values) if receivers else ""


def _causes(site: Site, attempt: Callable[[str], object], kind: type[Exception]) -> dict[str, str]:
    causes: dict[str, str] = {}
    for name in _KEYS:
        for number, receiver in enumerate(getattr(site, name), 1):
            try:
                attempt(receiver)
            except (SendError, UnsetVariable) as error:
                if isinstance(error, kind):
                    causes.setdefault(name, f"URL {number} ({masked(receiver)}): {error}")
    return causes
