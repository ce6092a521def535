"""The part of a store that says how the crawls went."""

from typing import Literal

from msgspec import Struct, field

Outcome = Literal["ok", "unchanged", "partial", "empty", "failed"]


class Record(Struct, omit_defaults=True):
    """How the crawls went."""

    outcome: Outcome | None = None
    message: str = ""
    items: int = 0
    last_attempt: float | None = None
    last_success: float | None = None
    last_new: float | None = None
    # Failed crawls in a row.
    failures: int = 0
    # From a Retry-After header.
    not_before: float | None = None
    # The digest of the definition that was last tried.
    definition: str = ""
    # New items by day (YYYY-MM-DD, in UTC), for the last few weeks.
    arrivals: dict[str, int] = field(default_factory=dict)
