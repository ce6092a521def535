"""What the published health feed leaves unsaid about private sites."""

from functools import cache

from feedspiders.errors import DefinitionError
from feedspiders.health.alerts import Health
from feedspiders.health.entries import Event
from feedspiders.history.model import Entry
from feedspiders.site import NAME
from feedspiders.site.file.definitions import Definitions
from feedspiders.store.paths import Home
from feedspiders.store.privacy import why_private


class PrivateSites:
    """The sites whose trouble is not for all to read. That of a merged feed quotes its members'."""

    def __init__(self, home: Home, definitions: Definitions) -> None:
        @cache
        def is_private(name: str) -> bool:
            if name not in definitions.written:
                return bool(NAME.fullmatch(name)) and home.has_private_feed(name)
            if why_private(home, definitions, name):
                return True
            try:
                return any(map(is_private, definitions.site(name).merge))
            except DefinitionError:
                return False

        self._is_private = is_private

    def __contains__(self, name: object) -> bool:
        return self._is_private(name)

    def are_in(self, entry: Entry, health: Health) -> bool:
        # Entries of earlier releases do not record their sites, so any word of theirs may be a name.
        names = health.subjects.get(entry.guid) or NAME.findall(f"{entry.title} {entry.description}")
        return entry.guid in health.withheld or any(name in self for name in names)


def public_entries(health: Health, link: str) -> list[Entry]:
    withheld = set(health.withheld)
    return [
        _needs_a_look(entry, link) if entry.guid in withheld else entry
        for entry in health.entries
        if entry.guid not in withheld or Event.RECOVERED not in entry.categories
    ]


def _needs_a_look(entry: Entry, link: str) -> Entry:
    advice = "Run feedspiders status, or read the whole entry in the service or in private/_health.xml."
    return Entry("A private site needs a look", link, entry.guid, entry.date, advice)
