"""How each site stands, for `feedspiders status` and the service."""

from dataclasses import dataclass

from feedspiders.errors import DefinitionError
from feedspiders.history.record import Record
from feedspiders.history.schedule import next_due
from feedspiders.home.definitions import Definitions
from feedspiders.home.paths import Home
from feedspiders.home.store import read_record
from feedspiders.site import NAME, Site


@dataclass(frozen=True, slots=True)
class SiteStatus:
    name: str
    # None when the definition is wrong.
    site: Site | None
    record: Record
    definition_error: str = ""

    @property
    def outcome(self) -> str | None:
        """None before the first crawl."""
        return "failed" if self.definition_error else self.record.outcome

    @property
    def message(self) -> str:
        return self.definition_error or self.record.message

    @property
    def state(self) -> str:
        """One word for people: the outcome, or "invalid", "paused" or "new"."""
        if self.site is None:
            return "invalid"
        return (self.record.outcome or "new") if self.site.enabled else "paused"

    @property
    def next_due(self) -> float | None:
        """None for a site that is not crawled by itself, and 0 for one that is due at once."""
        return next_due(self.site, self.record) if self.site and self.site.enabled else None


def status_of(home: Home, definitions: Definitions, name: str) -> SiteStatus:
    record = read_record(home, name) if NAME.fullmatch(name) else Record()
    try:
        return SiteStatus(name, definitions.site(name), record)
    except DefinitionError as error:
        return SiteStatus(name, None, record, str(error))
