"""When a site is due."""

from feedspiders.history.record import Record
from feedspiders.site import Site

# An hourly cron line starts a moment less than an hour after the last crawl, and must not skip its turn.
_EARLY = 0.95
_MAX_BACK_OFF_FACTOR = 16
_MAX_BACK_OFF = 86400


def next_due(site: Site, record: Record) -> float:
    """The time from which the site is due. A new or edited site is due at once."""
    if record.last_attempt is None or record.definition != site.digest:
        return record.not_before or 0
    factor: int = 2 ** min(max(record.failures - 1, 0), _MAX_BACK_OFF_FACTOR.bit_length() - 1)
    wait = max(site.interval, min(site.interval * factor, _MAX_BACK_OFF))
    return max(record.last_attempt + wait * _EARLY, record.not_before or 0)
