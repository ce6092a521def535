"""Notifications that wait to be sent. They are stored with what they tell of, so that a kill loses neither."""

from collections.abc import Iterable

from msgspec import Struct, field

from feedspiders.markup.text import counted, digest

# Bounds on what waits for a receiver that is down. An older message is no news any more.
_KEPT_SECONDS, _KEPT_MESSAGES = 3 * 86400, 200
# The most items that a message names. Any others are counted.
NAMED_ITEMS = 50


class NewItem(Struct):
    """An item in a message, which is also how a webhook gets it."""

    title: str
    link: str
    guid: str = ""
    # In RFC 3339.
    date: str = ""
    # HTML.
    description: str = ""
    author: str = ""
    categories: tuple[str, ...] = ()
    image: str = ""
    enclosure: str = ""
    fields: dict[str, str] = field(default_factory=dict)


class Message(Struct, omit_defaults=True):
    id: str
    at: float
    title: str
    # Plain text, in pieces that a short message can leave out from the end. A message with `items` needs none.
    parts: tuple[str, ...] = ()
    left_out: int = 0
    # The digests of the receivers that have it, and of single topics or chats of receivers that have it in part.
    sent_to: tuple[str, ...] = ()
    # The sites that it is about and, for a shared health entry, those whose receivers were already told of that entry.
    sites: tuple[str, ...] = ()
    earlier_sites: tuple[str, ...] = ()
    items: tuple[NewItem, ...] = ()
    # The number of messages that were given up, if this one stands for them.
    given_up: int = 0


def still_worth_sending(messages: Iterable[Message], now: float) -> list[Message]:
    """Old messages are replaced by one that says they were given up. It never expires, so no loss is silent."""
    waiting = list(messages)
    kept = [one for one in waiting if not one.given_up and abs(now - one.at) < _KEPT_SECONDS][-_KEPT_MESSAGES:]
    kept_ids = {one.id for one in kept}
    old = [one for one in waiting if one.id not in kept_ids]
    return waiting if all(one.given_up for one in old) else [_in_place_of(old, now), *kept]


def _in_place_of(old: list[Message], now: float) -> Message:
    count = sum(one.given_up or 1 for one in old)
    titles = [title for one in old for title in (one.parts if one.given_up else (one.title,))][-NAMED_ITEMS:]
    return Message(
        id=digest([one.id for one in old]),
        at=now,
        title=f"feedspiders could not send {counted(count, 'message')}; see the feed",
        parts=tuple(titles),
        left_out=count - len(titles),
        sent_to=tuple(receiver for receiver in old[0].sent_to if all(receiver in one.sent_to for one in old)),
        sites=tuple(dict.fromkeys(name for one in old for name in one.sites)),
        given_up=count,
    )
