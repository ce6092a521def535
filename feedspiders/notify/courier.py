"""Emptying outboxes in the background. Each receiver has a thread of its own, so one that hangs delays no other."""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress

from feedspiders.errors import StoreError
from feedspiders.history.messages import Message
from feedspiders.markup.text import digest
from feedspiders.notify.outboxes import BrokenFileOutbox, HealthOutbox, Outbox, health_receivers
from feedspiders.notify.sending import SendError, masked, send
from feedspiders.problems import Reason
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.marks import marked_at, set_mark
from feedspiders.store.paths import Home

logger = logging.getLogger(__name__)

# After so many failures, the rest of an outbox waits for a later crawl.
_FAILURES_PER_OUTBOX = 3
# Once a receiver's failures in a row have taken this many seconds, it is left alone in this crawl.
_PATIENCE = 6
# While nothing can be stored, each receiver hears of it this often.
_REMIND_AFTER = 86400


class Courier:
    def __init__(self) -> None:
        # By receiver. A queue is here as long as its thread runs.
        self._queues: dict[str, deque[Outbox]] = {}
        self._changed = threading.Condition()
        self._seconds_lost: dict[str, float] = defaultdict(float)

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
                    outbox.note_failure(error.problem)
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
        # Those that only a failing topic still lacks go last, so that they never hold up the working ones.
        for message in sorted(outbox.waiting().get(receiver, ()), key=lambda message: len(message.sent_to)):
            if self._seconds_lost[receiver] > _PATIENCE:
                outbox.note_failure(f"{masked(receiver)}: does not answer")
                return
            started = time.monotonic()
            try:
                send(receiver, message)
            except SendError as error:
                outbox.note_failure(f"{masked(receiver)}: {error}")
                self._seconds_lost[receiver] += time.monotonic() - started
                if error.reached:
                    outbox.note_sent(message, error.reached)
                elif (failures := failures + 1) == _FAILURES_PER_OUTBOX:
                    return
            else:
                self._seconds_lost[receiver] = 0
                outbox.note_sent(message, [digest(receiver)])


def send_health_messages(home: Home, definitions: Definitions) -> Reason:
    """Send what waits, and give the cause if any of it failed. Raises StoreError."""
    outbox, courier = HealthOutbox(home, definitions) if definitions.data else BrokenFileOutbox(home), Courier()
    courier.take(outbox, outbox.waiting())
    courier.wait()
    return outbox.error


def send_without_storing(home: Home, definitions: Definitions, names: Iterable[str], error: StoreError) -> None:
    """Tell these sites' `notify_health` that the health feed itself cannot be written, as on a full disk."""
    now = time.time()
    text = f"{error}\nUntil that is mended, feeds get no new items, and this message comes once a day."
    for receiver in health_receivers(definitions, names):
        mark = f"told-{digest(receiver)}"
        if not 0 <= now - marked_at(home, mark) < _REMIND_AFTER:
            try:
                send(receiver, Message(mark, now, "feedspiders cannot store anything", (text,)))
            except SendError as failure:
                logger.error("notify_health: %s: %s", masked(receiver), failure)
            else:
                set_mark(home, mark, now)
