"""Notifications that wait to be sent. They are stored with what they tell of, so that a kill loses neither."""

from collections.abc import Iterable

from msgspec import Struct

_TRIED_FOR = 3 * 86400
_KEPT_MESSAGES = 200
# The most items that a message names. Any others are counted.
NAMED_ITEMS = 50


class Message(Struct, omit_defaults=True):
    id: str
    at: float
    title: str
    # Plain text, in pieces that a short message can leave out from the end: one for each item.
    parts: tuple[str, ...]
    left_out: int = 0
    # The digests of the receivers that have it.
    sent_to: tuple[str, ...] = ()
    # Of a health entry: the sites that it is about, and those whose receivers had an earlier message about it.
    sites: tuple[str, ...] = ()
    earlier_sites: tuple[str, ...] = ()


def still_worth_sending(messages: Iterable[Message], now: float) -> list[Message]:
    return [message for message in messages if abs(now - message.at) < _TRIED_FOR][-_KEPT_MESSAGES:]
