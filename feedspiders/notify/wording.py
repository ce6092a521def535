"""A message as one service takes it: short enough, and with a page's text still text."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any
from urllib.parse import quote

from feedspiders.history.messages import NAMED_ITEMS, Message, NewItem
from feedspiders.markup.text import html_to_text, shorten

# Characters of each description, from the most to none. A message gets the first that fits.
_EXCERPTS = (2000, 1000, 500, 200, 100, 0)
# Only a change gets more than this, since its passages are the news itself.
_START_OF_DESCRIPTION = 200
_CHANGE_MARK = re.compile(r"<(?:del|ins)>")
# Apprise adds a little, such as the markup around a title.
_USABLE_SHARE = 0.9
# ntfy refuses a text of 4,096 bytes, and Apprise makes a file of a request over 8,000.
_NTFY_TEXT_BYTES, _NTFY_REQUEST_BYTES = 4000, 7500

# These read Markdown in what Apprise takes for plain text. Zulip knows no backslash, but it knows entities.
_ESCAPES: dict[str, Callable[[str], str]] = {
    **dict.fromkeys(("Discord", "Guilded", "Fluxer", "Stoat", "Mattermost", "Ryver"), lambda sign: f"\\{sign}"),
    "Zulip": lambda sign: f"&#{ord(sign)};",
}
_MARKDOWN = re.compile(
    r"""
      (?P<link>^https?://\S+$)
    | https?://[^\s\[\]<>`*|\\]+  # An address within a text is linked as it stands, which hides nothing.
    | (?P<sign>[\\`*_~|\[\]$] | (?<=\])\( | ^[#>+=-] | &(?=\#?\w+;))
    """,
    re.VERBOSE | re.MULTILINE,
)
# These read "@everyone" and "<!channel>" as orders to wake people, even in plain text.
_CHATS = frozenset({*_ESCAPES, "Slack", "Rocket.Chat", "Matrix", "Google Chat"})
_MENTION_START = re.compile(r"(?<![\w/])@|<")


def worded_for(service: Any, message: Message) -> tuple[str, str]:
    """The title and body for Apprise's object of a receiver."""
    # Zulip's title is the name of a topic, which is plain text.
    title = message.title if service.service_name == "Zulip" else _as_text(service, message.title)
    title = title[: service.title_maxlen or None]
    bodies = (_as_text(service, body) for body in bodies_of(message))
    return title, next((body for body in bodies if _fits(service, title, body)), "…")


def bodies_of(message: Message) -> Iterator[str]:
    """Ever shorter ones: first the descriptions shrink, then parts are only counted, and then the last is cut."""
    named = message.items[:NAMED_ITEMS]
    texts = [_text_of(item) for item in named]
    count = len(message.parts) + len(message.items) + message.left_out

    def body(parts: list[str]) -> str:
        return "\n\n".join([*parts, f"and {count - len(parts):,} more"] if count > len(parts) else parts)

    for length in _EXCERPTS:
        excerpts = (shorten(text, length) if length else "" for text in texts)
        lines = ((item.title, item.link, excerpt) for item, excerpt in zip(named, excerpts, strict=True))
        parts = [*message.parts, *("\n".join(filter(None, one)) for one in lines)]
        yield body(parts)
    while len(parts) > 1:
        parts.pop()
        yield body(parts)
    rest = body(parts)
    while rest := rest[: len(rest) * 9 // 10]:
        yield f"{rest}…"


def _text_of(item: NewItem) -> str:
    text = html_to_text(item.description)
    if _CHANGE_MARK.search(item.description):
        return text
    return "" if text == item.title else shorten(text, _START_OF_DESCRIPTION)


def _as_text(service: Any, text: str) -> str:
    # Where Apprise knows that it sends Markdown, it does the escaping.
    if service.resolve_format("text") == "text" and (escape := _ESCAPES.get(str(service.service_name))):
        text = _without_markdown(text, escape)
    if service.service_name in _CHATS:
        text = _MENTION_START.sub("\\g<0>\N{ZERO WIDTH SPACE}", text)
    return text


def _without_markdown(text: str, escape: Callable[[str], str]) -> str:
    def harmless(found: re.Match[str]) -> str:
        if found["link"]:
            return quote(found[0], safe="%/:?#@!$&'()+,;=")
        return escape(found[0]) if found["sign"] else found[0]

    return _MARKDOWN.sub(harmless, text)


def _fits(service: Any, title: str, body: str) -> bool:
    if service.service_name == "ntfy":
        return len(body.encode()) <= _NTFY_TEXT_BYTES and len(json.dumps([title, body])) <= _NTFY_REQUEST_BYTES
    has_title_in_body = not service.title_maxlen or service.overflow_amalgamate_title
    return bool(len(body) + (len(title) if has_title_in_body else 0) <= service.body_maxlen * _USABLE_SHARE)
