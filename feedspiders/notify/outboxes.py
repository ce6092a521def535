"""The stored messages of a site and of the health feed, who has yet to get each, and sending them."""

import logging
import threading
import time
from abc import ABC, abstractmethod
from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from contextlib import suppress

from msgspec.structs import replace

from feedspiders.errors import StoreError
from feedspiders.files import read_if_present
from feedspiders.health.alerts import SITES_FILE
from feedspiders.health.feed import amend_health
from feedspiders.history.messages import Message, still_worth_sending
from feedspiders.history.record import Record
from feedspiders.markup.text import digest
from feedspiders.notify.receivers import SendError, masked, send
from feedspiders.problems import Reason, key, problem
from feedspiders.site import Site
from feedspiders.site.definitions import Definitions
from feedspiders.site.json_text import decoded_text, strings_under
from feedspiders.site.values import as_list
from feedspiders.store.histories import amend_record
from feedspiders.store.paths import HEALTH, Home

_Amendment = Callable[[list[Message]], list[Message]]

logger = logging.getLogger(__name__)

# After so many failures, the rest of an outbox waits for a later crawl.
_FAILURES_PER_OUTBOX = 3
# Once a receiver's failures in a row have taken this many seconds, it is left alone in this crawl.
_PATIENCE = 6
# While nothing can be stored, each receiver hears of it this often.
_REMIND_AFTER = 86400


class Outbox(ABC):
    """Its methods raise StoreError."""

    # The key of sites.json that names its receivers.
    key: str

    def __init__(self, home: Home, name: str) -> None:
        self.home, self.name = home, name
        # Why the last message that failed did so.
        self.error: Reason = ""

    def waiting(self) -> dict[str, list[Message]]:
        """By receiver. Messages that nobody waits for any more are dropped."""
        by_receiver: dict[str, list[Message]] = {}
        for message in self._amend(self._still_awaited):
            for receiver in self._yet_to_get(message):
                by_receiver.setdefault(receiver, []).append(message)
        return by_receiver

    def note_sent(self, sent: Message, digests: Iterable[str]) -> None:
        """See `Message.sent_to`."""

        def noted(message: Message) -> Message:
            return replace(message, sent_to=(*message.sent_to, *digests)) if message.id == sent.id else message

        self._amend(lambda messages: self._still_awaited(map(noted, messages)))

    def note_failure(self, cause: Reason) -> None:
        self.error = problem(
            "unsent",
            "{key}: {cause}",
            "the message is tried again for three days",
            key=key(self.key, quoted=True),
            cause=cause,
        )

    def _still_awaited(self, messages: Iterable[Message]) -> list[Message]:
        return still_worth_sending(filter(self._yet_to_get, messages), time.time())

    def _yet_to_get(self, message: Message) -> list[str]:
        receivers = dict.fromkeys(self._receivers_of(message))
        return [receiver for receiver in receivers if digest(receiver) not in message.sent_to]

    @abstractmethod
    def _receivers_of(self, message: Message) -> Iterable[str]:
        """As they are defined now, so that a corrected URL gets what the wrong one missed."""

    @abstractmethod
    def _amend(self, change: _Amendment) -> list[Message]: ...


class SiteOutbox(Outbox):
    key = "notify"

    def __init__(self, home: Home, site: Site) -> None:
        super().__init__(home, site.name)
        self.site = site

    def note_failure(self, cause: Reason) -> None:
        super().note_failure(cause)
        self._amend(lambda messages: messages)

    def _receivers_of(self, message: Message) -> Iterable[str]:
        return self.site.notify

    def _amend(self, change: _Amendment) -> list[Message]:
        def amended(record: Record) -> Record:
            unsent = change(record.unsent)
            return replace(record, unsent=unsent, send_error=(self.error or record.send_error) if unsent else "")

        return amend_record(self.home, self.name, amended).unsent


class HealthOutbox(Outbox):
    key = "notify_health"

    def __init__(self, home: Home, definitions: Definitions) -> None:
        super().__init__(home, HEALTH)
        self._definitions = definitions

    def _receivers_of(self, message: Message) -> Iterable[str]:
        told_before = _health_receivers(self._definitions, message.earlier_sites)
        return [one for one in _health_receivers(self._definitions, message.sites) if one not in told_before]

    def _amend(self, change: _Amendment) -> list[Message]:
        return amend_health(self.home, time.time(), lambda health: replace(health, unsent=change(health.unsent))).unsent


class BrokenFileOutbox(HealthOutbox):
    """While sites.json cannot be read, no site is crawled. Every `notify_health` that can be made out hears of that."""

    def __init__(self, home: Home) -> None:
        super().__init__(home, Definitions({}, home.sites_file))
        text = decoded_text(read_if_present(str(home.sites_file)) or b"")
        self._receivers = list(filter(None, map(str.strip, strings_under(self.key, text))))

    def _receivers_of(self, message: Message) -> Iterable[str]:
        return self._receivers if message.sites == (SITES_FILE,) else ()

    def _still_awaited(self, messages: Iterable[Message]) -> list[Message]:
        """Who waits for the others is known only once the file is mended."""
        return list(messages)


def _health_receivers(definitions: Definitions, names: Iterable[str]) -> list[str]:
    """Read as written, since a site whose definition is wrong has its entry too."""
    written = (value for name in names for value in as_list(definitions.as_written(name, HealthOutbox.key)))
    return list(dict.fromkeys(value.strip() for value in written if isinstance(value, str)))


class Courier:
    """Empties outboxes in the background. Each receiver has its own thread, so one that hangs delays no other."""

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
        # Messages that some topics have already got go last, so that a failing topic never holds up the working ones.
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
    for receiver in _health_receivers(definitions, names):
        mark = f"told-{digest(receiver)}"
        if not 0 <= now - home.marked_at(mark) < _REMIND_AFTER:
            try:
                send(receiver, Message(mark, now, "feedspiders cannot store anything", (text,)))
            except SendError as failure:
                logger.error("notify_health: %s: %s", masked(receiver), failure)
            else:
                home.set_mark(mark, now)
