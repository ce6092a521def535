"""One message to one receiver. A receiver is an Apprise URL as sites.json has it, and is a secret."""

import logging
import re
import threading
from collections.abc import Collection
from concurrent.futures import Future
from functools import cache
from typing import Any

import msgspec

from feedspiders.history.messages import Message
from feedspiders.markup.text import digest
from feedspiders.notify.wording import worded_for
from feedspiders.site.variables import UnsetVariable, expand

SEND_SECONDS = 30
# A receiver that is given up on may have taken the message, and would get it twice. Apprise waits only 4 s.
_ANSWER_SECONDS = 25

_VISIBLE_START = re.compile(r"\$\{\w+\}$|[a-z][a-z0-9]{1,19}://", re.IGNORECASE)
# ntfy adds two digits of its own to the status.
_HTTP_STATUS = re.compile(r"\berror[ =]+([45]\d\d)(?:\d\d)?\b")
_WRONG_URL = "is not an Apprise URL that can be used, such as ntfys://ntfy.sh/my-topic"
_loading = threading.Lock()


class SendError(Exception):
    """Its text never holds a part of the URL."""

    # The digests of the receiver's topics or chats that did get the message, for `Message.sent_to`.
    reached: Collection[str] = ()


def masked(receiver: str) -> str:
    """Enough to tell receivers apart: the kind of service, or the variable's name."""
    start = found[0] if (found := _VISIBLE_START.match(receiver)) else ""
    return start if start.startswith("$") else f"{start}…"


def service_of(receiver: str) -> Any:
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
            failure.set_result(_send(service_of(receiver), message, reached))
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
    """Gives why it failed, or nothing."""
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
