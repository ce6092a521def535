"""A site's receivers: sending one a message that suits its service, and finding out whether they work."""

import json
import logging
import os
import re
import threading
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from typing import Any, NamedTuple
from urllib.parse import quote

import msgspec
from msgspec.structs import replace

from feedspiders.errors import UsageError
from feedspiders.history.messages import NAMED_ITEMS, Message, NewItem
from feedspiders.history.record import Record
from feedspiders.markup.text import digest, html_to_text, shorten
from feedspiders.problems import joined, key, problem
from feedspiders.site import Site
from feedspiders.site.secrets import VARIABLE, UnsetVariable, expand

SEND_SECONDS = 30
# A receiver that is given up on may have taken the message, and would get it twice. Apprise waits only 4 s.
_ANSWER_SECONDS = 25

_VISIBLE_START = re.compile(r"\$\{\w+\}$|[a-z][a-z0-9]{1,19}://", re.IGNORECASE)
# ntfy adds two digits of its own to the status.
_HTTP_STATUS = re.compile(r"\berror[ =]+([45]\d\d)(?:\d\d)?\b")
_WRONG_URL = "is not an Apprise URL that can be used, such as ntfys://ntfy.sh/my-topic"
_loading = threading.Lock()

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


class SendError(Exception):
    """Its text never holds a part of the URL."""

    # The digests of the receiver's topics or chats that did get the message, for `Message.sent_to`.
    reached: Collection[str] = ()


def masked(receiver: str) -> str:
    """Enough to tell receivers apart: the kind of service, or the variable's name."""
    start = found[0] if (found := _VISIBLE_START.match(receiver)) else ""
    return start if start.startswith("$") else f"{start}…"


def apprise_service(receiver: str) -> Any:
    """Apprise's object for the receiver. Raises UnsetVariable, or SendError for a wrong URL."""
    url = expand(receiver)
    with _loading:
        apprise = _apprise()
        # Apprise's own time limit leaves a thread that keeps the process from ending.
        # Hiding secrets in its log takes half of its time, and nothing of that log is shown.
        asset = apprise.AppriseAsset(service_timeout=0, secure_logging=False)
        service = apprise.Apprise.instantiate(url, asset=asset)
    if service is None or not service.enabled:
        raise SendError(_WRONG_URL)
    if "rto=" not in url:
        service.socket_read_timeout = max(service.socket_read_timeout, _ANSWER_SECONDS)
    return service


def send(receiver: str, message: Message) -> None:
    """Raises SendError, at the latest after SEND_SECONDS."""
    failure: Future[str] = Future()
    reached: list[str] = []

    def work() -> None:
        try:
            failure.set_result(_send(apprise_service(receiver), message, reached))
        except (SendError, UnsetVariable) as error:
            failure.set_result(str(error))
        except Exception as error:
            failure.set_result(f"failed with {type(error).__name__}; check the URL")

    threading.Thread(target=work, daemon=True).start()
    try:
        cause = failure.result(SEND_SECONDS)
    except TimeoutError:
        cause = f"did not answer within {SEND_SECONDS} s"
    if cause:
        error = SendError(cause)
        error.reached = tuple(reached)
        raise error


def _send(service: Any, message: Message, reached: list[str]) -> str:
    """Gives why it failed, or "" if it was sent."""
    _skip_targets_that_have(message, service, reached)
    if message.items and service.service_name == "JSON":
        data = {"site": "".join(message.sites), "items": msgspec.to_builtins(message.items)}
        service.payload_extras = data | service.payload_extras
    title, body = worded_for(service, message)
    # Told that it is text, Apprise escapes it for the services that take HTML or Markdown.
    if result := _apprise().Apprise(service).notify(body=body, title=title, body_format="text"):
        return ""
    # Apprise's own account may quote the URL, so only the status is taken from it.
    status = _HTTP_STATUS.search(" ".join(entry.message for entry in result.logs()))
    return f"answered HTTP {status[1]}" if status else "could not be reached, or refused the message"


def _skip_targets_that_have(message: Message, service: Any, reached: list[str]) -> None:
    """One URL may name several topics or chats, and fails if one of them does.

    Each of Apprise's services asks these two methods about each target, but forgets the answers with the process.
    """

    def known_as(target: object) -> str:
        return digest(service.url_identifier, target)

    service.is_delivered = lambda target, per_message=False: known_as(target) in message.sent_to
    service.mark_delivered = lambda target, per_message=False: reached.append(known_as(target))


@cache
def _apprise() -> Any:
    import apprise

    # All of these log addresses, which hold the secrets.
    for name in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
        logging.getLogger(name).addHandler(logging.NullHandler())
        logging.getLogger(name).propagate = False
    return apprise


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


# Finding out whether a site's receivers work, before there is anything to tell.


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
