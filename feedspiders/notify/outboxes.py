"""The stored messages of a site and of the health feed, and who has yet to get each."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

from msgspec.structs import replace

from feedspiders.files import read_if_present
from feedspiders.health.alerts import SITES_FILE
from feedspiders.health.feed import amend_health
from feedspiders.history.messages import Message, still_worth_sending
from feedspiders.history.record import Record
from feedspiders.markup.text import digest
from feedspiders.problems import Reason, key, problem
from feedspiders.site import Site
from feedspiders.site.file.decoding import text_of
from feedspiders.site.file.definitions import Definitions
from feedspiders.site.file.json_text import strings_under
from feedspiders.site.values import as_list
from feedspiders.store.histories import amend_record
from feedspiders.store.paths import HEALTH, Home

Change = Callable[[list[Message]], list[Message]]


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
    def _amend(self, change: Change) -> list[Message]: ...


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

    def _amend(self, change: Change) -> list[Message]:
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
        told_before = health_receivers(self._definitions, message.earlier_sites)
        return [one for one in health_receivers(self._definitions, message.sites) if one not in told_before]

    def _amend(self, change: Change) -> list[Message]:
        return amend_health(self.home, time.time(), lambda health: replace(health, unsent=change(health.unsent))).unsent


class BrokenFileOutbox(HealthOutbox):
    """While sites.json cannot be read, no site is crawled. Every `notify_health` that can be made out hears of that."""

    def __init__(self, home: Home) -> None:
        super().__init__(home, Definitions({}, home.sites_file))
        text = text_of(read_if_present(str(home.sites_file)) or b"")
        self._receivers = list(filter(None, map(str.strip, strings_under(self.key, text))))

    def _receivers_of(self, message: Message) -> Iterable[str]:
        return self._receivers if message.sites == (SITES_FILE,) else ()

    def _still_awaited(self, messages: Iterable[Message]) -> list[Message]:
        """Who waits for the others is known only once the file is mended."""
        return list(messages)


def health_receivers(definitions: Definitions, names: Iterable[str]) -> list[str]:
    """Read as written, since a site whose definition is wrong has its entry too."""
    written = (value for name in names for value in as_list(definitions.as_written(name, HealthOutbox.key)))
    return list(dict.fromkeys(value.strip() for value in written if isinstance(value, str)))
