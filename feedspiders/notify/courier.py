"""Emptying outboxes in the background. Each receiver has a thread of its own, so one that hangs delays no other."""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Iterable
from contextlib import suppress

from feedspiders.errors import StoreError
from feedspiders.markup.text import digest
from feedspiders.notify.outboxes import HealthOutbox, Outbox
from feedspiders.notify.sending import SendError, masked, send
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.paths import Home

logger = logging.getLogger(__name__)

# After so many failures, the rest of an outbox waits for a later crawl.
_FAILURES_PER_OUTBOX = 3
# A failure that takes this many seconds is a hang. After two in a row, the receiver is left alone in this crawl.
_HANG_SECONDS, _HANGS = 3, 2


class Courier:
    def __init__(self) -> None:
        # By receiver. A queue is here as long as its thread runs.
        self._queues: dict[str, deque[Outbox]] = {}
        self._changed = threading.Condition()
        self._hangs: Counter[str] = Counter()

    def take(self, outbox: Outbox, receivers: Iterable[str]) -> None:
        """Start sending. Afterwards `outbox.error` tells whether anything failed."""
        with self._changed:
            for receiver in dict.fromkeys(receivers):
                if receiver not in self._queues:
                    self._queues[receiver] = deque()
                    threading.Thread(target=self._serve, args=(receiver,), daemon=True).start()
                self._queues[receiver].append(outbox)

    def wait(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._queues)

    def _serve(self, receiver: str) -> None:
        while outbox := self._next_for(receiver):
            try:
                # Another crawl may be sending the same messages. Once it is done, they no longer wait.
                with outbox.home.locked(f"_send-{digest(outbox.name, receiver)}"):
                    self._deliver(outbox, receiver)
            except StoreError as error:
                with suppress(StoreError):
                    outbox.note_failure(str(error))
            except Exception:
                logger.exception("%s: unexpected error while sending", outbox.name)

    def _next_for(self, receiver: str) -> Outbox | None:
        with self._changed:
            if self._queues[receiver]:
                return self._queues[receiver].popleft()
            del self._queues[receiver]
            self._changed.notify_all()
            return None

    def _deliver(self, outbox: Outbox, receiver: str) -> None:
        failures = 0
        for message in outbox.waiting().get(receiver, ()):
            if self._hangs[receiver] >= _HANGS:
                outbox.note_failure(f"{masked(receiver)}: does not answer")
                return
            started = time.monotonic()
            try:
                send(receiver, message)
            except SendError as error:
                outbox.note_failure(f"{masked(receiver)}: {error}")
                self._hangs[receiver] += time.monotonic() - started >= _HANG_SECONDS
                if (failures := failures + 1) == _FAILURES_PER_OUTBOX:
                    return
            else:
                self._hangs[receiver] = 0
                outbox.note_sent(message, receiver)


def send_health_messages(home: Home, definitions: Definitions) -> str:
    """Send what waits, and give the cause if any of it failed. Raises StoreError."""
    outbox, courier = HealthOutbox(home, definitions), Courier()
    courier.take(outbox, outbox.waiting())
    courier.wait()
    return outbox.error
