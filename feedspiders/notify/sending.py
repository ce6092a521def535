"""One message to one receiver. A receiver is an Apprise URL as sites.json has it, and is a secret."""

import logging
import re
import threading
from concurrent.futures import Future
from functools import cache
from typing import Any

from feedspiders.history.messages import Message
from feedspiders.site.variables import UnsetVariable, expand

SEND_SECONDS = 30

_VISIBLE_START = re.compile(r"\$\{\w+\}$|[a-z][a-z0-9]{1,19}://", re.IGNORECASE)
_HTTP_STATUS = re.compile(r"\berror[ =]+([45]\d\d)\b")
# These read "@everyone" and "<!channel>" as orders to wake people, even in plain text.
_CHATS = frozenset(
    {"Discord", "Guilded", "Fluxer", "Slack", "Mattermost", "Rocket.Chat", "Zulip", "Matrix", "Google Chat"}
)
_MENTION_START = re.compile(r"(?<![\w/])@|<")
_WRONG_URL = "is not an Apprise URL that can be used, such as ntfys://ntfy.sh/my-topic"
_loading = threading.Lock()


class SendError(Exception):
    """Its text never holds a part of the URL."""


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
        service = apprise.Apprise.instantiate(url, asset=apprise.AppriseAsset(service_timeout=0))
    if service is None or not service.enabled:
        raise SendError(_WRONG_URL)
    return service


def send(receiver: str, message: Message) -> None:
    """Raises SendError, at the latest after SEND_SECONDS."""
    outcome: Future[None] = Future()

    def work() -> None:
        try:
            _send(service_of(receiver), message)
            outcome.set_result(None)
        except (SendError, UnsetVariable) as error:
            outcome.set_exception(SendError(str(error)))
        except Exception as error:
            outcome.set_exception(SendError(f"failed with {type(error).__name__}; check the URL"))

    threading.Thread(target=work, daemon=True).start()
    try:
        outcome.result(SEND_SECONDS)
    except TimeoutError:
        raise SendError(f"did not answer within {SEND_SECONDS} s") from None


def body_of(message: Message, longest: int) -> str:
    """As many whole parts as the service takes, and the number of the others."""
    parts = list(message.parts)
    while True:
        left_out = message.left_out + len(message.parts) - len(parts)
        body = "\n\n".join([*parts, f"and {left_out:,} more"] if left_out else parts)
        if len(body) <= longest or len(parts) == 1:
            return body[:longest]
        parts.pop()


def _send(service: Any, message: Message) -> None:
    title = message.title[: service.title_maxlen or None]
    # A service without titles gets the title in the body. Escaping makes the text longer, too.
    room = service.body_maxlen - (0 if service.title_maxlen else len(title) + 2)
    body = body_of(message, max(room * 9 // 10, 1))
    if service.service_name in _CHATS:
        title, body = (_MENTION_START.sub("\\g<0>\N{ZERO WIDTH SPACE}", text) for text in (title, body))
    # Told that it is text, Apprise escapes it for the services that take HTML or Markdown.
    result = _apprise().Apprise(service).notify(body=body, title=title, body_format="text")
    if not result:
        # Apprise's own account may quote the URL, so only the status is taken from it.
        status = _HTTP_STATUS.search(" ".join(entry.message for entry in result.logs()))
        raise SendError(f"answered HTTP {status[1]}" if status else "could not be reached, or refused the message")


@cache
def _apprise() -> Any:
    import apprise

    # All of these log addresses, which hold the secrets.
    for name in ("apprise", "urllib3", "requests_oauthlib", "oauthlib"):
        logging.getLogger(name).addHandler(logging.NullHandler())
        logging.getLogger(name).propagate = False
    return apprise
